package wire

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"sync"
	"time"

	"github.com/hashicorp/raft"

	"suture.dev/suture/internal/pulse/certs"
)

// The protocols, as ALPN names them.
const (
	raftProtocol = "suture-raft/1"
	grpcProtocol = "h2"
)

// Line is all of one member's connections.
type Line struct {
	Address Address

	keeper  *certs.Keeper
	serving *tls.Config
	calls   map[string]chan net.Conn // by protocol
	live    context.Context
	cut     context.CancelFunc
	// conns has each open connection's TCP socket as a key.
	conns sync.Map
}

func newLine(address Address, keeper *certs.Keeper) *Line {
	l := &Line{Address: address, keeper: keeper, serving: keeper.PeerServer(address.Member)}
	l.serving.NextProtos = []string{raftProtocol, grpcProtocol}
	l.calls = map[string]chan net.Conn{raftProtocol: make(chan net.Conn), grpcProtocol: make(chan net.Conn)}
	l.live, l.cut = context.WithCancel(context.Background())
	return l
}

// Cut silences the member for good. No write that begins after it returns reaches a peer.
func (l *Line) Cut() {
	l.cut()
	l.HangUp()
}

// HangUp ends the connections that there are, so that each peer must show its certificate again.
func (l *Line) HangUp() {
	for socket := range l.conns.Range {
		_ = socket.(net.Conn).Close() // it may have been closed already
	}
}

func (l *Line) admit(c *tls.Conn) error {
	ctx, cancel := context.WithTimeout(l.live, handshakeTimeout)
	defer cancel()
	if err := c.HandshakeContext(ctx); err != nil {
		return err
	}
	calls, spoken := l.calls[c.ConnectionState().NegotiatedProtocol]
	if !spoken {
		return errors.New("it names no protocol")
	}
	conn := l.own(c)
	select {
	case calls <- conn:
		return nil
	case <-ctx.Done():
		return errors.Join(ctx.Err(), conn.Close())
	}
}

func (l *Line) dial(ctx context.Context, to Address, protocol string) (net.Conn, error) {
	config := l.keeper.PeerClient(l.Address.Member, to.Member)
	config.NextProtos = []string{protocol}
	c, err := (&tls.Dialer{Config: config}).DialContext(ctx, "tcp", to.At.String())
	if err != nil {
		return nil, err
	}
	return l.own(c.(*tls.Conn)), nil
}

// conn ends with its Line.
type conn struct {
	*tls.Conn
	line *Line
}

func (l *Line) own(c *tls.Conn) conn {
	l.conns.Store(c.NetConn(), nil)
	return conn{Conn: c, line: l}
}

func (c conn) Write(p []byte) (int, error) {
	if c.line.live.Err() != nil {
		return 0, net.ErrClosed
	}
	return c.Conn.Write(p)
}

// Close does without TLS's farewell, which could wait for a silent peer.
func (c conn) Close() error {
	c.line.conns.Delete(c.NetConn())
	return c.NetConn().Close()
}

// RemoteAddr has the member that the peer's certificate names.
func (c conn) RemoteAddr() net.Addr {
	return Address{Member: certs.PeerName(c.ConnectionState()), At: c.Conn.RemoteAddr().(*net.TCPAddr).AddrPort()}
}

// listener gives the calls in one protocol.
type listener struct {
	*Line
	protocol string
}

func (l listener) Accept() (net.Conn, error) {
	select {
	case c := <-l.calls[l.protocol]:
		return c, nil
	case <-l.live.Done():
		return nil, net.ErrClosed
	}
}

func (l listener) Close() error   { l.Cut(); return nil }
func (l listener) Addr() net.Addr { return l.Address }

// Raft gives the layer beneath Raft's transport.
func (l *Line) Raft() raft.StreamLayer { return raftLayer{listener{l, raftProtocol}} }

type raftLayer struct{ listener }

func (r raftLayer) Dial(address raft.ServerAddress, timeout time.Duration) (net.Conn, error) {
	to, err := ParseAddress(string(address))
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(r.live, timeout)
	defer cancel()
	return r.dial(ctx, to, raftProtocol)
}
