package scrape

import (
	"context"
	"hash/maphash"
	"maps"
	"slices"
	"sync"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube/beat"
	"suture.dev/suture/internal/kube/ctxwait"
)

const (
	healthyEvery = time.Minute
	// A kubelet's samples are up to 30 s apart, so one of these early scrapes gives a first rate.
	earlyEvery, earlyScrapes = 15 * time.Second, 3
	slowAfter                = 2 * time.Second
)

// A lane bounds the scrapes in flight. Suspects never wait for the healthy, nor prompt nodes for those that were slow.
type lane struct{ suspect, slow bool }

func (l lane) width() int {
	if l.suspect {
		return 16
	}
	return 8
}

// A schedule says which node is scraped when. Its state belongs to the goroutine of run.
type schedule struct {
	view     View
	watch    func(model.Kubelet) func(context.Context) model.Signals
	seed     maphash.Seed
	slots    map[string]*slot
	waiting  map[lane][]*slot
	inFlight map[lane]int
	scraping sync.WaitGroup
	scraped  chan scraped
	answered chan answer
	answers  map[model.Dimension]answer
}

// A slot is one node's place in the schedule.
type slot struct {
	model.Kubelet
	measure    func(context.Context) model.Signals
	began, due time.Time
	scrapes    int
	busy, slow bool
	signals    model.Signals
}

type scraped struct {
	slot    *slot
	lane    lane
	signals model.Signals
}

func newSchedule(view View, watch func(model.Kubelet) func(context.Context) model.Signals) *schedule {
	return &schedule{
		view: view, watch: watch, seed: maphash.MakeSeed(), inFlight: map[lane]int{},
		scraped: make(chan scraped), answered: make(chan answer), answers: map[model.Dimension]answer{},
	}
}

func (s *schedule) run(ctx context.Context) {
	defer s.scraping.Wait()
	for ctx.Err() == nil {
		s.follow(s.view.Kubelets(), time.Now())
		for l := range s.waiting {
			s.fill(ctx, l)
		}
		s.deliverFor(ctx, beat.Until(askEvery))
	}
}

// follow forgets the nodes that are gone, and queues those that are due, the longest due first.
func (s *schedule) follow(kubelets []model.Kubelet, now time.Time) {
	before := s.slots
	s.slots, s.waiting = make(map[string]*slot, len(kubelets)), map[lane][]*slot{}
	for _, k := range kubelets {
		n := before[k.Node]
		if n == nil || n.Address != k.Address || n.Port != k.Port {
			n = &slot{measure: s.watch(k)}
		}
		n.Kubelet, s.slots[k.Node] = k, n
		if n.due = s.next(n); !n.busy && !now.Before(n.due) {
			l := lane{n.Suspect, n.slow}
			s.waiting[l] = append(s.waiting[l], n)
		}
	}
	for _, queue := range s.waiting {
		slices.SortStableFunc(queue, func(a, b *slot) int { return a.due.Compare(b.due) })
	}
}

func (s *schedule) next(n *slot) time.Time {
	switch {
	case n.Suspect:
		return n.began.Add(often)
	case n.scrapes < earlyScrapes:
		return n.began.Add(earlyEvery)
	}
	// Each node has its own moment in the minute, so that those that began together spread out.
	const minute = uint64(healthyEvery)
	past := (uint64(n.began.Add(often).UnixNano())%minute + maphash.String(s.seed, n.Node)%minute) % minute
	return n.began.Add(often + healthyEvery - time.Duration(past))
}

func (s *schedule) fill(ctx context.Context, l lane) {
	for s.inFlight[l] < l.width() && len(s.waiting[l]) > 0 {
		n := s.waiting[l][0]
		s.waiting[l] = s.waiting[l][1:]
		s.inFlight[l]++
		n.busy, n.began = true, time.Now()
		s.scraping.Go(func() { ctxwait.ToSend(ctx, s.scraped, scraped{n, l, n.measure(ctx)}) })
	}
}

func (s *schedule) deliverFor(ctx context.Context, span time.Duration) {
	wait, cancel := context.WithTimeout(ctx, span)
	defer cancel()
	for {
		select {
		case <-wait.Done():
			return
		case a := <-s.answered:
			s.answers[a.dimension] = a
			for _, n := range s.slots {
				s.publish(n)
			}
		case done := <-s.scraped:
			n := done.slot
			n.busy, n.slow, n.signals = false, time.Since(n.began) > slowAfter, done.signals
			n.scrapes++
			if s.slots[n.Node] == n {
				s.publish(n)
			}
			s.inFlight[done.lane]--
			s.fill(ctx, done.lane)
		}
	}
}

// publish never changes a map that it has handed over.
func (s *schedule) publish(n *slot) {
	all := model.Signals{Readings: map[model.Dimension]model.Reading{}, Throttling: n.signals.Throttling}
	for _, d := range model.NodeDimensions {
		all.Readings[d] = model.Unknown("the node has not been scraped yet")
	}
	maps.Copy(all.Readings, n.signals.Readings)
	for d, a := range s.answers {
		node, pods := a.about(n.Kubelet)
		if all.Readings[d] = node; d == model.CPUThrottling {
			all.Throttling = pods
		}
	}
	s.view.Apply(topology.NodeMeasured{Node: n.Node, Signals: all})
}
