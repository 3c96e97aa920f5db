package compat

import (
	"encoding/json"
	"fmt"
	"go/types"
	"reflect"
	"slices"
	"strings"
	"testing"

	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/report"
	"suture.dev/suture/internal/pulse/ring/disk"
	"suture.dev/suture/internal/pulse/window"
	"suture.dev/suture/internal/tell/signals"
)

// documents are what -o json prints.
var documents = map[string]reflect.Type{
	"diagnose":        reflect.TypeFor[report.Diagnosis](),
	"doctor":          reflect.TypeFor[report.Checkup](),
	"explain":         reflect.TypeFor[report.Explanation](),
	"explain run":     reflect.TypeFor[report.RunExplanation](),
	"explain runbook": reflect.TypeFor[report.RunbookExplanation](),
	"graph":           reflect.TypeFor[report.Graph](),
	"journal":         reflect.TypeFor[report.History](),
	"receipt":         reflect.TypeFor[report.Receipt](),
	"runbook list":    reflect.TypeFor[report.Runbooks](),
	"runbook run":     reflect.TypeFor[report.RunReceipt](),
	"runbook runs":    reflect.TypeFor[report.Runs](),
	"sleep preview":   reflect.TypeFor[report.SleepPreview](),
	"sleep status":    reflect.TypeFor[report.SleepStatus](),
	"status":          reflect.TypeFor[report.Status](),
	"version":         reflect.TypeFor[report.Build](),
}

// formats are those whose samples, beside the code that reads them, lack a field or a word.
var formats = map[string]reflect.Type{
	"journal":  reflect.TypeFor[model.Journal](),
	"approval": reflect.TypeFor[model.Approval](),
	"member":   reflect.TypeFor[disk.Identity](),
	"roll":     reflect.TypeFor[model.Roll](),
	"permit":   reflect.TypeFor[window.Permit](),
	"hold":     reflect.TypeFor[model.Hold](),
	"signals":  reflect.TypeFor[signals.Answer](),
}

func outputFacts(t *testing.T) facts {
	var listed []string
	for _, document := range documents {
		listed = append(listed, document.Name())
	}
	for declared := range load("internal/core/report").exported() {
		printed, _, _ := types.LookupFieldOrMethod(declared.Type(), true, nil, "Text")
		if _, is := printed.(*types.Func); is && !slices.Contains(listed, declared.Name()) {
			t.Errorf("report.%s can be printed; add it to documents", declared.Name())
		}
	}
	f := shapes(documents)
	f.add("version of every document", "is %d", report.Version)
	return f
}

func formatFacts(*testing.T) facts {
	f, words := shapes(formats), load("internal/core/model")
	for _, step := range words.constants("Step") {
		for _, outcome := range words.constants("Outcome") {
			entry := fmt.Sprintf(`[{"v":1,"time":"2030-01-01T00:00:00Z","action":%s,"outcome":%s,"targets":[{"uid":"a","outcome":%[2]s}]}]`, step, outcome)
			bare, _, _ := strings.Cut(entry, `,"targets"`)
			if decodes(entry) || decodes(bare+"}]") {
				f.add("journal", "may have %s with %s", step, outcome)
			}
		}
	}
	return f
}

func decodes(stored string) bool {
	_, err := journal.Decode(stored)
	return err == nil
}

func shapes(of map[string]reflect.Type) (f facts) {
	for name, root := range of {
		walk(name+" ", root, true, func(path string, t reflect.Type, always bool) {
			path = strings.TrimSpace(path)
			if f.add(path, "is %s", jsonKind(t)); always && !strings.HasSuffix(path, "[]") && !strings.HasSuffix(path, "*") && path != name {
				f.add(path, "is never left out")
			}
		})
	}
	return f
}

// walk visits each value that encoding/json would write.
func walk(path string, t reflect.Type, always bool, visit func(path string, t reflect.Type, always bool)) {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	visit(path, t, always)
	switch {
	case encodesItself(t):
	case t.Kind() == reflect.Slice, t.Kind() == reflect.Array:
		walk(path+"[]", t.Elem(), true, visit)
	case t.Kind() == reflect.Map:
		visit(path+".KEY", t.Key(), false)
		walk(path+".*", t.Elem(), true, visit)
	case t.Kind() == reflect.Struct:
		walkFields(path, t, visit)
	}
}

func walkFields(path string, t reflect.Type, visit func(string, reflect.Type, bool)) {
	for field := range t.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch inner := field.Type; {
		case field.Anonymous && name == "" && inner.Kind() == reflect.Pointer:
			walkFields(path, inner.Elem(), visit)
		case field.Anonymous && name == "" && inner.Kind() == reflect.Struct:
			walkFields(path, inner, visit)
		case !field.IsExported() || name == "-":
		case name == "":
			walk(path+"."+field.Name, inner, !strings.Contains(options, "omit"), visit)
		default:
			walk(path+"."+name, inner, !strings.Contains(options, "omit"), visit)
		}
	}
}

func encodesItself(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[json.Marshaler]())
}

func jsonKind(t reflect.Type) string {
	switch zero := reflect.Zero(t); {
	case encodesItself(t):
		return strings.ToLower(t.Name())
	case zero.CanInt(), zero.CanUint():
		return "integer"
	case zero.CanFloat():
		return "number"
	case t.Kind() == reflect.Slice, t.Kind() == reflect.Array:
		return "array"
	case t.Kind() == reflect.Map, t.Kind() == reflect.Struct:
		return "object"
	default:
		return t.Kind().String()
	}
}
