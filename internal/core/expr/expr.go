// Package expr evaluates the CEL of Runbooks, at a bounded cost. It remembers what it has compiled, which changes no result.
package expr

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/interpreter"
	"k8s.io/utils/lru"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/field"
	"suture.dev/suture/internal/core/model"
)

// Name is that of a variable.
type Name string

// The variables.
const (
	Trigger Name = "trigger"
	Object  Name = "object"
	Pods    Name = "pods"
	Value   Name = "value"
	Firing  Name = "firing"
)

// Facts are their values.
type Facts struct {
	Trigger map[string]string
	Object  model.Document
	Pods    []model.Document
	Value   float64
	Firing  bool
}

// Result is the type that an expression must have.
type Result = *cel.Type

// The results.
var (
	Truth    Result = cel.BoolType
	Text     Result = cel.StringType
	Count    Result = cel.IntType
	Anything Result = cel.DynType
)

const costLimit = 100_000

// ErrCostly is the one error that no later evaluation is likely to be free of.
var ErrCostly = errors.New("it costs more than the limit of 100,000")

type compiled struct {
	program cel.Program
	result  Result
	names   []Name
	err     error
}

var remembered = lru.New(4096)

func compile(e v1alpha1.Expression) *compiled {
	if c, known := remembered.Get(e); known {
		return c.(*compiled)
	}
	c := &compiled{}
	defer remembered.Add(e, c)
	tree, issues := language.Compile(string(e))
	if issues.Err() != nil {
		first := issues.Errors()[0]
		words, _, _ := strings.Cut(strings.TrimSuffix(first.Message, " (in container '')"), " expecting {")
		c.err = fmt.Errorf("at column %d: %s", first.Location.Column()+1, words)
		return c
	}
	for _, reference := range tree.NativeRep().ReferenceMap() {
		c.names = append(c.names, Name(reference.Name))
	}
	if c.result, c.err = tree.OutputType(), checkLoops(tree.NativeRep()); c.err == nil {
		c.program, c.err = language.Program(tree, cel.CostLimit(costLimit))
	}
	return c
}

// Check says what is wrong with an expression in a place that has only some of the variables.
func Check(e v1alpha1.Expression, want Result, known ...Name) error {
	c := compile(e)
	if c.err != nil {
		return c.err
	}
	for _, name := range []Name{Trigger, Object, Pods, Value, Firing} {
		if Uses(name, e) && !slices.Contains(known, name) {
			return fmt.Errorf("there is no %s here, but only %v", name, known)
		}
	}
	if want != Anything && !c.result.IsExactType(Anything) && !c.result.IsExactType(want) {
		return fmt.Errorf("it gives a %s, where a %s is needed", c.result, want)
	}
	return nil
}

// Uses is true if any of some expressions reads a variable.
func Uses(name Name, expressions ...v1alpha1.Expression) bool {
	return slices.ContainsFunc(expressions, func(e v1alpha1.Expression) bool { return e != "" && slices.Contains(compile(e).names, name) })
}

// Eval gives an expression's value, which must be a bool, a string or an int64.
func Eval[T bool | string | int64](e v1alpha1.Expression, f Facts) (T, error) {
	return eval(e, f, func(result value) (T, error) {
		native, right := result.Value().(T)
		if !right {
			return native, fmt.Errorf("it gives a %s, where a %T is needed", result.Type().TypeName(), native)
		}
		return native, nil
	})
}

// JSON gives the value of an expression of any type, as a field has one.
func JSON(e v1alpha1.Expression, f Facts) (string, error) {
	return eval(e, f, func(result value) (string, error) {
		native, err := result.ConvertToNative(types.JSONValueType)
		if err != nil {
			return "", fmt.Errorf("it gives a %s, which no field can hold", result.Type().TypeName())
		}
		return field.Text(native.(interface{ AsInterface() any }).AsInterface()), nil
	})
}

func eval[T any](e v1alpha1.Expression, f Facts, convert func(value) (T, error)) (native T, err error) {
	c, m := compile(e), &meter{}
	if c.err != nil {
		return native, c.err
	}
	var object value = types.NullValue
	if f.Object != nil {
		object = m.NativeToValue(f.Object)
	}
	result, _, err := c.program.Eval(map[string]any{
		string(Trigger): f.Trigger, string(Object): object, string(Pods): types.NewDynamicList(m, f.Pods), string(Value): f.Value, string(Firing): f.Firing,
	})
	if err == nil {
		native, err = convert(result)
	}
	if _, stopped := errors.AsType[interpreter.EvalCancelledError](err); stopped || m.spent() {
		return *new(T), ErrCostly
	}
	return native, err
}
