package operator

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"suture.dev/suture/internal/kube/beat"
)

// Go lets garbage grow as large as all that is live before it collects. A replica mostly rests, with a large graph and
// little garbage, so then it collects sooner. What that costs depends only on how fast it allocates, which is bounded here.
const (
	restingPercent, usualPercent = 20, 100
	// What a start keeps is strewn among its garbage, so much of the room that this takes can never be given back.
	startingPercent = 50
	// restingRate is the most bytes a second that a replica allocates at rest, and restingBurst how far it may run ahead of that.
	restingRate, restingBurst = 16 << 20, 48 << 20
	lookEvery                 = time.Second
)

// paceCollector paces it for a start, and from when started is called for whatever follows, until the context ends.
// It leaves alone a pace that someone has chosen.
func paceCollector(ctx context.Context) (started func()) {
	if os.Getenv("GOGC") != "" {
		return func() {}
	}
	debug.SetGCPercent(startingPercent)
	return func() { go keepPace(ctx) }
}

func keepPace(ctx context.Context) {
	debug.SetGCPercent(usualPercent)
	p := pacer{looked: time.Now(), ahead: restingBurst}
	allocated := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	for beat.Await(ctx, lookEvery) {
		metrics.Read(allocated)
		switch rested := p.resting; {
		case p.look(allocated[0].Value.Uint64(), time.Now()) == rested:
		case rested:
			debug.SetGCPercent(usualPercent)
		default:
			debug.SetGCPercent(restingPercent)
			debug.FreeOSMemory() // what a start or an incident took, which Go would keep for many minutes
		}
	}
}

// A pacer is a leaky bucket of bytes. It is busy from when that is full until it is empty.
type pacer struct {
	allocated uint64
	looked    time.Time
	ahead     float64
	resting   bool
}

// look is given all that was ever allocated, and is true at rest.
func (p *pacer) look(allocated uint64, now time.Time) bool {
	p.ahead = min(max(0, p.ahead+float64(allocated-p.allocated)-restingRate*now.Sub(p.looked).Seconds()), restingBurst)
	p.allocated, p.looked = allocated, now
	p.resting = p.ahead == 0 || p.resting && p.ahead < restingBurst
	return p.resting
}
