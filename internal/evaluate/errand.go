package evaluate

import (
	"maps"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"suture.dev/suture/internal/core/model"
)

// Crew starts work if it has a hand free, and says whether it had.
type Crew func(work func()) bool

// NewCrew gives a Crew of so many goroutines.
func NewCrew(size int) Crew {
	var hands errgroup.Group
	hands.SetLimit(size)
	return func(work func()) bool {
		return hands.TryGo(func() error { work(); return nil })
	}
}

// errands are the decisions that are still being carried out, one for a subject at most.
type errands struct {
	mu      sync.Mutex
	running map[model.Subject]model.Errand
	// turnedAway counts those that found no hand free, since it was last taken.
	turnedAway atomic.Int64
	done       sync.WaitGroup
}

// start hands a subject's work to a crew. If none is free, or the subject has an errand
// that the decision did not know of, as the record's first write, the next evaluation decides on it again.
func (e *errands) start(crew Crew, subject model.Subject, errand model.Errand, work func()) {
	e.mu.Lock()
	if e.running[subject].Running {
		e.mu.Unlock()
		return
	}
	if e.running == nil {
		e.running = map[model.Subject]model.Errand{}
	}
	errand.Running = true
	e.running[subject] = errand
	e.mu.Unlock()
	e.done.Add(1)
	end := func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		delete(e.running, subject)
		e.done.Done()
	}
	if !crew(func() { defer end(); work() }) {
		e.turnedAway.Add(1)
		end()
	}
}

func (e *errands) now() map[model.Subject]model.Errand {
	e.mu.Lock()
	defer e.mu.Unlock()
	return maps.Clone(e.running)
}

func (e *errands) takeLoad() (running, waiting int) {
	return len(e.now()), int(e.turnedAway.Swap(0))
}

func (e *errands) tainting() bool {
	for subject, errand := range e.now() {
		if subject.Kind.Infrastructure() && errand.Pods > 0 {
			return true
		}
	}
	return false
}

func (e *errands) wait() { e.done.Wait() }
