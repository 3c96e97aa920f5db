package replay

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/conversion"
	"sigs.k8s.io/yaml"

	"suture.dev/suture/internal/core/model"
)

// fill gives every field within a value something that is not zero, and names each that a file could not hold.
func fill(t *testing.T, v reflect.Value, path string, count *int) {
	*count++
	switch at := time.Unix(1_800_000_000+int64(*count), 0).UTC(); {
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(at.Add(time.Nanosecond)))
	case v.Type() == reflect.TypeFor[metav1.Time](): // which the API server keeps to the second
		v.Set(reflect.ValueOf(metav1.NewTime(at)))
	case v.Kind() == reflect.Struct:
		for field, inner := range v.Fields() {
			if !field.IsExported() {
				t.Fatalf("%s.%s is not exported", path, field.Name)
			}
			if field.Tag.Get("json") != "-" { // which is never saved, on purpose
				fill(t, inner, path+"."+field.Name, count)
			}
		}
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(t, v.Elem(), path, count)
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(t, v.Index(0), path, count)
	case v.Kind() == reflect.Map:
		key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		fill(t, key, path, count)
		fill(t, value, path, count)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(key, value)
	case v.Kind() == reflect.String:
		v.SetString(fmt.Sprint("s", *count))
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	default:
		v.Set(reflect.ValueOf(*count).Convert(v.Type()))
	}
}

func filled(t *testing.T) *Case {
	var c Case
	fill(t, reflect.ValueOf(&c).Elem(), "Case", new(int))
	c.Snapshot.Version = model.SnapshotVersion
	return &c
}

func TestEveryFieldSurvivesTheFile(t *testing.T) {
	c := filled(t)
	if read := opened(t, Files{}, string(must(encode(c)))).Case; !conversion.EqualitiesOrDie(time.Time.Equal).DeepEqual(read, c) {
		t.Errorf("it was\n%s\nand is\n%s", must(yaml.Marshal(c)), must(yaml.Marshal(read)))
	}
}

func TestASnapshotReplaysToTheVerySameReport(t *testing.T) {
	t.Parallel()
	const cluster = `{apiVersion: suture.dev/v1alpha1, kind: ClusterHealingPolicy, metadata: {name: cluster, uid: a, creationTimestamp: "2026-12-26T16:29:00Z"},
		spec: {workloads: {namespaceSelector: {}, optInKinds: [Cache]}}}`
	const managed = "[{apiVersion: example.test/v1, kind: Cache, name: web, uid: a, controller: true}]"
	for want, all := range map[string]objects{
		"ObserveMode":    shop(),
		"node/node-2":    pressed(),
		"one of Suture":  shop().set("Pod", "suture", "metadata", "labels", "app.kubernetes.io/name"),
		"KindNotOptedIn": append(shop().set("Deployment/web", managed, "metadata", "ownerReferences").set("HealingPolicy", "[]", "spec", "optInKinds"), object(cluster)),
	} {
		source := opened(t, Files{}, all.String())
		file, first := saved(t, source.Case), whole(must(source.Diagnose()))
		says(t, first, want)
		for _, form := range []string{file, "\ufeff" + strings.ReplaceAll(file, "\n", "\r\n"), string(must(yaml.JSONToYAML([]byte(file))))} {
			if again := whole(diagnosed(t, Files{}, form)); again != first {
				t.Errorf("it was\n%s\nand is\n%s", first, again)
			}
		}
	}
}

// checkKept allows for the fields that later releases add.
func checkKept(t *testing.T, path string, stored, again any) {
	switch stored := stored.(type) {
	case map[string]any:
		for name, value := range stored {
			checkKept(t, path+"."+name, value, field(again, name))
		}
	case []any:
		if len(as[[]any](again)) != len(stored) {
			t.Fatalf("%s had %d items, and is now %v", path, len(stored), again)
		}
		for i, value := range stored {
			checkKept(t, fmt.Sprint(path, ".", i), value, as[[]any](again)[i])
		}
	default:
		if stored != again {
			t.Errorf("%s was %v, and is now %v", path, stored, again)
		}
	}
}

var update = flag.Bool("update", false, "add new fields to the sample that has them all")

