package operator

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// Go lets garbage grow as large as all that is live before it collects. A replica mostly rests, with a large graph and
// little garbage, so then it collects sooner. What that costs depends only on how fast it allocates, which is bounded here.
const (
	restingPercent, usualPercent = 20, 100
	// busyAbove is in bytes for each look.
	busyAbove = 16 << 20
	lookEvery = time.Second
	// restAfter is in quiet looks.
	restAfter = 5
)

// paceCollector runs until the context ends. It leaves alone a pace that someone has chosen.
func paceCollector(ctx context.Context) {
	if os.Getenv("GOGC") != "" {
		return
	}
	var p pacer
	allocated := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	for ticks := time.Tick(lookEvery); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		metrics.Read(allocated)
		switch rested := p.resting(); {
		case p.look(allocated[0].Value.Uint64()) == rested:
		case rested:
			debug.SetGCPercent(usualPercent)
		default:
			debug.SetGCPercent(restingPercent)
			debug.FreeOSMemory() // what a start or an incident took, which Go would keep for many minutes
		}
	}
}

type pacer struct {
	allocated uint64
	quiet     int
}

// look is given all that was ever allocated, and is true at rest.
func (p *pacer) look(allocated uint64) bool {
	if p.quiet++; allocated-p.allocated > busyAbove {
		p.quiet = 0
	}
	p.allocated = allocated
	return p.resting()
}

func (p *pacer) resting() bool { return p.quiet >= restAfter }
