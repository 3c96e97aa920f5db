package scrape

import (
	"fmt"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyANodeThatIsScrapedOftenKeepsItsConnection(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var kept []bool
		measure := collector(t, Options{}, func(_ http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/stats/summary" {
				kept = append(kept, !r.Close)
			}
		}).watchNode(node1)
		for _, wait := range []time.Duration{0, healthyEvery, often, often, earlyEvery} {
			time.Sleep(wait)
			measure(t.Context())
		}
		if want := []bool{false, false, true, true, false}; !slices.Equal(kept, want) {
			t.Errorf("got %v, want %v", kept, want)
		}
	})
}

// BenchmarkThrottles scrapes a full node, and reports what is kept for each cgroup between scrapes.
func BenchmarkThrottles(b *testing.B) {
	const cgroups, nodes = 330, 100
	var replies [3]string
	for turn := range replies {
		for i := range cgroups {
			replies[turn] += cgroupRows(60*turn, fmt.Sprintf("/kubepods/%0120d", i), fmt.Sprint("web-", i/3), 0, 600*turn)
		}
	}
	live := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	for b.Loop() {
		before, all := live(), make([]throttles, nodes)
		for i := range nodes * len(replies) {
			var reply cadvisor
			if err := reply.read(strings.NewReader(replies[i/nodes])); err != nil {
				b.Fatal(err)
			}
			all[i%nodes].take(&reply, time.Now())
		}
		b.ReportMetric((live()-before)/cgroups/nodes, "B/cgroup")
		runtime.KeepAlive(all)
	}
}
