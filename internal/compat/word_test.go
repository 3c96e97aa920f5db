package compat

import (
	"go/ast"
	"go/types"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"suture.dev/suture/internal/replay"
)

// wordFacts has the gates' names, and the constants of each type that is written to a document, a format or a Snapshot.
// Those of api/ are among its own facts.
func wordFacts(*testing.T) (f facts) {
	roots := slices.Concat(slices.Collect(maps.Values(documents)), slices.Collect(maps.Values(formats)), []reflect.Type{reflect.TypeFor[replay.Case]()})
	written := map[string]map[string]bool{}
	for _, root := range roots {
		walk("", root, true, func(_ string, t reflect.Type, _ bool) {
			if folder, ours := strings.CutPrefix(t.PkgPath(), "suture.dev/suture/internal/"); ours && t.Kind() != reflect.Struct {
				if written[folder] == nil {
					written[folder] = map[string]bool{}
				}
				written[folder][t.Name()] = true
			}
		})
	}
	for folder, names := range written {
		s := load("internal/" + folder)
		for name := range names {
			for _, value := range s.constants(name) {
				f.add(name+" "+value, "is a word")
			}
		}
	}
	f.gates()
	return f
}

func (f *facts) gates() {
	s := load("internal/core/gate")
	gate := s.Scope().Lookup("Gate").Type()
	for literal := range each[*ast.CompositeLit](s.files) {
		if !types.Identical(s.info.Types[literal].Type, gate) {
			continue
		}
		name := literal.Elts[0]
		if keyed, is := name.(*ast.KeyValueExpr); is {
			name = keyed.Value
		}
		f.add("Gate "+s.info.Types[name].Value.ExactString(), "is a word")
	}
}
