// Package strain learns from Suture's own calls that the API server is in trouble, and from dry runs that it is well again.
package strain

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube/beat"
)

const (
	// Strain is so many signs within a time.
	signsOfStrain, signsWithin = 3, 10 * time.Second
	dryRunInterval             = time.Second
	lookInterval               = 100 * time.Millisecond
)

// Monitor tells the graph of strain, and of its end.
type Monitor struct {
	State func() model.ControlPlane
	Sink  func(topology.Event)

	mu    sync.Mutex
	signs []time.Time
}

// Sick is true while Suture is read-only.
func (m *Monitor) Sick() bool { return m.State().Sick != "" }

// Run makes dry runs whenever the control plane is sick, and reports each turn, until the context ends.
func (m *Monitor) Run(ctx context.Context, dryRun func(context.Context) error, turned func(model.ControlPlane)) {
	var wasSick bool
	var tried time.Time
	told := causes{}
	for ctx.Err() == nil {
		state := m.State()
		if sick := state.Sick != ""; sick != wasSick {
			wasSick = sick
			clear(told)
			turned(state)
		}
		if wasSick && time.Since(tried) >= dryRunInterval {
			tried = time.Now()
			m.try(ctx, dryRun, told)
			continue
		}
		beat.Await(ctx, lookInterval)
	}
}

// try allows as long as any call has, or a pace that is no sign of strain could prolong it for ever.
func (m *Monitor) try(ctx context.Context, dryRun func(context.Context) error, told causes) {
	inTime, cancel := context.WithTimeout(ctx, overdueAfter)
	defer cancel()
	switch err := dryRun(inTime); {
	case ctx.Err() != nil:
	case err != nil:
		told.tell(ctx, err)
		m.strained(failing)
	default:
		m.forget() // or old signs and one new one would undo the recovery
		m.Sink(topology.DryRunPassed{})
	}
}

func (m *Monitor) note(s sign) {
	if s != none && m.tally(time.Now()) >= signsOfStrain {
		m.strained(s)
	}
}

func (m *Monitor) tally(now time.Time) int {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.signs = append(slices.DeleteFunc(m.signs, func(t time.Time) bool { return now.Sub(t) > signsWithin }), now)
	m.signs = m.signs[max(0, len(m.signs)-signsOfStrain):]
	return len(m.signs)
}

func (m *Monitor) forget() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.signs = nil
}

// strained keeps to the words that a sickness began with, since one cause shows as several signs by turns.
func (m *Monitor) strained(s sign) {
	m.Sink(topology.APIStrained{Words: cmp.Or(m.State().Sick, string(s))})
}
