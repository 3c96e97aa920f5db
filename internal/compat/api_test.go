package compat

import (
	"go/ast"
	"go/constant"
	"go/types"
	"os"
	"reflect"
	"strings"
	"testing"
)

func apiFacts(*testing.T) (f facts) {
	for _, folder := range must(os.ReadDir(checkout + "api")) {
		s := load("api/" + folder.Name())
		f.declarations(s)
		for spec := range each[*ast.TypeSpec](s.files) {
			if spec.Name.IsExported() {
				f.goType(s.Name()+"."+spec.Name.Name, spec.Type)
			}
		}
		for fn := range each[*ast.FuncDecl](s.files) {
			receiver := strings.TrimPrefix(typesOf(fn.Recv)+".", ".")
			if fn.Name.IsExported() && (receiver == "" || ast.IsExported(strings.TrimPrefix(receiver, "*"))) {
				f.add(s.Name()+"."+receiver+fn.Name.Name, "is func(%s) (%s)", typesOf(fn.Type.Params), typesOf(fn.Type.Results))
			}
		}
	}
	return f
}

// declarations leaves out the values of numbers. They are bounds, which the CRDs hold, and versions, which may rise.
func (f *facts) declarations(s *source) {
	for declared := range s.exported() {
		subject := s.Name() + "." + declared.Name()
		switch d := declared.(type) {
		case *types.Var:
			f.add(subject, "is a variable")
		case *types.Const:
			if f.add(subject, "is a constant, %s", types.TypeString(d.Type(), types.RelativeTo(s.Package))); d.Val().Kind() == constant.String {
				f.add(subject, "is %s", d.Val().ExactString())
			}
		}
	}
}

func (f *facts) goType(subject string, definition ast.Expr) {
	record, is := definition.(*ast.StructType)
	if !is {
		f.add(subject, "is %s", types.ExprString(definition))
		return
	}
	f.add(subject, "is struct")
	for _, field := range record.Fields.List {
		var key string
		if field.Tag != nil {
			key, _, _ = strings.Cut(reflect.StructTag(strings.Trim(field.Tag.Value, "`")).Get("json"), ",")
		}
		if len(field.Names) == 0 {
			f.add(subject, "embeds %s, as %q", types.ExprString(field.Type), key)
		}
		for _, name := range field.Names {
			if name.IsExported() {
				f.add(subject+"."+name.Name, "is %s, as %q", types.ExprString(field.Type), key)
			}
		}
	}
}

// typesOf leaves out the names, which are no caller's business.
func typesOf(list *ast.FieldList) string {
	if list == nil {
		return ""
	}
	var all []string
	for _, field := range list.List {
		for range max(1, len(field.Names)) {
			all = append(all, types.ExprString(field.Type))
		}
	}
	return strings.Join(all, ", ")
}
