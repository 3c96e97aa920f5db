package runbook

import (
	"reflect"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/api/v1alpha1"
)

func TestAChangeInAnyFieldOfAStatusIsOneToWrite(t *testing.T) {
	var empty v1alpha1.RunbookStatus
	if !unchanged(&empty, &v1alpha1.RunbookStatus{}) {
		t.Error("two empty ones differ")
	}
	for _, field := range reflect.VisibleFields(reflect.TypeOf(empty)) {
		var status v1alpha1.RunbookStatus
		switch v := reflect.ValueOf(&status).Elem().FieldByIndex(field.Index); {
		case field.Anonymous:
			continue
		case field.Type == reflect.TypeFor[metav1.Time]():
			v.Set(reflect.ValueOf(metav1.Unix(1, 0)))
		case v.CanInt():
			v.SetInt(1)
		case v.Kind() == reflect.Slice:
			v.Set(reflect.MakeSlice(field.Type, 1, 1))
		default:
			t.Fatalf("teach this test, and unchanged, the field %s", field.Name)
		}
		if unchanged(&status, &empty) || unchanged(&empty, &status) {
			t.Errorf("a change in %s goes unseen", field.Name)
		}
	}
}
