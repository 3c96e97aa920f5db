package compat

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"iter"
	"path/filepath"
	"strings"
)

// source is one of the checkout's packages, without its imports: enough to know its own names and constants.
type source struct {
	*types.Package
	files []*ast.File
	info  types.Info
}

func parse(folder string, positions *token.FileSet) (files []*ast.File) {
	for _, name := range must(filepath.Glob(filepath.Join(checkout, folder, "*.go"))) {
		if !strings.HasSuffix(name, "_test.go") && !strings.Contains(name, "zz_generated") {
			files = append(files, must(parser.ParseFile(positions, name, nil, parser.SkipObjectResolution)))
		}
	}
	return files
}

func load(folder string) *source {
	positions := token.NewFileSet()
	s := &source{files: parse(folder, positions), info: types.Info{Types: map[ast.Expr]types.TypeAndValue{}}}
	config := types.Config{IgnoreFuncBodies: true, Error: func(error) {}}
	s.Package, _ = config.Check(folder, positions, s.files, &s.info) // it complains of each import, and goes on
	return s
}

func (s *source) exported() iter.Seq[types.Object] {
	return func(yield func(types.Object) bool) {
		for _, name := range s.Scope().Names() {
			if token.IsExported(name) && !yield(s.Scope().Lookup(name)) {
				return
			}
		}
	}
}

// constants gives the values of a type's constants, as Go would write them.
func (s *source) constants(typeName string) (values []string) {
	of := s.Scope().Lookup(typeName).Type()
	for declared := range s.exported() {
		if c, is := declared.(*types.Const); is && c.Type() == of {
			values = append(values, c.Val().ExactString())
		}
	}
	return values
}

// each gives the nodes of one sort.
func each[N ast.Node](files []*ast.File) iter.Seq[N] {
	return func(yield func(N) bool) {
		for _, file := range files {
			for node := range ast.Preorder(file) {
				if n, is := node.(N); is && !yield(n) {
					return
				}
			}
		}
	}
}
