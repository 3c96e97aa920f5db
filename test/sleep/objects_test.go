//go:build e2e

package sleep_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	eventsv1 "k8s.io/api/events/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/lab/app"
	"suture.dev/suture/internal/lab/audit"
	"suture.dev/suture/internal/lab/stage"
	"suture.dev/suture/test/story"
)

// sleeperKinds are those that the stories put to sleep, each with the field of its spec that shows whether it is.
var sleeperKinds = map[string]struct{ group, field string }{
	"Deployment": {"apps", "replicas"}, "StatefulSet": {"apps", "replicas"}, "CronJob": {"batch", "suspend"}, "Kiln": {"example.test", "heat"},
}

// installKilns serves a kind that Suture knows nothing of.
func installKilns(ctx context.Context, s *stage.Stage) error {
	return s.Apply(ctx, []byte(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: kilns.example.test}
spec:
  group: example.test
  scope: Namespaced
  names: {kind: Kiln, plural: kilns}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                heat: {type: integer}
                door: {type: string, enum: [open, shut], default: shut}
                glaze: {type: string}
                shelves: {type: array, items: {type: string}}
                timer: {type: object, additionalProperties: {type: string}}`))
}

// deployments makes Deployments that have a number of replicas.
func deployments(s *story.Story, replicas int32, names ...string) {
	s.T.Helper()
	for _, name := range names {
		s.Must(s.Client().Create(s.Context(), s.Deployment(name, replicas).Object))
	}
}

func statefulSet(s *story.Story, name string, replicas int32) {
	s.T.Helper()
	s.Must(app.StatefulSet(s.Cluster, s.Namespace, name, replicas).Create(s.Context()))
}

func kiln(s *story.Story, name, spec string) {
	s.T.Helper()
	s.Given(`{apiVersion: example.test/v1, kind: Kiln, metadata: {name: ` + name + `, namespace: NAMESPACE}, spec: {` + spec + `}}`)
}

// sleepers gives the story's objects of those kinds by their names, which no two of them share.
func sleepers(s *story.Story) map[string]*unstructured.Unstructured {
	s.T.Helper()
	all := map[string]*unstructured.Unstructured{}
	for kind, k := range sleeperKinds {
		var list unstructured.UnstructuredList
		list.SetGroupVersionKind(schema.GroupVersionKind{Group: k.group, Version: "v1", Kind: kind + "List"})
		s.Must(s.Client().List(s.Context(), &list, client.InNamespace(s.Namespace)))
		for i := range list.Items {
			all[list.Items[i].GetName()] = &list.Items[i]
		}
	}
	return all
}

// amend makes a merge patch, in YAML's flow style, to one of them.
func amend(s *story.Story, name, patch string) {
	s.T.Helper()
	text, err := yaml.YAMLToJSON([]byte(patch))
	s.Must(err)
	s.Must(s.Client().Patch(s.Context(), sleepers(s)[name], client.RawPatch(types.MergePatchType, text)))
}

func savedOn(object *unstructured.Unstructured) string {
	return object.GetAnnotations()[v1alpha1.SavedAnnotation]
}

// roll reads as "db=0z report=false web=3": the field that each object sleeps by, and a z if it has a saved value.
func roll(s *story.Story) string {
	s.T.Helper()
	all := sleepers(s)
	var words []string
	for _, name := range slices.Sorted(maps.Keys(all)) {
		value, _, err := unstructured.NestedFieldNoCopy(all[name].Object, "spec", sleeperKinds[all[name].GetKind()].field)
		s.Must(err)
		word := fmt.Sprint(name, "=", value)
		if savedOn(all[name]) != "" {
			word += "z"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

// portrait is the whole spec, labels and annotations of each object.
func portrait(s *story.Story) string {
	s.T.Helper()
	all := map[string]any{}
	for name, object := range sleepers(s) {
		annotations := map[string]string{}
		maps.Copy(annotations, object.GetAnnotations())
		delete(annotations, "deployment.kubernetes.io/revision") // Kubernetes writes it, in its own time
		all[name] = map[string]any{"spec": object.Object["spec"], "labels": object.GetLabels(), "annotations": annotations}
	}
	text, err := yaml.Marshal(all)
	s.Must(err)
	return string(text)
}

// becomes waits for a roll.
func becomes(s *story.Story, want string) {
	s.T.Helper()
	awaitText(s, roll, want)
}

// restored waits until the objects are exactly as in a portrait.
func restored(s *story.Story, want string) {
	s.T.Helper()
	awaitText(s, portrait, want)
}

func awaitText(s *story.Story, look func(*story.Story) string, want string) {
	s.T.Helper()
	var got string
	defer func() {
		if got != want {
			s.T.Logf("the objects are:\n%s\nand the SleepInfos:\n%s", got, s.Kubectl("get", "sleepinfos,sleeprecords", "-o", "yaml"))
		}
	}()
	s.Until(want, func() bool {
		<-beat
		<-beat // a look is several lists
		got = look(s)
		return got == want
	})
}

// stays checks a roll once Suture has stopped writing.
func stays(s *story.Story, want string) {
	s.T.Helper()
	s.GoesQuiet()
	story.Same(s, "the objects", roll(s), want)
}

// changesTo gives the writes by which Suture has really changed an object, by the audit log.
func changesTo(s *story.Story, name string) audit.Log {
	s.T.Helper()
	return s.Calls(func(e audit.Entry) bool { return e.Name == name && e.IsWrite() && e.Succeeded() && !e.DryRun })
}

// awaitChanges waits for so many of those, as the log may trail, and fails if there are more.
func awaitChanges(s *story.Story, name string, n int) (changes audit.Log) {
	s.T.Helper()
	s.Until(fmt.Sprint(n, " writes to ", name), func() bool { changes = changesTo(s, name); return len(changes) >= n })
	if len(changes) != n {
		s.T.Fatalf("there were more than %d writes:\n%s", n, changes)
	}
	return changes
}

// awaitWarning waits for a warning Event on a SleepInfo.
func awaitWarning(s *story.Story, reason model.Reason) {
	s.T.Helper()
	s.Until("the warning "+string(reason), func() bool {
		var list eventsv1.EventList
		s.Must(s.Client().List(s.Context(), &list, client.InNamespace(s.Namespace)))
		return slices.ContainsFunc(list.Items, func(e eventsv1.Event) bool {
			return e.Regarding.Kind == "SleepInfo" && e.Type == "Warning" && e.Reason == string(reason)
		})
	})
}

// remembered is true while the namespace has a SleepRecord.
func remembered(s *story.Story) bool {
	s.T.Helper()
	var list v1alpha1.SleepRecordList
	s.Must(s.Client().List(s.Context(), &list, client.InNamespace(s.Namespace)))
	return len(list.Items) > 0
}
