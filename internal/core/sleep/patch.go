package sleep

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/field"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/saved"
)

// builtIn stands for a patch's text where a kind sleeps in Suture's own way.
const builtIn = ""

const replicasPath = "/spec/replicas"

// builtIns are the only fields that Suture's own account changes, with their values asleep.
var builtIns = map[model.Kind]v1alpha1.Change{
	model.KindDeployment:  {Path: replicasPath, To: "0"},
	model.KindStatefulSet: {Path: replicasPath, To: "0"},
	model.KindCronJob:     {Path: "/spec/suspend", To: "true"},
}

// builtInCouldSave is true of what the built-in way could have saved of a kind.
func builtInCouldSave(kind model.Kind, changes []v1alpha1.Change) bool {
	if len(changes) != 1 || changes[0].Path != builtIns[kind].Path || changes[0].To != builtIns[kind].To {
		return false
	}
	if kind == model.KindCronJob {
		return changes[0].From == "" || changes[0].From == "false"
	}
	_, err := strconv.ParseUint(changes[0].From, 10, 31)
	return err == nil
}

func kindOf(t kubegreen.Target) model.Kind {
	return model.KindOf(schema.GroupVersionKind{Group: t.Group, Kind: t.Kind})
}

func targetOf(apiVersion, kind string) kubegreen.Target {
	return kubegreen.Target{Group: schema.FromAPIVersionAndKind(apiVersion, kind).Group, Kind: kind}
}

func targetOfSleeper(s *model.Sleeper) kubegreen.Target { return targetOf(s.APIVersion, s.Kind.Bare()) }

// patchesOf gives the patch by which each of a spec's kinds sleeps.
func patchesOf(spec *kubegreen.SleepInfoSpec) map[kubegreen.Target]string {
	patches := map[kubegreen.Target]string{}
	for target, sleeps := range map[kubegreen.Target]bool{
		{Group: "apps", Kind: "Deployment"}:  spec.SuspendDeployments == nil || *spec.SuspendDeployments,
		{Group: "apps", Kind: "StatefulSet"}: spec.SuspendStatefulSets == nil || *spec.SuspendStatefulSets,
		{Group: "batch", Kind: "CronJob"}:    spec.SuspendCronJobs,
	} {
		if sleeps {
			patches[target] = builtIn
		}
	}
	for _, p := range spec.Patches {
		patches[p.Target] = p.Patch
	}
	return patches
}

// decodePatch has errors of its own, as the libraries' quote the patch.
func decodePatch(text string) (jsonpatch.Patch, error) {
	raw, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		return nil, errors.New("is neither YAML nor JSON")
	}
	patch, err := jsonpatch.DecodePatch(raw)
	if err != nil || len(patch) == 0 {
		return nil, errors.New("must be a list of RFC 6902 operations, each with its op and path, and the value or from that it needs")
	}
	for i, op := range patch {
		if path, _ := op.Path(); !strings.HasPrefix(path, "/") || strings.Count(path, "/") > field.MaxDepth {
			return nil, fmt.Errorf("the path of operation %d must begin with a slash, as in /spec/replicas, and have at most %d parts", i+1, field.MaxDepth)
		}
	}
	return patch, nil
}

func effectOf(kind model.Kind, object model.Document, patch string) (e model.Effect) {
	if patch == builtIn {
		c := builtIns[kind]
		if c.From = field.Get(object, c.Path); c.From != c.To {
			e.Changes = append(e.Changes, c)
		}
		return e
	}
	after, err := applyPatch(object, patch)
	switch {
	case errors.Is(err, jsonpatch.ErrTestFailed):
		return e
	case err != nil:
		return model.Effect{Failure: err.Error()}
	}
	e.Changes = saved.Diff(object, after)
	for _, c := range e.Changes {
		if !saved.Changeable(c.Path) {
			return model.Effect{Failure: "it would change " + c.Path + ", which no patch may"}
		}
	}
	return e
}

func applyPatch(object model.Document, text string) (after model.Document, err error) {
	patch, err := decodePatch(text)
	if err != nil {
		return nil, err
	}
	defer func() {
		if recover() != nil { // the library panics at some nulls, as in a test of a list
			err = errors.New("it has a null where none can be")
		}
	}()
	options := jsonpatch.NewApplyOptions()
	options.EnsurePathExistsOnAdd, options.AllowMissingPathOnRemove = true, true
	raw, padded := []byte(field.Text(object)), 0
	longest := len(raw) + maxGrowth
	for op := range slices.Chunk(patch, 1) { // as what one would cost depends on what the last has left
		if padded += padding(raw, op[0]); padded > maxPadding {
			return nil, errors.New("it adds to a list far beyond its end")
		}
		if raw, err = op.ApplyWithOptions(raw, options); err != nil {
			return nil, err
		}
		if len(raw) > longest {
			return nil, errors.New("it adds more than could be saved")
		}
	}
	return after, json.Unmarshal(raw, &after)
}

const maxPadding, maxGrowth = 256, 128 << 10

// padding bounds how many empty items the library would make for an operation's missing parents.
func padding(raw []byte, op jsonpatch.Operation) (items int) {
	var object model.Document
	path, _ := op.Path()
	for parent := path; op.Kind() == "add" && parent != ""; {
		cut := strings.LastIndex(parent, "/")
		index, _ := strconv.ParseInt(parent[cut+1:], 10, 32) // which gives the nearest that fits
		if index > 0 && object == nil {
			_ = json.Unmarshal(raw, &object) // it was an object before, and no operation is on the root
		}
		if index > 0 && field.Get(object, parent) == "" && !strings.HasPrefix(field.Get(object, parent[:cut]), "{") {
			items += int(min(index, maxPadding+1))
		}
		parent = parent[:cut]
	}
	return items
}
