package scrape

import (
	"fmt"
	"math"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"suture.dev/suture/internal/core/model"
)

// bucketRows puts the quick requests under 0.1 s, and the slow between 1 s and 2 s.
func bucketRows(name, labels string, quick, slow int) string {
	row := func(le string, count int) string {
		return fmt.Sprintf("%s_bucket{%sle=%q} %d\n", name, labels, le, count)
	}
	return row("0.1", quick) + row("1", quick) + row("2", quick+slow) + row("+Inf", quick+slow)
}

func timingPage(server, quick, slow int) string {
	const name = "etcd_request_duration_seconds"
	return "# TYPE " + name + " histogram\n" + bucketRows(name, `operation="get",`, quick, 0) + bucketRows(name, `operation="update",`, 0, slow) +
		bucketRows(name, `operation="list",`, 0, quick) + fmt.Sprintf("%s %d\n", processStarted, server)
}

func TestEtcdP99(t *testing.T) {
	first := step{timingPage(1, 0, 0), needsTwo}
	for name, steps := range map[string][]step{
		"one in a hundred is not over": {first, {timingPage(1, 99, 1), "0.1 API server"}},
		"three in a hundred are":       {first, {timingPage(1, 97, 3), "1.667 API server"}, {timingPage(1, 197, 3), "0.099 API server"}},
		"few carry over":               {first, {timingPage(1, 10, 0), "? too few"}, {timingPage(1, 20, 0), "0.099 API server"}, {timingPage(1, 20, 1), "0.099 API server"}},
		"few but slow":                 {first, {timingPage(1, 0, 3), "1.99 API server"}},
		"two servers":                  {first, {timingPage(2, 900, 900), needsTwo}, {timingPage(1, 50, 0), "0.099 API server"}, {timingPage(2, 950, 900), "0.099 API server"}},
		"backwards":                    {{timingPage(1, 99, 0), needsTwo}, {timingPage(1, 50, 0), "? backwards"}, {timingPage(1, 99, 0), "0.099 API server"}},
		"beyond the last bound":        {first, {strings.Replace(timingPage(1, 0, 0), `"+Inf"} 0`, `"+Inf"} 30`, 1), "2 API server"}},
		"bad": {
			{strings.Replace(timingPage(1, 7, 0), " 7", " NaN", 1), "? not a number"}, {strings.Replace(first.page, `"0.1"`, `"x"`, 1), "? malformed"},
			{"up 1\n", "? no histogram"},
		},
	} {
		served := pages{}
		c := collector(t, Options{}, served.serve)
		for i, s := range steps {
			served["/api-server/metrics"] = s.page
			expect(t, fmt.Sprint(name, ", scrape ", i+1), c.measureEtcd(t.Context(), model.ControlPlane{}), s.want)
		}
	}
}

func TestOnlyEnoughRequestsThatAreSurelySlowReadAsOver(t *testing.T) {
	inEtcdsBuckets := func(quick, unsure, slow float64) histogram {
		return histogram{0.512: quick, 1.024: quick + unsure, 2.048: quick + unsure + slow, math.Inf(1): quick + unsure + slow}
	}
	for counts, over := range map[[3]float64]bool{
		{59, 0, 1}: false, {58, 0, 2}: false, {57, 0, 3}: true, {0, 100, 0}: false, {0, 990, 10}: false, {0, 989, 11}: true,
	} {
		got, err := inEtcdsBuckets(counts[0], counts[1], counts[2]).p99(inEtcdsBuckets(0, 0, 0))
		if err != nil || (got > 1) != over {
			t.Errorf("%v quick, unsure and slow gave %v, %v", counts, got, err)
		}
	}
}

func TestAnOutageThatHasEndedIsNotReadAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		served := pages{}
		c := collector(t, Options{}, served.serve)
		state := model.ControlPlane{Sick: "slow"}
		scrape := func(after time.Duration, page, want string) {
			t.Helper()
			time.Sleep(after)
			served["/api-server/metrics"] = page
			expect(t, state, c.measureEtcd(t.Context(), state), want)
		}
		scrape(0, timingPage(2, 0, 0), needsTwo)
		scrape(sickWindow, timingPage(1, 0, 0), needsTwo)
		scrape(often, timingPage(1, 0, 50), "1.99 API server")
		scrape(often, timingPage(1, 5, 50), "? too few")
		scrape(often, timingPage(2, 5, 50), needsTwo)
		state = model.ControlPlane{Since: time.Now().Add(time.Second)}
		scrape(often, timingPage(1, 9, 90), needsTwo)
		scrape(centralEvery, timingPage(1, 99, 90), "0.099 API server")
	})
}

func TestTheHigherOfTheAPIServerAndEtcdCounts(t *testing.T) {
	served := pages{}
	c := collector(t, Options{EtcdURL: "http://127.0.0.1:2381"}, served.serve)
	for i, s := range []struct {
		server, disk int
		want         string
	}{{0, 0, needsTwo}, {0, 100, "1.98 etcd"}, {100, 100, "1.98 API server"}} {
		served["/api-server/metrics"] = timingPage(1, 100*i, s.server)
		served["/metrics"] = bucketRows("etcd_disk_wal_fsync_duration_seconds", "", 100*i, s.disk)
		expect(t, i, c.measureEtcd(t.Context(), model.ControlPlane{}), s.want)
	}
}

func TestTheAPIServerIsScrapedOftenOnlyWhileItIsSick(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		var scrapes []time.Duration
		w, stop := start(t, collector(t, Options{}, func(w http.ResponseWriter, _ *http.Request) {
			scrapes = append(scrapes, time.Since(began))
			w.WriteHeader(http.StatusForbidden)
		}).Run)
		time.Sleep(42*time.Second - time.Millisecond)
		w.with(func() { w.state.Sick = "slow" })
		time.Sleep(7 * time.Second)
		w.with(func() { w.state.Sick = "" })
		time.Sleep(40 * time.Second)
		stop()
		if got := fmt.Sprint(scrapes); got != "[0s 30s 42s 47s 52s 1m22s]" {
			t.Errorf("it was scraped at %s", got)
		}
		expect(t, "with no permission", w.etcd[0], "? "+applyRBAC)
	})
}
