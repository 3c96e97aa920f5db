package simnode

import "time"

// The kubelet's defaults, for restarts and image pulls alike.
const (
	firstBackOff = 10 * time.Second
	maxBackOff   = 300 * time.Second
	// backOffReset is how long a container must run for its failures to be forgotten.
	backOffReset = 2 * maxBackOff
)

// backOff is the wait after the next failure: 0, 10, 20, 40 and so on to 300 s.
type backOff time.Duration

// take returns the wait and lengthens the next one.
func (b *backOff) take() time.Duration {
	wait := time.Duration(*b)
	*b = backOff(min(max(2*wait, firstBackOff), maxBackOff))
	return wait
}
