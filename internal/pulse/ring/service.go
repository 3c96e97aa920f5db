package ring

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/raft"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/kube/beat"
	"suture.dev/suture/internal/pulse/ring/wire"
)

// maxReplicaName has room for a host's name and a suffix.
const maxReplicaName = 300

// service is the leader's end of each follower's stream.
type service struct {
	wire.UnimplementedRingServer
	member *member
}

// Follow hears a follower's reports and sends it the windows, until either falls silent or the reign ends.
func (s service) Follow(call wire.ToFollower) error {
	r := s.member.reign.Load()
	if r == nil {
		return status.Error(codes.Unavailable, "this member does not lead")
	}
	ctx, end := context.WithCancelCause(r.ctx)
	defer end(nil)
	silence := time.AfterFunc(silenceLimit, func() { end(status.Error(codes.DeadlineExceeded, "no report has come of late")) })
	defer silence.Stop()
	// Either may be stuck in the stream, which only this function's return sets free.
	go func() { end(r.listen(call, silence)) }()
	go func() { end(r.stream(ctx, call)) }()
	<-ctx.Done()
	return context.Cause(ctx)
}

func (r *reign) listen(call wire.ToFollower, silence *time.Timer) error {
	began, received := time.Now(), uint64(0)
	for {
		report, err := call.Recv()
		if err != nil {
			return err
		}
		from, err := check(report, wire.Caller(call), r.ring.Epoch)
		if err != nil {
			return status.Error(codes.InvalidArgument, err.Error())
		}
		if !r.roster.hear(from, report) {
			return status.Errorf(codes.ResourceExhausted, "the ring has its most members, %d", maxMembers)
		}
		silence.Reset(silenceLimit)
		if report.GetReceived() > received {
			received = report.GetReceived()
			r.meterDelivery(received, began)
		}
	}
}

// check gives the address of a report's sender, and leaves the report fit to be counted and shown.
func check(report *wire.Report, member string, epoch uint64) (wire.Address, error) {
	switch name := report.GetReplica(); {
	case report.GetEpoch() != epoch:
		return wire.Address{}, fmt.Errorf("the report is for epoch %d, and this ring's is %d", report.GetEpoch(), epoch)
	case name == "" || len(name) > maxReplicaName || name != model.Line(name):
		return wire.Address{}, errors.New("the report's replica is not a name")
	}
	slices.Sort(report.Unreached)
	report.Unreached = slices.Compact(report.Unreached) // one member is one witness
	return wire.ParseAddress(member + "@" + report.GetAddress())
}

// meterDelivery leaves out the windows that were issued before the follower called.
func (r *reign) meterDelivery(serial uint64, called time.Time) {
	open, _ := r.Board.Open()
	for _, p := range open {
		if p.Fence == r.signer.Fence && p.Serial == serial && p.Since.After(called) {
			r.Meter.Delivered(time.Since(p.Since))
		}
	}
}

// stream sends each open window once, and a bare pulse when there is none to send. A slow follower delays no other.
func (r *reign) stream(ctx context.Context, call wire.ToFollower) error {
	follower, sent := raft.ServerID(wire.Caller(call)), uint64(0)
	pulse := func(token string, age time.Duration) error {
		return call.Send(&wire.Pulse{Committed: r.raft.CommitIndex(), Seated: seats(r.servers(), follower), Token: token, AgeMillis: uint32(age.Milliseconds())})
	}
	open, posted := r.Board.Open()
	for due := time.NewTimer(beat.Until(pulseEvery)); ; {
		for _, p := range open {
			if p.Fence != r.signer.Fence || p.Serial <= sent {
				continue
			}
			if err := pulse(p.Token, time.Since(p.Since)); err != nil {
				return err
			}
			sent = p.Serial
		}
		select {
		case <-posted:
			open, posted = r.Board.Open()
		case <-due.C:
			due.Reset(beat.Until(pulseEvery))
			if err := pulse("", 0); err != nil {
				return err
			}
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
