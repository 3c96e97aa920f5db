package compat

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"
)

func factsOf(field string) (f facts) {
	var s schema
	check(yaml.Unmarshal([]byte(field), &s))
	f.schema("spec", s, schema{"name": schema{"type": "string", "maxLength": 63}})
	return f
}

func TestASchemaMayOnlyGrowOrEase(t *testing.T) {
	const size = "properties: {size: {type: integer}}"
	for _, c := range []struct{ was, is, want string }{
		{size, size + ", description: Other words", ""},
		{size, "properties: {size: {type: integer}, more: {type: object, required: [a], maxProperties: 1}}", ""},
		{size + ", required: [size]", size, ""},
		{"maxLength: 63, minLength: 2", "maxLength: 100, minLength: 1", ""},
		{"enum: [a, b]", "enum: [c, b, a]", ""},
		{"enum: [a, b], pattern: x", "", ""},
		{"x-kubernetes-validations: [{rule: self > 1, message: a}]", "x-kubernetes-validations: [{rule: self  > 1, message: b}]", ""},
		{"type: string, maxLength: 63", "$ref: '#/definitions/name'", ""},

		{size, "properties: {length: {type: integer}}", "no longer so: spec.size: is integer"},
		{size, "properties: {size: {type: string}}", "spec.size: is integer (now: is string)"},
		{size, size + ", required: [size]", "new or tighter: spec: limit requires size"},
		{size, "properties: {size: {type: integer}, more: {type: string}}, required: [more]", "limit requires more"},
		{size, size + ", additionalProperties: false", "limit additionalProperties false"},
		{"default: 1", "default: 2", "default 1 (now: is any value, default 2)"},
		{"", "default: 2", "no longer so"},
		{"x-kubernetes-preserve-unknown-fields: true", "", "no longer so"},
		{"maxLength: 100", "maxLength: 63", "limit maxLength 63"},
		{"minimum: -1", "minimum: 0", "limit minimum 0"},
		{"maxLength: 1", "maxLength: 1, maxItems: 9", "limit maxItems 9"},
		{"enum: [a, b]", "enum: [a, c]", `limit enum "a" | "c"`},
		{"", "enum: [a]", "limit enum"},
		{"pattern: x", "pattern: z", "limit pattern"},
		{"", "not: {const: a}", "limit not"},
		{"items: {}", "items: {x-kubernetes-validations: [{rule: self > 1}]}", "spec[]: limit rule self > 1"},
		{"additionalProperties: {type: string}", "additionalProperties: {$ref: '#/definitions/name'}", "spec.*: limit maxLength 63"},
	} {
		breaks := factsOf("{" + c.was + "}").brokenBy(factsOf("{" + c.is + "}"))
		if got := strings.Join(breaks, "\n"); (got == "") != (c.want == "") || !strings.Contains(got, c.want) {
			t.Errorf("from {%s} to {%s} gives %q, want %q", c.was, c.is, got, c.want)
		}
	}
}

func TestRecordingKeepsAllThatAnyReleaseAllowed(t *testing.T) {
	file := filepath.Join(t.TempDir(), "facts.txt")
	check(os.WriteFile(file, nil, 0o600))
	for _, release := range []struct {
		schema string
		breaks bool
	}{
		{"{maxLength: 10, pattern: x}", false},
		{"{maxLength: 20, pattern: x}", false},
		{"{maxLength: 10, pattern: x}", true},
		{"{maxLength: 20, properties: {a: {}}}", false},
		{"{maxLength: 20, properties: {a: {}}, pattern: x}", true},
		{"{maxLength: 20, properties: {b: {}}}", true},
		{"{properties: {a: {}}}", false},
		{"{maxLength: 99, properties: {a: {}}}", true},
	} {
		before := string(must(os.ReadFile(file)))
		breaks := must(hold(file, factsOf(release.schema), true))
		now := string(must(os.ReadFile(file)))
		if (len(breaks) > 0) != release.breaks || (now == before) != release.breaks {
			t.Errorf("%s breaks %q, and the file goes from\n%sto\n%s", release.schema, breaks, before, now)
		}
		for line := range strings.Lines(before) {
			if !strings.Contains(now, line) {
				t.Errorf("%s has removed %s", release.schema, line)
			}
		}
	}
}

func TestAShapeHasWhatJSONWouldWrite(t *testing.T) {
	type Inner struct {
		At time.Time `json:"at,omitzero"`
	}
	type document struct {
		Inner
		Untagged bool
		Hidden   int                `json:"-"`
		List     []*Inner           `json:"list"`
		Figures  map[string]float64 `json:"figures,omitempty"`
	}
	want := facts{
		"d .Untagged: is bool", "d .Untagged: is never left out", "d .at: is time", "d .figures.*: is number", "d .figures.KEY: is string", "d .figures: is object",
		"d .list: is array", "d .list: is never left out", "d .list[].at: is time", "d .list[]: is object", "d: is object",
	}
	if got := slices.Sorted(slices.Values(shapes(map[string]reflect.Type{"d": reflect.TypeFor[document]()}))); !slices.Equal(got, want) {
		t.Errorf("its facts are %q", got)
	}
}
