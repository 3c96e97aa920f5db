package packed_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"suture.dev/suture/internal/core/packed"
)

func TestFalseAndNilComeBackWhereverTheyAre(t *testing.T) {
	type chain struct {
		Next     *chain
		Flags    [2]*bool
		List     []bool
		Set      map[string]bool
		Pointers []*int
		Lists    [][]string
		Maps     map[string]map[string]int
	}
	value := chain{
		Next: &chain{}, Flags: [2]*bool{new(false), new(true)}, List: []bool{false, true}, Set: map[string]bool{"a": true, "b": false},
		Pointers: []*int{nil, new(0)}, Lists: [][]string{nil, {}}, Maps: map[string]map[string]int{"a": {}, "b": nil},
	}
	var p packed.Packer
	if got := packed.Pack(&p, &value).Unpack(&p); !reflect.DeepEqual(*got, value) {
		t.Errorf("packed %+v, and got %+v", value, got)
	}
	for _, flag := range []bool{false, true} {
		if got := packed.Pack(&p, &flag).Unpack(&p); got == nil || *got != flag {
			t.Errorf("%t is lost", flag)
		}
	}
}

// refusal is what Pack says to the zero value of a type.
func refusal[T any]() (words string) {
	defer func() { words = fmt.Sprint(recover()) }()
	packed.Pack(&packed.Packer{}, new(T))
	return ""
}

func TestATypeThatCannotBeKeptWholeIsRefusedEvenAtZero(t *testing.T) {
	type wide struct {
		A0, A1, A2, A3, A4, A5, A6, A7, A8, A9, B0, B1, B2, B3, B4, B5, B6, B7, B8, B9, C0, C1, C2, C3, C4, C5, C6, C7, C8, C9, D0, D1, D2 bool
		D3, D4, D5, D6, D7, D8, D9, E0, E1, E2, E3, E4, E5, E6, E7, E8, E9, F0, F1, F2, F3, F4, F5, F6, F7, F8, F9, G0, G1, G2, G3, G4     bool
	}
	for want, got := range map[string]string{
		"in Shares: the type float64": refusal[struct{ Shares []*float64 }](),
		"the type error":              refusal[map[string]error](),
		"the type map[int]string":     refusal[map[int]string](),
		"is not exported":             refusal[struct{ Builder *strings.Builder }](),
		"over 64 fields":              refusal[wide](),
	} {
		if !strings.Contains(got, want) {
			t.Errorf("the refusal is %q, and should have %q", got, want)
		}
	}
}

func TestATimeKeepsItsMonotonicReading(t *testing.T) {
	var p packed.Packer
	for _, now := range []time.Time{time.Now(), time.Now(), time.Now().Add(-time.Hour)} {
		got := *packed.Pack(&p, &now).Unpack(&p)
		if !strings.Contains(got.String(), " m=") || got.Sub(now) != 0 || got.Round(0).Sub(now).Abs() > time.Millisecond {
			t.Errorf("packed %s, and got %s", now, got)
		}
	}
}
