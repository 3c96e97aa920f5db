package translate_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"suture.dev/suture/internal/kube/translate"
)

func TestARefusedSizeIsReadFromAnAutoscalersWarning(t *testing.T) {
	for message, want := range map[string]int{
		"New size: 6; reason: cpu resource utilization (percentage of request) above target; error: admission webhook denied the request": 6,
		"New size: many; reason:": 0,
		"":                        0,
	} {
		e := &corev1.Event{Reason: "FailedRescale", Message: message, InvolvedObject: corev1.ObjectReference{Kind: "HorizontalPodAutoscaler", Name: "web"}}
		if got, is := translate.RefusedRescale(e); got.Size != want || is != (want > 0) {
			t.Errorf("%q gave %+v, %t", message, got, is)
		}
	}
}
