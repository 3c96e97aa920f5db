package cases_test

import (
	"context"
	"sync/atomic"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/test/story"
)

// betweenIntentAndEviction calls a function once, when Suture has written an intent and has yet to act on it.
func betweenIntentAndEviction(s *story.Story, strike func()) (struck <-chan struct{}) {
	s.T.Helper()
	done := make(chan struct{})
	var once atomic.Bool
	s.Webhook(story.Rehearsals, func(context.Context, *admissionv1.AdmissionRequest) *metav1.Status {
		if once.CompareAndSwap(false, true) {
			strike()
			close(done)
		}
		return nil
	})
	return done
}
