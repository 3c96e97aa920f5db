package manual

import (
	"errors"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/util/intstr"
	clientscheme "k8s.io/client-go/kubernetes/scheme"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/runbook"
	"suture.dev/suture/internal/core/sleep"
	"suture.dev/suture/internal/replay"
)

var (
	// documentEdge parts YAML documents from each other, and a here-document from its script.
	documentEdge = regexp.MustCompile(`(?m)^(---|.*<<.*EOF.*|EOF)$`)
	// knownResource is one of Suture's own, or of Kubernetes'.
	knownResource = regexp.MustCompile(`(?m)^ *apiVersion: (suture\.dev/|kube-green\.com/|apps/|v1$)`)
)

func TestEveryExampleIsValid(t *testing.T) {
	for _, p := range allPages(t) {
		for _, err := range p.badExamples(t) {
			t.Errorf("%s: %v", p.path, err)
		}
	}
}

func TestAWrongExampleIsFound(t *testing.T) {
	const pause = "apiVersion: suture.dev/v1alpha1\nkind: Pause\nspec: "
	for text, want := range map[string]int{
		"```yaml\napiVersion: v1\nkind: Pod\n---\n" + pause + "{reason: x}\n```\n":       0,
		"```yaml\n" + pause + "{Reason: x}\n---\n" + pause + "{until: soon}\n```\n":      2,
		"```sh\nkubectl apply -f - <<EOF\n" + pause + "{reason: x}\nEOF\necho ok\n```\n": 0,
		"```sh\nkubectl apply -f - <<EOF\n" + pause + "{why: x}\nEOF\n```\n":             1,

		"```yaml\napiVersion: apps/v1\nkind: Deployment\nspec: {replica: 1}\n```\n":                                                  1,
		"```yaml\napiVersion: suture.dev/v1alpha1\nkind: HealingPolicy\nmetadata: {name: a}\nspec: {selector: {}, mode: Act}\n```\n": 1,
	} {
		if bad := parsePage("a.md", text).badExamples(t); len(bad) != want {
			t.Errorf("found %v, want %d errors, in:\n%s", bad, want, text)
		}
	}
}

func (p page) badExamples(t *testing.T) []error {
	t.Helper()
	scheme := runtime.NewScheme()
	if err := errors.Join(v1alpha1.AddToScheme(scheme), kubegreen.AddToScheme(scheme), clientscheme.AddToScheme(scheme)); err != nil {
		t.Fatal(err)
	}
	decoder := serializer.NewCodecFactory(scheme, serializer.EnableStrict).UniversalDeserializer()
	var bad []error
	for _, b := range p.blocks {
		for _, document := range documentEdge.Split(b.text, -1) {
			if !knownResource.MatchString(document) {
				continue
			}
			object, _, err := decoder.Decode([]byte(document), nil, nil)
			if err == nil {
				err = check(object, document)
			}
			if err != nil {
				bad = append(bad, err)
			}
		}
	}
	return bad
}

// check finds what Suture would refuse, or call invalid.
func check(object runtime.Object, document string) (err error) {
	switch o := object.(type) {
	case *v1alpha1.HealingPolicy, *v1alpha1.ClusterHealingPolicy:
		_, err = replay.ReadPolicies([]string{"-"}, strings.NewReader(document))
	case *v1alpha1.Runbook:
		err = runbook.Check(&o.Spec)
	case *kubegreen.SleepInfo:
		_, err = sleep.Check(o.Spec)
	}
	return err
}

func TestEveryFieldOfASpecIsOnItsPage(t *testing.T) {
	// These need no telling. A type that two kinds share is told on the page of the first.
	told := map[reflect.Type]bool{
		reflect.TypeFor[metav1.Time](): true, reflect.TypeFor[metav1.Duration](): true,
		reflect.TypeFor[v1alpha1.Selector](): true, reflect.TypeFor[v1alpha1.Reference](): true,
		reflect.TypeFor[v1alpha1.SecretKey](): true, reflect.TypeFor[runtime.RawExtension](): true,
		reflect.TypeFor[intstr.IntOrString](): true,
	}
	for _, kind := range []reflect.Type{
		reflect.TypeFor[v1alpha1.HealingPolicy](), reflect.TypeFor[v1alpha1.ClusterHealingPolicy](), reflect.TypeFor[v1alpha1.Pause](),
		reflect.TypeFor[v1alpha1.Destination](),
		reflect.TypeFor[v1alpha1.WorkloadHealth](), reflect.TypeFor[v1alpha1.NodeHealth](), reflect.TypeFor[v1alpha1.GroupHealth](),
		reflect.TypeFor[v1alpha1.Runbook](), reflect.TypeFor[v1alpha1.RunbookRun](),
		reflect.TypeFor[kubegreen.SleepInfo](), reflect.TypeFor[v1alpha1.SleepRecord](),
	} {
		p, err := readPage(os.DirFS(checkout), "docs/resources/"+strings.ToLower(kind.Name())+".md")
		if err != nil {
			t.Fatal(err)
		}
		spec, has := kind.FieldByName("Spec")
		if !has {
			continue
		}
		for _, field := range fields(spec.Type, "", told) {
			if !slices.ContainsFunc(p.prose, func(line string) bool { return strings.Contains(line, "`"+field+"`") }) {
				t.Errorf("%s does not name `%s`", p.path, field)
			}
		}
	}
}

// fields gives the dotted paths of a struct's leaves. A struct that has been told is a leaf.
func fields(of reflect.Type, prefix string, told map[reflect.Type]bool) []string {
	told[of] = true
	var paths []string
	for field := range of.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		inner := field.Type
		for inner.Kind() == reflect.Pointer || inner.Kind() == reflect.Slice {
			inner = inner.Elem()
		}
		switch untold := inner.Kind() == reflect.Struct && inner.NumField() > 0 && !told[inner]; {
		case untold && field.Anonymous:
			paths = append(paths, fields(inner, prefix, told)...)
		case untold:
			paths = append(paths, fields(inner, prefix+name+".", told)...)
		case !field.Anonymous:
			paths = append(paths, prefix+name)
		}
	}
	return paths
}
