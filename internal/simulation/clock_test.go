package simulation

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// clock is the cluster's. Suture's own is time.Now, which in a bubble of synctest is virtual.
type clock struct {
	// skew is how far Suture's is ahead.
	skew time.Duration
}

func (c *clock) now() time.Time                  { return time.Now().Add(-c.skew) }
func (c *clock) since(t time.Time) time.Duration { return c.now().Sub(t) }

// stamp gives the time as an object has it.
func (c *clock) stamp() metav1.Time { return metav1.NewTime(c.now()) }
