package scrape

import (
	"errors"
	"maps"
	"math"
	"slices"
	"strconv"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

const (
	// A percentile takes this many requests, or so many slow ones that the rest do not matter.
	leastRequests, leastSlow = 20, 3
	// sickWindow keeps an outage that has ended out of the reading, and leaves time for one slow scrape.
	sickWindow = 20 * time.Second

	errFewRequests fault = "has timed too few requests to tell"
)

// A histogram has cumulative counts by upper bound.
type histogram map[float64]float64

func (h histogram) add(s *sample) error {
	bound, err := strconv.ParseFloat(s.label("le"), 64)
	switch {
	case err != nil || !sound(bound) && !math.IsInf(bound, 1):
		return errMalformed
	case !sound(s.value):
		return errNumber
	case len(h) > maxSeries:
		return errEnormous
	}
	h[bound] += s.value
	return nil
}

// A bucket counts the requests that took more than from, and no more than to.
type bucket struct{ from, to, count float64 }

func (h histogram) since(base histogram) (buckets []bucket, total float64, err error) {
	var from float64
	for _, to := range slices.Sorted(maps.Keys(h)) {
		upTo := h[to] - base[to]
		if upTo < total {
			return nil, 0, errBackwards
		}
		buckets = append(buckets, bucket{from, to, upTo - total})
		from, total = to, upTo
	}
	if !math.IsInf(from, 1) || len(h) != len(base) {
		return nil, 0, errMalformed
	}
	return buckets, total, nil
}

func (h histogram) p99(base histogram) (float64, error) {
	buckets, total, err := h.since(base)
	if err != nil {
		return 0, err
	}
	var slow float64
	for _, b := range buckets {
		if b.from >= policy.SlowEtcd.Seconds() {
			slow += b.count
		}
	}
	if total < leastRequests && slow < leastSlow {
		return 0, errFewRequests
	}
	estimate := interpolate(buckets, total*99/100)
	if slow < leastSlow || slow*100 <= total {
		// A stray request, or a guess within a bucket that spans the threshold, must not make Suture read-only.
		return min(estimate, policy.SlowEtcd.Seconds()), nil
	}
	return estimate, nil
}

func interpolate(buckets []bucket, rank float64) float64 {
	for _, b := range buckets[:len(buckets)-1] {
		if rank <= b.count {
			return b.from + (b.to-b.from)*rank/b.count
		}
		rank -= b.count
	}
	return math.Nextafter(buckets[len(buckets)-1].from, math.Inf(1))
}

// A latency follows one histogram. Successive scrapes may reach different servers, so each has its own base.
type latency struct {
	// bases are by the time at which the server's process started.
	bases map[float64]base
	last  figure
}

type base struct {
	histogram
	at time.Time
}

func (l *latency) take(h histogram, server float64, state model.ControlPlane, now time.Time) figure {
	sick := state.Sick != ""
	maps.DeleteFunc(l.bases, func(_ float64, b base) bool {
		// What was slow before the recovery is no reason to turn sick again.
		return now.Sub(b.at) > policy.ReadingLasts || sick && now.Sub(b.at) > sickWindow || !sick && b.at.Before(state.Since)
	})
	f := figure{at: now, err: errFirst}
	if from, seen := l.bases[server]; seen {
		f.value, f.err = h.p99(from.histogram)
	}
	few := errors.Is(f.err, errFewRequests)
	if sick || !few {
		l.bases[server] = base{h, now}
	}
	if waiting := few || errors.Is(f.err, errFirst); waiting && !sick && l.stands(now) {
		return l.last
	}
	l.last = f
	return f
}

// stands is true of a last figure that may be given again. A slow one may not, as that would be a new sign of strain.
func (l *latency) stands(now time.Time) bool {
	return l.last.err == nil && now.Sub(l.last.at) <= policy.ReadingLasts && l.last.value <= policy.SlowEtcd.Seconds()
}
