package ring

import (
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/raft"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/pulse/ring/wire"
)

func TestTheRingGoesOnAfterJunkFromACertifiedPeer(t *testing.T) {
	w := newWorld(t)
	leader := w.form(1)
	m, peer := leader.member.Load(), w.listen().Connect("m-junk", leader.Certs)
	defer peer.Cut()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	at := peer.Address.At.String()
	for want, report := range map[string]*wire.Report{
		"is for epoch 9":            {Epoch: 9, Replica: "r", Address: at},
		"is not a name":             {Epoch: 1, Replica: "r\nforged line", Address: at},
		"is not a member's address": {Epoch: 1, Replica: "r", Address: "nowhere"},
	} {
		var err error
		w.await("the leader answers", func() bool {
			err = refusal(ctx, peer, m.line.Address, report)
			return status.Code(err) == codes.InvalidArgument
		})
		if !strings.Contains(err.Error(), want) {
			t.Errorf("%v gave %v", report, err)
		}
	}
	random := rand.NewChaCha8([32]byte{})
	for kind := range byte(6) { // each of Raft's calls, and one that is none
		junk := make([]byte, 4<<10)
		must(random.Read(junk))
		junk[0], junk[1] = kind, 0xc1 // with which nothing in MessagePack begins
		w.await("the leader hangs up", func() bool {
			conn, err := peer.Raft().Dial(raft.ServerAddress(m.line.Address.String()), patience)
			if err != nil {
				return false
			}
			defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
			_, _ = conn.Write(junk) // it may hang up first
			n, _ := conn.Read(junk)
			return conn.Close() == nil && n == 0
		})
	}
	if w.awaitLeader(); leader.member.Load() != m || len(m.servers()) != 1 {
		t.Errorf("the ring is now %v, in epoch %d", m.servers(), leader.Standing().Epoch)
	}
}

// refusal sends a report, and gives what ends the call.
func refusal(ctx context.Context, from *wire.Line, to wire.Address, report *wire.Report) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	call, err := from.Follow(ctx, to)
	if err == nil {
		_ = call.Send(report) // Recv says why it failed
	}
	for err == nil {
		_, err = call.Recv()
	}
	return err
}

func FuzzCheck(f *testing.F) {
	f.Add(must(proto.Marshal(&wire.Report{Epoch: 1, Replica: "r", Address: "127.0.0.1:7000", Unreached: []string{"b", "a", "b"}})))
	f.Add(must(proto.Marshal(&wire.Report{Epoch: 1, Replica: "r\x1b", Address: "other@[::1]:7000"})))
	f.Fuzz(func(t *testing.T, message []byte) {
		report := &wire.Report{}
		if proto.Unmarshal(message, report) != nil {
			return
		}
		from, err := check(report, "m-caller", 1)
		if err != nil {
			if len(err.Error()) > 2000 {
				t.Fatalf("the refusal is %d bytes long", len(err.Error()))
			}
			return
		}
		name, nodes := report.GetReplica(), report.GetUnreached()
		once := slices.Equal(nodes, slices.Compact(slices.Sorted(slices.Values(nodes))))
		if from.Member != "m-caller" || report.GetEpoch() != 1 || name == "" || name != model.Line(name) || !once {
			t.Fatalf("%v passes as from %s", report, from)
		}
	})
}
