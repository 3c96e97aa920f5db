package ring

import (
	"encoding/json"
	"errors"
	"io"
	"sync/atomic"
	"time"

	"github.com/hashicorp/raft"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/pulse/window"
)

const entryVersion = 1

// entry is a window as Raft's log has it. Replicas of two releases exchange it, so fields are only ever added.
type entry struct {
	Version int             `json:"v"`
	Fence   window.Fence    `json:"fence"`
	Issued  time.Time       `json:"issued"`
	Expires time.Time       `json:"expires"`
	Actions []window.Permit `json:"actions,omitempty"`
	Holds   []model.Hold    `json:"holds,omitempty"`
}

func briefOf(w window.Window) model.WindowBrief {
	return model.WindowBrief{ID: w.ID(), Issued: w.Issued.UTC(), Expires: w.Expires.UTC(), Actions: len(w.Actions), Holds: len(w.Holds)}
}

// ledger is Raft's state machine. It remembers the latest window and no more: the journals are the history.
type ledger struct {
	brief atomic.Pointer[model.WindowBrief]
}

func (l *ledger) latest() model.WindowBrief {
	if brief := l.brief.Load(); brief != nil {
		return *brief
	}
	return model.WindowBrief{}
}

// Apply passes over an entry that it cannot read. The next takes its place.
func (l *ledger) Apply(log *raft.Log) any {
	var e entry
	if json.Unmarshal(log.Data, &e) == nil {
		l.brief.Store(new(briefOf(window.Window{Fence: e.Fence, Serial: log.Index, Issued: e.Issued, Expires: e.Expires, Actions: e.Actions, Holds: e.Holds})))
	}
	return nil
}

func (l *ledger) Snapshot() (raft.FSMSnapshot, error) {
	return snapshot{Version: entryVersion, Window: l.latest()}, nil
}

func (l *ledger) Restore(from io.ReadCloser) error {
	var s snapshot
	if err := json.NewDecoder(from).Decode(&s); err != nil {
		return err
	}
	l.brief.Store(&s.Window)
	return nil
}

type snapshot struct {
	Version int               `json:"v"`
	Window  model.WindowBrief `json:"window"`
}

func (s snapshot) Persist(sink raft.SnapshotSink) error {
	if err := json.NewEncoder(sink).Encode(s); err != nil {
		return errors.Join(err, sink.Cancel())
	}
	return sink.Close()
}

func (snapshot) Release() {}
