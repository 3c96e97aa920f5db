package kube

import (
	"net/http"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/transport"
	"k8s.io/client-go/util/flowcontrol"
)

// Lane is one share of the write budget. Lanes lend each other nothing, so a flood in one keeps no call of another waiting.
type Lane struct {
	PerSecond float32
	Burst     int
	// InFlight is the most calls that may await an answer at once.
	InFlight int
}

// The write budget.
var (
	// RepairLane has all of a repair: its intent, its checks, its eviction or taint, and its outcome.
	// More at once would only queue at a busy API server, where each then outlasts its window.
	RepairLane = Lane{PerSecond: 100, Burst: 200, InFlight: 16}
	// RecordLane has statuses, and the journal entries that go with no repair.
	RecordLane = Lane{PerSecond: 75, Burst: 150, InFlight: 8}
	EventLane  = Lane{PerSecond: 25, Burst: 100, InFlight: 4}
	// RunLane has what Runbooks record and change, and InquiryLane what they and SleepInfos read.
	RunLane     = Lane{PerSecond: 50, Burst: 100, InFlight: 16}
	InquiryLane = Lane{PerSecond: 75, Burst: 150, InFlight: 16}
	// SleepLane has the writes to sleepers, with the read before each, and sleep's records and statuses.
	SleepLane = Lane{PerSecond: 100, Burst: 100, InFlight: 12}
	// RingLane has the Lease, the fence, the certificates and the webhooks' address. It is wider than they can fill.
	RingLane = Lane{PerSecond: 50, Burst: 50, InFlight: 8}
	// AdmissionLane has the reads that a review waits for. It is wider than RepairLane, each of whose repairs is reviewed.
	AdmissionLane = Lane{PerSecond: 200, Burst: 400, InFlight: 64}
	// AlertLane has the recording of alerts. It is narrow, as the posts that wait for it are written together.
	AlertLane = Lane{PerSecond: 40, Burst: 80, InFlight: 4}
	// MessageLane has the statuses of Destinations, and the reads of their Secrets.
	MessageLane = Lane{PerSecond: 50, Burst: 100, InFlight: 8}
	// GuardLane has the reviews of scrapers' tokens, which anyone who reaches the port can ask for.
	GuardLane = Lane{PerSecond: 10, Burst: 20, InFlight: 4}
)

// In gives a connection whose calls keep to a lane. The observer sees each as it leaves, after any wait for the budget.
func (c *Cluster) In(lane Lane, observer transport.WrapperFunc) (*Cluster, error) {
	config, seats := rest.CopyConfig(c.Config), make(chan struct{}, lane.InFlight)
	config.RateLimiter = flowcontrol.NewTokenBucketRateLimiter(lane.PerSecond, lane.Burst)
	config.Wrap(observer)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return seated{next, seats} })
	return connect(config, config.RateLimiter)
}

// seated makes a call only while it has a seat.
type seated struct {
	next  http.RoundTripper
	seats chan struct{}
}

func (s seated) RoundTrip(r *http.Request) (*http.Response, error) {
	select {
	case s.seats <- struct{}{}:
		defer func() { <-s.seats }()
		return s.next.RoundTrip(r)
	case <-r.Context().Done():
		if r.Body != nil {
			_ = r.Body.Close() // it is in memory
		}
		return nil, r.Context().Err()
	}
}
