package wire

import (
	"context"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"suture.dev/suture/internal/pulse/window"
)

// malformed ends a message with a field that is cut short.
func malformed[M proto.Message](m M) M {
	m.ProtoReflect().SetUnknown([]byte{0x7a, 0x7f})
	return m
}

// parrot answers a report with the pulse that it names, or else with its caller's name.
type parrot struct{ UnimplementedRingServer }

func (parrot) Follow(call ToFollower) error {
	report, err := call.Recv()
	if err != nil {
		return err
	}
	switch report.GetReplica() {
	case "malformed":
		return call.Send(malformed(&Pulse{}))
	case "oversized":
		return call.Send(&Pulse{Token: strings.Repeat("x", maxPulseBytes)})
	case "largest":
		return call.Send(&Pulse{Token: strings.Repeat("x", window.MaxTokenBytes)})
	}
	return call.Send(&Pulse{Token: Caller(call)})
}

func TestABadMessageEndsItsCallAndNoOther(t *testing.T) {
	t.Parallel()
	keeper := newAuthority(t)
	leader, follower := connect(t, listen(t), "m-leader", keeper), connect(t, listen(t), "m-follower", keeper)
	go leader.Serve(parrot{})
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	ask := func(call ToLeader, report *Report) (*Pulse, error) {
		_ = call.Send(report) // Recv says why it failed
		return call.Recv()
	}
	bystander, everyNode := must(follower.Follow(ctx, leader.Address)), make([]string, 5000)
	for i := range everyNode {
		everyNode[i] = strings.Repeat("n", 253)
	}
	for what, c := range map[string]struct {
		report *Report
		want   codes.Code
	}{
		"a malformed report":  {malformed(&Report{}), codes.Internal},
		"an oversized report": {&Report{Address: strings.Repeat("x", MaxReportBytes)}, codes.ResourceExhausted},
		"the largest report":  {&Report{Unreached: everyNode}, codes.OK},
		"a malformed pulse":   {&Report{Replica: "malformed"}, codes.Internal},
		"an oversized pulse":  {&Report{Replica: "oversized"}, codes.ResourceExhausted},
		"the largest pulse":   {&Report{Replica: "largest"}, codes.OK},
	} {
		if _, err := ask(must(follower.Follow(ctx, leader.Address)), c.report); status.Code(err) != c.want {
			t.Errorf("%s gave %v", what, err)
		}
	}
	if pulse, err := ask(bystander, &Report{}); err != nil || pulse.GetToken() != "m-follower" {
		t.Errorf("a call that was open meanwhile gave %v and %v", pulse, err)
	}
}
