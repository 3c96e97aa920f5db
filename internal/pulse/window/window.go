// Package window is the leave to repair: which actions, until when, and under whose leadership.
package window

import (
	"slices"
	"time"

	"suture.dev/suture/internal/core/model"
)

// Window comes from an Authority. Nothing may be done to a user's object outside one.
type Window struct {
	// Fence rises with each change of leader.
	Fence   int64
	Expires time.Time
	Actions []model.ActionID
}

// For gives a window that lists the actions.
func For(actions []model.Action, fence int64, expires time.Time) Window {
	w := Window{Fence: fence, Expires: expires}
	for _, a := range actions {
		w.Actions = append(w.Actions, a.ID())
	}
	return w
}

// Permits is true while the window is open, for an action that it lists.
func (w Window) Permits(a model.Action, now time.Time) bool {
	return now.Before(w.Expires) && slices.Contains(w.Actions, a.ID())
}
