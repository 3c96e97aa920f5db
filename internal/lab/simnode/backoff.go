package simnode

import (
	"crypto/sha256"
	"math/rand/v2"
	"time"
)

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

// rounds are a kubelet's looks at a container in back-off. It sets no timer for the back-off's end: each look fails the
// pod's sync, and a failed sync is tried again after resync and up to half as much again.
type rounds struct{ jitter *rand.Rand }

// roundsOf gives the same rounds whenever it is given the same name.
func roundsOf(name string) *rounds {
	return &rounds{jitter: rand.New(rand.NewChaCha8(sha256.Sum256([]byte(name))))}
}

// through gives two times from an exit: of the look that shows the back-off, and of the one that finds it over.
func (r *rounds) through(wait time.Duration) (first, last time.Duration) {
	first = relist + r.gap()
	for last = first; last < wait; {
		last += r.gap()
	}
	return first, last
}

func (r *rounds) gap() time.Duration { return resync + time.Duration(r.jitter.Int64N(int64(resync/2))) }
