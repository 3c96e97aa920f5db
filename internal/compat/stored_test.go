package compat

import (
	"os"
	"reflect"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"
	"sigs.k8s.io/yaml"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/kube/translate"
)

func TestAStoredResourceOfEachKindOpensWhole(t *testing.T) {
	scheme := runtime.NewScheme()
	check(v1alpha1.AddToScheme(scheme))
	check(kubegreen.AddToScheme(scheme))
	decoder := serializer.NewCodecFactory(scheme, serializer.EnableStrict).UniversalDeserializer()
	schemas, seen := map[string]*spec.Schema{}, map[string]bool{}
	for _, c := range crds() {
		for _, v := range c.Spec.Versions {
			schemas[c.Spec.Names.Kind+"/"+v.Name] = reread[*spec.Schema](text(v.Schema.OpenAPIV3Schema))
		}
	}
	for document := range strings.SplitSeq(string(must(os.ReadFile("testdata/stored.yaml"))), "\n---\n") {
		object, kind, err := decoder.Decode([]byte(document), nil, nil)
		if err != nil {
			t.Fatalf("%v, in:\n%s", err, document)
		}
		name, stored := kind.Kind+"/"+kind.Version, reread[any](document)
		seen[name] = true
		if err := validate.AgainstSchema(schemas[name], stored, strfmt.Default); err != nil {
			t.Errorf("the %s could not be written again: %v", name, err)
		}
		if again := text(object); !reflect.DeepEqual(reread[any](again), stored) {
			t.Errorf("the %s was\n%s\nand would be written back as\n%s", name, text(stored), again)
		}
		checkRecord(t, object.(metav1.Object))
	}
	for name := range schemas {
		if !seen[name] {
			t.Errorf("add a %s to testdata/stored.yaml", name)
		}
	}
}

func checkRecord(t *testing.T, o metav1.Object) {
	stored, kept := o.GetAnnotations()["suture.dev/health-journal"]
	if !kept {
		return
	}
	r, genuine := translate.Record(o)
	if again := must(journal.Encode(r.Journal)); !genuine || !reflect.DeepEqual(reread[any](again), reread[any](stored)) {
		t.Errorf("%s is taken for a record: %t; its journal is read as %s %s", o.GetName(), genuine, again, r.Unreadable)
	}
	if approval, given := o.GetAnnotations()["suture.dev/approval"]; given && text(r.Approval) != approval {
		t.Errorf("the approval of %s is read as %+v", o.GetName(), r.Approval)
	}
	if _, given := o.GetAnnotations()["suture.dev/manual-override"]; given != r.Override {
		t.Errorf("the override of %s is read as %t", o.GetName(), r.Override)
	}
}

func reread[T any](document string) (value T) {
	check(yaml.Unmarshal([]byte(document), &value))
	return value
}
