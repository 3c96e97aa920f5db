package journal

import (
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"suture.dev/suture/internal/core/model"
)

// lengthen makes all under a value as long in JSON as it can be, with this for each text.
func lengthen(v reflect.Value, text string) {
	switch {
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(time.Unix(1e9, 1).In(time.FixedZone("", 3600))))
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			lengthen(v.Field(i), text)
		}
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 30, 30))
		for i := range v.Len() {
			lengthen(v.Index(i), text)
		}
	case v.Kind() == reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		for i := range 30 {
			value := reflect.New(v.Type().Elem()).Elem()
			lengthen(value, text)
			v.SetMapIndex(reflect.ValueOf(fmt.Sprint(text, i)).Convert(v.Type().Key()), value)
		}
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		lengthen(v.Elem(), text)
	case v.Kind() == reflect.String:
		v.SetString(text)
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(math.MinInt64)
	default:
		v.SetFloat(-math.MaxFloat64)
	}
}

func TestNoJournalIsLongerThanItsBound(t *testing.T) {
	for _, text := range []string{"<", strings.Repeat("<", 300)} {
		var whole model.Entry
		lengthen(reflect.ValueOf(&whole).Elem(), text)
		workloads, bare := whole, whole
		workloads.Approval, workloads.Template, workloads.Grounds = nil, nil, nil
		bare.Approval, bare.Template, bare.Grounds, bare.Targets, bare.Vector = nil, nil, nil, nil, nil
		for _, j := range []model.Journal{nil, {whole}, {workloads}, {bare, bare}} {
			if stored, err := Encode(j); err != nil || len(stored) > mostBytes(j) {
				t.Errorf("a journal of %d bytes has the bound %d (%v)", len(stored), mostBytes(j), err)
			}
		}
	}
}
