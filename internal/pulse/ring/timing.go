package ring

import (
	"context"
	"time"

	"github.com/hashicorp/raft"

	"suture.dev/suture/internal/kube/ctxwait"
)

const (
	// heartbeat is how long a follower bears the leader's silence, and a leader that of a majority.
	heartbeat = 500 * time.Millisecond
	// pulseEvery is the longest time between the leader's pulses, each of which a follower answers with a report.
	pulseEvery = 100 * time.Millisecond
	// silenceLimit ends a connection between members.
	silenceLimit = 2 * time.Second
	// A voter that has not been level for removeAfter is removed, or for replaceAfter if another is waiting for its place.
	removeAfter, replaceAfter = 5 * time.Second, 1500 * time.Millisecond

	// lookEvery is how often a replica that does not lead reads the Lease.
	lookEvery = time.Second
	// renewEvery is how often the leader renews it, and retryEvery how soon it tries again.
	renewEvery, retryEvery = 2 * time.Second, 250 * time.Millisecond
	// callTimeout bounds a call to the API server. A leader that has not reached it for so long hands over, if a peer does.
	callTimeout = 4 * time.Second
	// refusedFor is the same for a leader that can read and not write, which is as a rule no better for its peers.
	refusedFor = 30 * time.Second
	// longestRest bounds the wait of a replica whose members keep failing.
	longestRest = 30 * time.Second
	// actFor is how long after its last renewal a leader goes on, where none would.
	actFor = 10 * time.Second

	// maxVoters bear the loss of two. More would only slow each commit.
	maxVoters = 5
	// maxMembers bounds the Lease, and the leader's work.
	maxMembers = 15
)

// await gives up on Raft, whose calls take no context, when the context ends.
func await(ctx context.Context, call func() raft.Future) error {
	_, err := ctxwait.On(ctx, func() (struct{}, error) { return struct{}{}, call().Error() })
	return err
}
