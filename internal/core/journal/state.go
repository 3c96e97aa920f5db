package journal

import (
	"maps"
	"slices"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// maxRebuffs is past the count at which any back-off has reached its cap. To count on would keep entries that change nothing.
const maxRebuffs = 12

// State is what a journal means at one time.
type State struct {
	// Revision is the revision that the latest entries speak of.
	Revision string
	// Incident is true from the first entry about a sickness until the subject is steady again.
	Incident bool
	// RepairedCause is the cause of the incident's latest judged attempt, if that succeeded.
	RepairedCause v1alpha1.Cause

	// Open counts the attempts that are not yet judged.
	Open int
	// OpenCause is the cause that the latest such attempt was made for.
	OpenCause v1alpha1.Cause
	// InFlight counts their replacements that have neither turned Ready nor failed, and Intended those whose pods may still be there.
	InFlight, Intended int
	// LastRemoval is when the latest attempt that took a pod away began.
	LastRemoval time.Time
	// HeldUntil is the end of the latest spell in which others were kept off its pods, until the rest after that is over.
	HeldUntil time.Time
	// Premature is the end of the latest judged attempt, if that was premature.
	Premature time.Time
	// Pace is how many pods the next attempt may take.
	Pace int

	// Failures are the ends of the latest failed attempts in a row, within policy.Memory.
	Failures []time.Time
	// Rebuff is the latest attempt, if it left its pods in place. Rebuffs counts such attempts in a row.
	Rebuff  Rebuff
	Rebuffs int

	Latched bool
	// OnTrial is true from an override of the latch until the incident ends. One failure then latches again.
	OnTrial     bool
	TrialFailed bool

	Cordon  Cordon
	HandOff HandOff

	// FailedRuns counts a Runbook's in a row, however far apart. Setbacks are the latest of its incident, in a row or not.
	FailedRuns int
	Setbacks   []model.Entry
	// LastRun is when the latest that was not skipped ended.
	LastRun time.Time

	fruitless    []time.Time
	replacements map[string]time.Time // by UID, when the pod that it replaced was evicted
}

// Read runs the anti-flap state machine over a journal.
func Read(j model.Journal, now time.Time) State {
	s := State{Pace: 1}
	for i := range j {
		s.step(&j[i])
	}
	forgotten := func(t time.Time) bool { return now.Sub(t) >= policy.Memory }
	s.Failures, s.fruitless = orNil(slices.DeleteFunc(s.Failures, forgotten)), orNil(slices.DeleteFunc(s.fruitless, forgotten))
	if maps.DeleteFunc(s.replacements, func(_ string, evicted time.Time) bool { return forgotten(evicted) }); len(s.replacements) == 0 {
		s.replacements = nil
	}
	if s.rested(now) {
		s.HeldUntil = time.Time{}
	}
	return s
}

// orNil lets equal states compare as equal.
func orNil(times []time.Time) []time.Time {
	if len(times) == 0 {
		return nil
	}
	return times
}

func (s *State) step(e *model.Entry) {
	if e.Revision != "" {
		s.Revision = e.Revision
	}
	s.Cordon.step(e)
	s.HandOff.step(e)
	switch e.Action {
	case model.StepLiftTaint:
		s.attempt(e)
	case model.StepNone, model.StepRestartPod, model.StepCordonNode, model.StepCordonRack:
		s.Incident = true
		if isAttempt(e) {
			s.attempt(e)
		}
	case model.StepRunRunbook:
		s.Incident = true
		s.run(e)
	case model.StepLatch:
		s.reset()
		s.Latched = true
	case model.StepOverride:
		trial := (s.Latched || s.OnTrial) && s.Incident
		s.reset()
		s.OnTrial = trial
	case model.StepNewRevision:
		s.reset()
	case model.StepResolve:
		s.Incident, s.RepairedCause, s.OnTrial, s.Pace = false, "", false, 1
		s.Rebuff, s.Rebuffs, s.Setbacks = Rebuff{}, 0, nil
	}
}

func (s *State) run(e *model.Entry) {
	switch e.Outcome {
	case model.Deferred, model.NotDone:
		return
	case model.Failed:
		s.FailedRuns, s.Setbacks = s.FailedRuns+1, append(s.Setbacks[max(0, len(s.Setbacks)+1-policy.KeptRuns):], *e)
	case model.Succeeded:
		s.FailedRuns = 0
	}
	s.LastRun = e.Ended
}

func (s *State) reset() {
	s.FailedRuns, s.Setbacks, s.LastRun = 0, nil, time.Time{}
	s.Latched, s.OnTrial, s.TrialFailed, s.RepairedCause = false, false, false, ""
	s.Failures, s.Premature, s.Pace = nil, time.Time{}, 1
	s.Rebuff, s.Rebuffs = Rebuff{}, 0
}

func (s *State) attempt(e *model.Entry) {
	for _, t := range e.Targets {
		s.target(t, e)
	}
	if disturbs(e) {
		s.HeldUntil = s.holdEnd(e.Time)
	}
	s.HeldUntil = model.Later(s.HeldUntil, e.HeldUntil)
	if isOpen(e) {
		s.Open, s.OpenCause = s.Open+1, e.Cause
		s.InFlight, s.Intended = s.InFlight+inFlight(e), s.Intended+count(e, model.Intended)
		return
	}
	if e.Outcome != s.Rebuff.Outcome {
		s.Rebuff, s.Rebuffs = Rebuff{}, 0
	}
	switch {
	case isRebuff(e):
		s.Rebuff, s.Rebuffs = rebuffOf(e), min(s.Rebuffs+1+e.Repeats, maxRebuffs)
	case e.Outcome == model.Failed:
		s.Failures, s.Pace, s.RepairedCause, s.TrialFailed = append(s.Failures, e.Ended), 1, "", s.OnTrial
	case e.Outcome == model.Premature:
		s.Premature, s.Pace, s.RepairedCause = e.Ended, 1, ""
	case e.Outcome == model.Superseded: // it proved nothing
		s.Pace = 1
	case e.Outcome == model.Succeeded && e.Action == model.StepRestartPod:
		s.Failures, s.Pace, s.RepairedCause = nil, min(2*count(e, model.Succeeded), policy.MaxPace), e.Cause
		s.Premature = time.Time{}
	}
}

// target counts what cured nothing. A pod that fails again because its dependency does is no mark against an eviction.
func (s *State) target(t model.Target, attempt *model.Entry) {
	if !removed(t) {
		return
	}
	at, ownFault := attempt.Time, attempt.Cause != v1alpha1.CauseDependency
	s.LastRemoval = at
	if earlier, replaced := s.replacements[t.UID]; replaced && ownFault && at.Sub(earlier) < policy.Memory {
		s.fruitless = append(s.fruitless, earlier)
	}
	delete(s.replacements, t.UID)
	switch {
	case t.Outcome == model.Failed || t.Outcome == model.Premature:
		s.fruitless = append(s.fruitless, at)
	case t.Replacement != nil && ownFault:
		s.replacements = with(s.replacements, t.Replacement.UID, at)
	}
}

// Fruitless gives the times, oldest first, of the recent evictions that cured nothing, or that
// will have cured nothing if these pods go too.
func (s *State) Fruitless(pods ...model.Ref) []time.Time {
	times := slices.Clone(s.fruitless)
	for _, p := range pods {
		if evicted, replaced := s.replacements[p.UID]; replaced {
			times = append(times, evicted)
		}
	}
	slices.SortFunc(times, time.Time.Compare)
	return times
}

func count(e *model.Entry, outcome model.Outcome) int {
	n := 0
	for _, t := range e.Targets {
		if t.Outcome == outcome {
			n++
		}
	}
	return n
}
