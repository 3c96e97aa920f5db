package expr

import (
	"errors"
	"math"
	"slices"
	"strconv"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/ext"
	"k8s.io/apimachinery/pkg/api/resource"

	"suture.dev/suture/internal/core/field"
	"suture.dev/suture/internal/core/model"
)

type value = ref.Val

// language lacks the map macro and the strings extension. CEL charges for a call once it has been made, and with
// either of them a short expression could build a value that no memory holds.
var language = must(cel.NewEnv(
	cel.ClearMacros(), cel.Macros(cel.HasMacro, cel.AllMacro, cel.ExistsMacro, cel.ExistsOneMacro, cel.FilterMacro),
	cel.OptionalTypes(), cel.CrossTypeNumericComparisons(true), ext.Math(),
	cel.ASTValidators(cel.ValidateDurationLiterals(), cel.ValidateTimestampLiterals(), cel.ValidateRegexLiterals()),
	cel.Variable(string(Trigger), cel.MapType(cel.StringType, cel.StringType)),
	cel.Variable(string(Object), cel.DynType),
	cel.Variable(string(Pods), cel.ListType(cel.DynType)),
	cel.Variable(string(Value), cel.DoubleType),
	cel.Variable(string(Firing), cel.BoolType),
	function("rolledOut", cel.DynType, cel.BoolType, rolledOut),
	function("quantity", cel.StringType, cel.DoubleType, quantity),
	function("asQuantity", cel.DoubleType, cel.StringType, asQuantity),
))

func must(env *cel.Env, err error) *cel.Env {
	if err != nil {
		panic(err)
	}
	return env
}

func function(name string, takes, gives *cel.Type, call func(value) value) cel.EnvOption {
	return cel.Function(name, cel.Overload(name, []*cel.Type{takes}, gives, cel.UnaryBinding(call)))
}

// checkLoops closes the other way to such a value, which is to bind a variable to one that is made of many of the last.
func checkLoops(tree *ast.AST) error {
	if len(ast.MatchDescendants(ast.NavigateAST(tree), ast.KindMatcher(ast.StructKind))) > 0 {
		return errors.New("there are no messages here; write a map, as in {'key': 1}")
	}
	for _, loop := range ast.MatchDescendants(ast.NavigateAST(tree), ast.KindMatcher(ast.ComprehensionKind)) {
		if built(loop) || loop.AsComprehension().IterRange().Kind() == ast.ListKind { // as optMap has, which binds a variable too
			return errors.New("all, exists and filter go over what an object has, and not over a list that is written out; use in")
		}
	}
	return nil
}

func built(e ast.Expr) bool {
	switch e.Kind() {
	case ast.ComprehensionKind:
		return built(e.AsComprehension().IterRange())
	case ast.SelectKind:
		return built(e.AsSelect().Operand())
	case ast.CallKind:
		return built(e.AsCall().Target()) || slices.ContainsFunc(e.AsCall().Args(), built)
	case ast.ListKind:
		return e.AsList().Size() > 0
	case ast.MapKind:
		return e.AsMap().Size() > 0
	default:
		return false
	}
}

func rolledOut(v value) value {
	object, _ := v.Value().(model.Document)
	count := func(path string) int {
		n, _ := strconv.Atoi(field.Get(object, path)) // one that is left out is 0
		return n
	}
	var wanted string
	var counted []string
	switch field.Get(object, "/kind") {
	case `"Deployment"`, `"StatefulSet"`:
		wanted, counted = "/spec/replicas", []string{"/status/replicas", "/status/updatedReplicas", "/status/availableReplicas"}
	case `"DaemonSet"`:
		wanted, counted = "/status/desiredNumberScheduled", []string{"/status/updatedNumberScheduled", "/status/numberAvailable"}
	default:
		return types.NewErr("rolledOut takes a Deployment, a StatefulSet or a DaemonSet that exists")
	}
	seen := count("/status/observedGeneration") >= count("/metadata/generation")
	return types.Bool(seen && !slices.ContainsFunc(counted, func(path string) bool { return count(path) != count(wanted) }))
}

// largest keeps a quantity's thousandths within an int64.
const largest = 1 << 53

func quantity(v value) value {
	text := string(v.(types.String))
	// An exponent of many digits would take the parser minutes.
	if f, err := strconv.ParseFloat(text, 64); err == nil || errors.Is(err, strconv.ErrRange) {
		return types.Double(f)
	}
	if q, err := resource.ParseQuantity(text[:min(len(text), 33)]); err == nil && len(text) <= 32 {
		return types.Double(q.AsApproximateFloat64())
	}
	return types.NewErr("quantity takes one such as 250m or 1Gi")
}

func asQuantity(v value) value {
	switch f := float64(v.(types.Double)); {
	case !(math.Abs(f) <= largest):
		return types.NewErr("asQuantity takes a number of 8Pi at most")
	case math.Mod(f, 1024) == 0:
		return types.String(resource.NewQuantity(int64(f), resource.BinarySI).String())
	default:
		return types.String(resource.NewMilliQuantity(int64(math.Round(f*1000)), resource.DecimalSI).String())
	}
}
