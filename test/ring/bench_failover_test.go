//go:build e2e && linux

package ring_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/internal/lab/ring"
)

// BenchmarkFailover times kill -9 of the leader until a successor may act, and then the same for a default client-go Lease.
func BenchmarkFailover(b *testing.B) {
	p, trials := measuring(b), size(30, 3)
	var times []time.Duration
	for range trials {
		times = append(times, p.ringFailover())
	}
	leaseTimes := p.leaseFailovers(trials)

	reportTimes(b, "ring", times)
	reportTimes(b, "lease", leaseTimes)
	b.ReportMetric(percentile(leaseTimes, 50).Seconds()/percentile(times, 50).Seconds(), "times-faster")
}

// ringFailover takes the successor's own word for the time, and leaves the ring whole again.
func (p play) ringFailover() time.Duration {
	p.T.Helper()
	leader := p.leader()
	time.Sleep(rand.N(retryPeriod)) // any phase of the heartbeats and of the Lease

	killed := time.Now()
	p.ring.Kill(leader)
	var led []time.Time
	p.Until("a successor", func() bool {
		led = timesLed(p.Replicas(), killed)
		return len(led) > 0
	})

	p.Must(p.ring.Restore(p.Context()))
	return slices.MinFunc(led, time.Time.Compare).Sub(killed)
}

// leaseFailovers makes its trials together, each on a Lease of its own with as many candidates as a ring has.
func (p play) leaseFailovers(trials int) (times []time.Duration) {
	p.T.Helper()
	as, holders, standbys := p.person(), make([]*elector, trials), make([][]*elector, trials)
	stand := func(trial, candidate int) *elector {
		// A pause gives each its own phase.
		time.Sleep(rand.N(2 * retryPeriod / time.Duration(trials)))
		return p.stand(as, metav1.ObjectMeta{Namespace: p.Namespace, Name: fmt.Sprint("trial-", trial)}, fmt.Sprint("candidate-", candidate), stopsDead)
	}
	for trial := range trials {
		holders[trial] = stand(trial, 0)
	}
	p.Until("a holder of each Lease", func() bool { return !slices.ContainsFunc(holders, func(e *elector) bool { return !e.hasWon() }) })
	for candidate := 1; candidate < ring.Size; candidate++ {
		for trial := range trials {
			standbys[trial] = append(standbys[trial], stand(trial, candidate))
		}
	}

	stopped := make([]time.Time, trials)
	for _, trial := range rand.Perm(trials) {
		time.Sleep(rand.N(2 * retryPeriod / time.Duration(trials)))
		stopped[trial] = time.Now()
		holders[trial].stop()
	}
	for trial, candidates := range standbys {
		p.Until("a successor", func() bool { return slices.ContainsFunc(candidates, (*elector).hasWon) })
		times = append(times, candidates[slices.IndexFunc(candidates, (*elector).hasWon)].won.Load().Sub(stopped[trial]))
	}
	return times
}
