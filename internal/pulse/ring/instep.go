package ring

import (
	"sync/atomic"
	"time"

	"github.com/hashicorp/raft"

	"suture.dev/suture/internal/kube/beat"
)

// inStep sends Raft's heartbeats with the leader's pulses, so that both ends wake once for them all. It makes no gap
// longer than Raft itself might, which rests from half of pulseEvery to all of it after each answer.
type inStep struct {
	*raft.NetworkTransport
	// late is when a heartbeat was last answered in the half before a pulse. The one after it could not wait as well.
	late atomic.Pointer[time.Time]
}

func (t *inStep) AppendEntries(id raft.ServerID, to raft.ServerAddress, request *raft.AppendEntriesRequest, reply *raft.AppendEntriesResponse) error {
	if len(request.Entries) == 0 && request.PrevLogEntry == 0 && request.LeaderCommitIndex == 0 { // a heartbeat
		t.hold()
		defer t.answered()
	}
	return t.NetworkTransport.AppendEntries(id, to, request, reply)
}

func (t *inStep) hold() {
	if wait, late := beat.Until(pulseEvery), t.late.Load(); wait <= pulseEvery/2 && (late == nil || time.Since(*late) > pulseEvery) {
		time.Sleep(wait)
	}
}

func (t *inStep) answered() {
	if beat.Until(pulseEvery) <= pulseEvery/2 {
		t.late.Store(new(time.Now()))
	}
}