// One sample is of a lab cluster, and is never written again. The other has every field, and takes in new ones only once it has opened whole.
func TestEverySampleOpensWhole(t *testing.T) {
	const everyField = "testdata/v1-fields.json"
	for _, name := range []string{"testdata/v1.json", everyField} {
		text := must(os.ReadFile(name))
		var stored, again struct{ Case any }
		if err := errors.Join(json.Unmarshal(text, &stored), json.Unmarshal(must(encode(opened(t, Files{}, string(text)).Case)), &again)); err != nil {
			t.Fatal(err)
		}
		checkKept(t, name, stored.Case, again.Case)
	}
	if got := verdicts(diagnosed(t, Files{}, string(must(os.ReadFile("testdata/v1.json"))))); !slices.Equal(got, shopVerdicts) {
		t.Errorf("the sample's findings are %q", got)
	}
	switch present := must(encode(filled(t))); {
	case t.Failed() || bytes.Equal(present, must(os.ReadFile(everyField))):
	case !*update:
		t.Errorf("%s lacks a field, which could then be renamed unnoticed; run this test with -update", everyField)
	default:
		if err := os.WriteFile(everyField, present, 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestASnapshotThatIsNotAsSavedIsRefused(t *testing.T) {
	good := string(must(os.ReadFile("testdata/v1.json")))
	sealed := func(body string) string { return string(must(seal([]byte(body)))) }
	for _, c := range []struct{ text, want string }{
		{strings.Replace(good, `"version": 1`, `"version": 2`, 1), "has format 2, and this release reads up to 1; use suture dev"},
		{`{"kind": "Snapshot", "apiVersion": "suture.dev/file", "version": 2, "sha256": {"of": "another shape"}}`, "has format 2"},
		{strings.Replace(good, `"Observe"`, `"Enforce"`, 1), "edited or damaged"},
		{`{"kind": "Snapshot", "apiVersion": "suture.dev/file", "version": 1}`, "edited or damaged"},
		{sealed(`{"snapshot": null}`), "edited or damaged"},
		{sealed(`{"snapshot": {"version": 1, "omens": []}}`), `more than this release knows (unknown field "snapshot.omens")`},
		{good[:len(good)/2], "cut short"},
		{good + good, "cannot be read together"},
		{good + shop().String(), "cannot be read together"},
	} {
		says(t, refusal(Files{}, c.text), c.want)
	}
	says(t, refusal(Files{At: time.Now()}, good), "has its own time")
}

func TestASnapshotThatContradictsItselfIsAnErrorAndNoPanic(t *testing.T) {
	c := opened(t, Files{}, string(must(os.ReadFile("testdata/v1.json")))).Case
	crashedWithNoExit := model.Container{Name: "app", Timers: model.ContainerTimers{Crashes: []model.Crash{{At: c.Snapshot.Time}, {At: c.Snapshot.Time}}}}
	for _, p := range c.Snapshot.Patients {
		for i := range p.Pods {
			p.Pods[i].Containers = []model.Container{crashedWithNoExit}
		}
	}
	_, err := opened(t, Files{}, saved(t, c)).WhatIf(nil)
	says(t, fmt.Sprint(err), "contradicts itself")
}

func TestSavingIsPrivateAndLeavesTheOldFileOnFailure(t *testing.T) {
	c, name := filled(t), written(t, "old")
	link := filepath.Join(filepath.Dir(name), "link")
	if err := os.Symlink(name, link); err != nil {
		t.Fatal(err)
	}
	c.Snapshot.Time = time.Date(10_000, 1, 1, 0, 0, 0, 0, time.UTC) // which JSON cannot hold
	if err := c.Save(name); err == nil || string(must(os.ReadFile(name))) != "old" {
		t.Errorf("after the error %v, the file has changed", err)
	}
	c.Snapshot.Time = time.Time{}
	says(t, fmt.Sprint(c.Save(filepath.Dir(name))), "a directory or a device")
	says(t, fmt.Sprint(c.Save(filepath.Join(name+"-none", "saved.json"))), "saved.json: no such file or directory")

	if err := os.Chmod(name, 0o644); err != nil {
		t.Fatal(err)
	}
	if err := c.Save(link); err != nil {
		t.Fatal(err)
	}
	if info, files := must(os.Stat(name)), must(os.ReadDir(filepath.Dir(name))); info.Mode() != 0o600 || info.Size() < 1000 || len(files) != 2 {
		t.Errorf("the file has mode %v and %d bytes, among %v", info.Mode(), info.Size(), files)
	}
}
