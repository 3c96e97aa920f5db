// Package journal is the format of a record's history, and the anti-flap state machine that is read from it.
// Suture remembers nothing else about its attempts, so a successor knows all that its predecessor did.
package journal

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"suture.dev/suture/internal/core/model"
)

const (
	// Version is the version of the entries that this release writes, and the latest that it reads.
	Version = 1
	// MaxEntries bounds a journal.
	MaxEntries = 50
	// MaxBytes bounds it too, at half of what all of an object's annotations may take.
	MaxBytes = 128 << 10
)

var outcomesOf = map[model.Step][]model.Outcome{
	model.StepNone:        {model.Deferred, model.Noted},
	model.StepRestartPod:  append([]model.Outcome{model.Deferred}, byWeight...),
	model.StepCordonNode:  append([]model.Outcome{model.Deferred, model.Noted}, byWeight...),
	model.StepCordonRack:  append([]model.Outcome{model.Deferred, model.Noted}, byWeight...),
	model.StepLiftTaint:   byWeight,
	model.StepRunRunbook:  {model.Deferred, model.Succeeded, model.Failed, model.Observed, model.Superseded, model.NotDone},
	model.StepHandOff:     append([]model.Outcome{model.Deferred}, byWeight...),
	model.StepTakeBack:    append([]model.Outcome{model.Noted}, byWeight...),
	model.StepApprove:     {model.Noted},
	model.StepLatch:       {model.Latched},
	model.StepOverride:    {model.Reset},
	model.StepNewRevision: {model.Reset},
	model.StepResolve:     {model.Healed, model.RecoveredByItself, model.Superseded},
}

// Encode gives the journal as it is stored.
func Encode(j model.Journal) (string, error) {
	text, err := json.Marshal(j)
	return string(text), err
}

// Decode reads a stored journal. It refuses what it does not wholly understand: a guess could lose a latch.
func Decode(text string) (model.Journal, error) {
	var j model.Journal
	if err := json.Unmarshal([]byte(text), &j); err != nil {
		return nil, fmt.Errorf("it is not a JSON array of entries: %w", err)
	}
	if j == nil {
		return nil, errors.New("it is null, not a JSON array of entries")
	}
	for i, e := range j {
		if err := check(e); err != nil {
			return nil, fmt.Errorf("entry %d %w", i+1, err)
		}
	}
	return j, nil
}

func check(e model.Entry) error {
	unjudged := func(t model.Target) bool { return t.UID == "" || !slices.Contains(byWeight, t.Outcome) }
	switch {
	case e.Version < 1 || e.Version > Version:
		return fmt.Errorf("has version %d, and the latest that this release reads is %d", e.Version, Version)
	case e.Time.IsZero():
		return errors.New("has no time")
	case !slices.Contains(outcomesOf[e.Action], e.Outcome):
		return fmt.Errorf("has the unknown action and outcome %.40q, %.40q", e.Action, e.Outcome)
	case slices.ContainsFunc(e.Targets, unjudged):
		return errors.New("has a target with no UID, or with an unknown outcome")
	case isAttempt(&e) && (len(e.Targets) == 0 || weightiest(e.Targets).Outcome != e.Outcome):
		return errors.New("is an attempt whose outcome is not that of its targets")
	}
	return nil
}
