package model

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Sooner gives the earlier of two times, counting only those that are still to come.
func Sooner(now, a, b time.Time) time.Time {
	if b.After(now) && (!a.After(now) || b.Before(a)) {
		return b
	}
	return a
}

// Later gives the later of two times.
func Later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// Second gives a time as the API server will store it.
func Second(t time.Time) metav1.Time {
	return metav1.NewTime(time.Unix(t.Unix(), 0).UTC())
}
