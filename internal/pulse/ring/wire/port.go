package wire

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"sync/atomic"
	"time"

	"suture.dev/suture/internal/pulse/certs"
)

const (
	handshakeTimeout = 3 * time.Second
	// acceptPause follows an error that will pass, such as a lack of descriptors.
	acceptPause = 100 * time.Millisecond
)

// Port is a replica's address in the ring. It outlasts the members that the replica is, one after another.
type Port struct {
	At       netip.AddrPort
	listener net.Listener
	log      *slog.Logger
	line     atomic.Pointer[Line]
}

// Listen opens a port. It hangs up on every call until it has a Line.
func Listen(ctx context.Context, address string, log *slog.Logger) (*Port, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("listen for the ring: %w", err)
	}
	at := listener.Addr().(*net.TCPAddr).AddrPort()
	p := &Port{At: netip.AddrPortFrom(at.Addr().Unmap(), at.Port()), listener: listener, log: log}
	if host := p.At.Addr(); host.IsUnspecified() || host.Zone() != "" {
		return nil, errors.Join(fmt.Errorf("the other replicas could not dial %q, since it is no one host's address", address), p.Close())
	}
	go p.accept()
	return p, nil
}

// Close stops listening.
func (p *Port) Close() error { return p.listener.Close() }

// Connect gives the port to a member.
func (p *Port) Connect(member string, keeper *certs.Keeper) *Line {
	l := newLine(Address{Member: member, At: p.At}, keeper)
	p.line.Store(l)
	return l
}

func (p *Port) accept() {
	for {
		switch conn, err := p.listener.Accept(); {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil:
			time.Sleep(acceptPause)
		default:
			go p.admit(conn)
		}
	}
}

func (p *Port) admit(conn net.Conn) {
	err := errors.New("this replica is in no ring")
	if l := p.line.Load(); l != nil {
		err = l.admit(tls.Server(conn, l.serving))
	}
	if err != nil {
		p.log.Debug("a call to the ring's port was refused", "from", conn.RemoteAddr().String(), "error", err)
		_ = conn.Close() // it was of no use
	}
}
