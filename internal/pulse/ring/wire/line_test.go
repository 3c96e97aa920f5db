package wire

import (
	"bytes"
	"crypto/tls"
	"errors"
	"io"
	"log/slog"
	"net"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hashicorp/raft"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"suture.dev/suture/internal/pulse/certs"
)

const patience, greeting = time.Minute, "for members only"

var quiet = slog.New(slog.DiscardHandler)

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func newAuthority(t *testing.T) *certs.Keeper {
	scheme := runtime.NewScheme()
	scheme.AddKnownTypes(corev1.SchemeGroupVersion, &corev1.Secret{})
	return must(certs.Open(t.Context(), fake.NewClientBuilder().WithScheme(scheme).Build(), quiet))
}

func listen(t *testing.T) *Port {
	p := must(Listen(t.Context(), "127.0.0.1:0", quiet))
	t.Cleanup(func() { check(p.Close()) })
	return p
}

func connect(t *testing.T, p *Port, member string, keeper *certs.Keeper) *Line {
	l := p.Connect(member, keeper)
	t.Cleanup(l.Cut)
	return l
}

// greet answers each of Raft's calls with the greeting, and counts them.
func greet(l *Line) *atomic.Int32 {
	var calls atomic.Int32
	go func() {
		for c, err := l.Raft().Accept(); err == nil; c, err = l.Raft().Accept() {
			calls.Add(1)
			_, _ = io.WriteString(c, greeting) // the caller sees whether it came
		}
	}()
	return &calls
}

func dial(from *Line, to Address) (net.Conn, error) {
	return from.Raft().Dial(raft.ServerAddress(to.String()), patience)
}

func greeted(from *Line, to Address) net.Conn {
	c := must(dial(from, to))
	must(io.ReadFull(c, make([]byte, len(greeting))))
	return c
}

// untilHangUp gives all that the other end says before it hangs up, as it must.
func untilHangUp(t *testing.T, c net.Conn) []byte {
	t.Helper()
	_ = c.SetDeadline(time.Now().Add(patience)) // it may be closed already
	said, err := io.ReadAll(c)
	if _ = c.Close(); errors.Is(err, os.ErrDeadlineExceeded) {
		t.Error("it never hung up")
	}
	return said
}

func TestAStrangerIsHungUpOnAndHearsNothingOfTheRing(t *testing.T) {
	t.Parallel()
	ours, theirs := newAuthority(t), newAuthority(t)
	l := connect(t, listen(t), "m-a", ours)
	calls := greet(l)
	secured := func(config *tls.Config, protocols ...string) func(net.Conn) net.Conn {
		config.VerifyConnection, config.InsecureSkipVerify, config.NextProtos = nil, true, protocols
		return func(c net.Conn) net.Conn { return tls.Client(c, config) }
	}
	for what, begin := range map[string]func(net.Conn) net.Conn{
		"no certificate":           secured(&tls.Config{}, raftProtocol),
		"no certificate, for gRPC": secured(&tls.Config{}, grpcProtocol),
		"another authority's":      secured(theirs.PeerClient("m-b", "m-a"), raftProtocol),
		"no protocol":              secured(ours.PeerClient("m-b", "m-a")),
		"an unknown protocol":      secured(ours.PeerClient("m-b", "m-a"), "suture-raft/9"),
		"junk":                     func(c net.Conn) net.Conn { must(c.Write(bytes.Repeat([]byte("junk"), 100))); return c },
		"silence":                  func(c net.Conn) net.Conn { return c },
	} {
		c := must(new(net.Dialer).DialContext(t.Context(), "tcp", l.Address.At.String()))
		if said := untilHangUp(t, begin(c)); len(said) > 0 || calls.Load() > 0 {
			t.Errorf("with %s it heard %q, and Raft had %d calls", what, said, calls.Load())
		}
	}
	if peer := greeted(connect(t, listen(t), "m-b", ours), l.Address).RemoteAddr(); peer != l.Address {
		t.Errorf("a member reached %v", peer)
	}
}

func TestACallReachesOnlyTheMemberThatItIsMeantFor(t *testing.T) {
	t.Parallel()
	keeper, port := newAuthority(t), listen(t)
	caller, earlier := connect(t, listen(t), "m-caller", keeper), Address{Member: "m-earlier", At: port.At}
	for what, take := range map[string]func(){
		"no member":           func() {},
		"a later member":      func() { greet(connect(t, port, "m-later", keeper)) },
		"another authority's": func() { greet(connect(t, port, earlier.Member, newAuthority(t))) },
	} {
		port.line.Store(nil)
		take()
		if _, err := dial(caller, earlier); err == nil {
			t.Errorf("%s answered", what)
		}
	}
}

func TestAHangUpEndsTheCallsAndACutEndsTheMember(t *testing.T) {
	t.Parallel()
	keeper := newAuthority(t)
	a, b := connect(t, listen(t), "m-a", keeper), connect(t, listen(t), "m-b", keeper)
	greet(a)
	greet(b)
	before := greeted(b, a.Address)
	a.HangUp()
	untilHangUp(t, before)
	in, out := greeted(b, a.Address), greeted(a, b.Address)
	a.Cut()
	untilHangUp(t, in)
	_, writeErr := out.Write([]byte("a vote"))
	if _, dialErr := dial(a, b.Address); writeErr == nil || dialErr == nil {
		t.Errorf("after the cut a write gave %v, and a call %v", writeErr, dialErr)
	}
	if c, err := dial(b, a.Address); err == nil && len(untilHangUp(t, c)) > 0 {
		t.Error("after the cut it answered")
	}
}

func TestAPortThatIsTakenIsRefused(t *testing.T) {
	if _, err := Listen(t.Context(), listen(t).At.String(), quiet); err == nil || !strings.Contains(err.Error(), "listen for the ring") {
		t.Errorf("it gave %v", err)
	}
}
