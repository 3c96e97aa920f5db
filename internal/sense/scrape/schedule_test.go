package scrape

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/kube/ctxwait"
)

// A diary has when each node's scrapes began. Those of a node whose name begins with "slow" time out.
type diary struct {
	mu             sync.Mutex
	began          time.Time
	scrapes        map[string][]time.Duration
	watches        int
	inFlight, most int
}

func (d *diary) watch(k model.Kubelet) func(context.Context) model.Signals {
	d.watches++
	return func(ctx context.Context) model.Signals {
		d.mu.Lock()
		d.scrapes[k.Node] = append(d.scrapes[k.Node], time.Since(d.began))
		d.inFlight++
		d.most = max(d.most, d.inFlight)
		d.mu.Unlock()
		if strings.HasPrefix(k.Node, "slow") {
			_ = ctxwait.For(ctx, nodeTimeout)
		}
		d.mu.Lock()
		defer d.mu.Unlock()
		d.inFlight--
		return model.Signals{}
	}
}

func runSchedule(t *testing.T, kubelets []model.Kubelet, story func(*world)) *diary {
	d := &diary{scrapes: map[string][]time.Duration{}}
	synctest.Test(t, func(t *testing.T) {
		d.began = time.Now()
		w, stop := start(t, func(ctx context.Context, v View) { newSchedule(v, d.watch).run(ctx) }, kubelets...)
		defer stop()
		story(w)
	})
	return d
}

func fleet(prefix string, size int, suspect bool) (kubelets []model.Kubelet) {
	for i := range size {
		kubelets = append(kubelets, model.Kubelet{Node: fmt.Sprint(prefix, i), Suspect: suspect})
	}
	return kubelets
}

func TestTheHealthyAreScrapedEarlyAndThenSpreadOverEachMinute(t *testing.T) {
	d := runSchedule(t, fleet("node-", 40, false), func(*world) { time.Sleep(160 * time.Second) })
	seconds := map[time.Duration]bool{}
	for node, at := range d.scrapes {
		if !slices.Equal(at[:3], []time.Duration{0, earlyEvery, 2 * earlyEvery}) || at[3]-at[2] < often || at[4]-at[3] != time.Minute {
			t.Errorf("%s was scraped at %v", node, at)
		}
		seconds[at[3].Truncate(time.Second)] = true
	}
	if len(d.scrapes) != 40 || len(seconds) < 10 {
		t.Errorf("%d nodes were scraped, in %d different seconds", len(d.scrapes), len(seconds))
	}
}

func TestASuspectIsScrapedAtOnceAndNeverMoreOftenThanEveryFiveSeconds(t *testing.T) {
	d := runSchedule(t, fleet("node-", 1, false), func(w *world) {
		time.Sleep(7*time.Second - time.Millisecond)
		for i := range 13 {
			w.with(func() { w.kubelets[0].Suspect = i%5 == 0 || i == 2 })
			time.Sleep(time.Second)
		}
	})
	if got := fmt.Sprint(d.scrapes["node-0"]); got != "[0s 7s 12s 17s]" {
		t.Errorf("it was scraped at %s", got)
	}
}

func TestSlowNodesStarveNoOne(t *testing.T) {
	kubelets := slices.Concat(fleet("slow-suspect-", 32, true), fleet("slow-", 32, false), fleet("suspect-", 1, true), fleet("node-", 1, false))
	d := runSchedule(t, kubelets, func(*world) { time.Sleep(time.Minute + time.Second) })
	if got := d.scrapes["suspect-0"]; len(got) != 11 {
		t.Errorf("once the slow are known, a suspect is scraped every 5 s; got %v", got)
	}
	if got := d.scrapes["node-0"]; len(got) < 3 {
		t.Errorf("a healthy node was scraped at %v", got)
	}
	if len(d.scrapes) != len(kubelets) || d.most > 48 {
		t.Errorf("%d nodes were scraped, %d at once", len(d.scrapes), d.most)
	}
}

func TestANodeThatIsGoneIsForgotten(t *testing.T) {
	d := runSchedule(t, fleet("slow-", 1, true), func(w *world) {
		time.Sleep(time.Second)
		w.with(func() { w.kubelets = nil })
		time.Sleep(2 * nodeTimeout)
		w.with(func() {
			if w.kubelets = fleet("slow-", 1, true); len(w.signals) > 0 {
				t.Errorf("it was reported: %v", w.signals)
			}
		})
		time.Sleep(time.Second)
	})
	if d.watches != 2 || len(d.scrapes["slow-0"]) != 2 {
		t.Errorf("it was begun %d times, and scraped at %v", d.watches, d.scrapes)
	}
}
