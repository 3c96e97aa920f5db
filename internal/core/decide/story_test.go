package decide

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"suture.dev/suture/api/v1alpha1"
)

// eachChange changes each field under a value in turn, and leaves its lists and pointers filled.
func eachChange(t *testing.T, path string, v reflect.Value, change func(path string, apply func())) {
	t.Helper()
	set := func(to any) { change(path, func() { v.Set(reflect.ValueOf(to).Convert(v.Type())) }) }
	switch {
	case v.Type() == reflect.TypeFor[time.Time]():
		set(time.Unix(1, 0))
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			eachChange(t, path+"."+v.Type().Field(i).Name, v.Field(i), change)
		}
	case v.Kind() == reflect.Slice:
		set(reflect.MakeSlice(v.Type(), 1, 1).Interface())
		eachChange(t, path, v.Index(0), change)
	case v.Kind() == reflect.Pointer:
		set(reflect.New(v.Type().Elem()).Interface())
		eachChange(t, path, v.Elem(), change)
	case v.Kind() == reflect.String:
		set("other")
	case v.Kind() == reflect.Bool:
		set(true)
	case v.CanInt() || v.CanFloat():
		set(1)
	default:
		t.Errorf("%s is of a kind that this test cannot change", path)
	}
}

func TestEveryFieldOfAStatusButItsTimeAndItsVectorIsPartOfItsStory(t *testing.T) {
	var status v1alpha1.HealthStatus
	eachChange(t, "status", reflect.ValueOf(&status).Elem(), func(path string, apply func()) {
		before := status.DeepCopy()
		apply()
		apart := strings.HasPrefix(path, "status.UpdatedAt") || strings.HasPrefix(path, "status.Vector")
		if sameStory(&status, before) != apart || !sameStory(&status, status.DeepCopy()) {
			t.Errorf("a change in %s is misjudged", path)
		}
	})
}
