package report

import (
	"cmp"
	"time"

	"suture.dev/suture/internal/core/model"
)

// RunbookTile is a Runbook in a few words. Only a busy one has a sentence.
type RunbookTile struct {
	Object
	Trigger     string `json:"trigger,omitempty"`
	Mode        string `json:"mode,omitempty"`
	Latched     bool   `json:"latched,omitempty"`
	NotReady    bool   `json:"notReady,omitempty"`
	NeedsPerson bool   `json:"needsPerson,omitempty"`
	Waiting     int    `json:"waiting,omitempty"`
	Says        string `json:"says,omitempty"`
	// RunPhase is that of its current or last run, and RunAt is when that was made.
	RunPhase string    `json:"runPhase,omitempty"`
	RunAt    time.Time `json:"runAt,omitzero"`
}

func runbookTiles(s *model.Snapshot) (tiles []RunbookTile) {
	for _, b := range runbooksOf(s) {
		t := RunbookTile{
			Object: b.Object, Trigger: b.Trigger, Mode: b.Mode, Latched: b.Latched, NotReady: b.Unready != "", NeedsPerson: b.NeedsPerson, Waiting: len(b.Waiting),
		}
		if b.busy() {
			t.Says = cmp.Or(b.Unready, b.Message)
		}
		if b.Run != nil {
			if t.RunPhase, t.RunAt = b.Run.Phase, b.Run.CreatedAt; !b.Run.Ended() {
				t.Says = b.Run.Message
			}
		}
		tiles = append(tiles, t)
	}
	return tiles
}
