package expr

import (
	"math"

	"github.com/google/cel-go/common/types"
)

// meter counts each part of an object that an expression looks at. CEL itself charges as much to compare two pods, or to
// give a thousand, as it does for two numbers.
type meter struct{ cost int }

func (m *meter) spent() bool { return m.cost > costLimit }

// NativeToValue gives NaN once the limit is spent, as that equals nothing, and so ends a comparison at once.
func (m *meter) NativeToValue(native any) value {
	if m.cost++; m.spent() {
		return types.Double(math.NaN())
	}
	switch v := native.(type) {
	case map[string]any:
		return types.NewStringInterfaceMap(m, v)
	case []any:
		return types.NewDynamicList(m, v)
	case string:
		m.cost += len(v) / 100
	}
	return types.DefaultTypeAdapter.NativeToValue(native)
}
