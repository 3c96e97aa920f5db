package topology

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/packed"
)

var texts = []string{
	"", "app", "web", "\xff\x00", strings.Repeat("long", 100),
	"0a1b2c3d-4e5f-6789-abcd-ef0123456789", "0A1B2C3D-4E5F-6789-ABCD-EF0123456789", "0a1b2c3d-4e5f-6789-abcd-ef01234567-9", "0a1b2c3d04e5f-6789-abcd-ef0123456789",
}

// fill sets about three fields in four, and fails at one that no packer could set.
func fill(t *testing.T, dice *rand.Rand, v reflect.Value) {
	t.Helper()
	switch kind, n := v.Kind(), dice.IntN(3); {
	case v.Type() == reflect.TypeFor[time.Time]():
		at := time.Unix(dice.Int64N(1<<33)-1<<31, dice.Int64N(1e9))
		v.Set(reflect.ValueOf([]time.Time{at, at.UTC(), {}}[n]))
	case kind == reflect.Struct:
		for i := range v.NumField() {
			if dice.IntN(4) > 0 {
				fill(t, dice, v.Field(i))
			}
		}
	case !v.CanSet():
		t.Fatalf("a field of the type %s is not exported", v.Type())
	case kind == reflect.String:
		v.SetString(texts[dice.IntN(len(texts))])
	case kind == reflect.Bool:
		v.SetBool(n > 0)
	case v.CanInt():
		v.SetInt(int64(dice.Uint64()) >> dice.IntN(64))
	case v.CanUint():
		v.SetUint(dice.Uint64() >> dice.IntN(64))
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(t, dice, v.Elem())
	case kind == reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		for range n {
			key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
			fill(t, dice, key)
			fill(t, dice, value)
			v.SetMapIndex(key, value)
		}
	case kind == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), n, n))
		fallthrough
	case kind == reflect.Array:
		for i := range v.Len() {
			fill(t, dice, v.Index(i))
		}
	default:
		t.Fatalf("the type %s is not plain", v.Type())
	}
}

func comesBackWhole[T any](t *testing.T) {
	var p packed.Packer
	for seed := range uint64(300) {
		var value T
		fill(t, rand.New(rand.NewPCG(seed, 0)), reflect.ValueOf(&value).Elem())
		kept := packed.Pack(&p, &value)
		if got := kept.Unpack(&p); !reflect.DeepEqual(*got, value) || packed.Pack(&p, got) != kept {
			t.Fatalf("seed %d: packed %+v, and got %+v", seed, value, got)
		}
	}
}

func TestAllThatTheGraphPacksComesBackWhole(t *testing.T) {
	t.Run("pod", comesBackWhole[model.Pod])
	t.Run("traits", comesBackWhole[traits])
	t.Run("workload", comesBackWhole[model.Workload])
	t.Run("template", comesBackWhole[Template])
	t.Run("link", comesBackWhole[link])
	t.Run("service with its slices and gauge", comesBackWhole[serviceFacts])
}
