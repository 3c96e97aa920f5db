package reach

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"strconv"
	"syscall"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
)

const (
	// Go's HTTP server answers this request itself, so the kubelet neither logs it nor asks the API server who sent it.
	request  = "OPTIONS * HTTP/1.1\r\nHost: kubelet\r\n\r\n"
	maxReply = 16 << 10
	// restAfterAlert spares the log of a kubelet that fails each handshake, as one does while it waits for its certificate.
	restAfterAlert = 5 * time.Second
)

// unverified will do, since nothing secret is sent, and nothing in the reply is believed. So it goes without
// post-quantum keys too, which a kubelet that is slow to answer would cost anew at each check.
var unverified = &tls.Config{InsecureSkipVerify: true, CurvePreferences: []tls.CurveID{tls.X25519, tls.CurveP256, tls.CurveP384, tls.CurveP521}}

type target struct {
	node, host string
	port       int
}

func targetOf(k model.Kubelet) target { return target{k.Node, k.Address, k.Port} }

// A line is the connection that is kept to one kubelet.
type line struct {
	target
	dial func(ctx context.Context, network, address string) (net.Conn, error)
	// While it is busy, only its check may touch conn and restUntil.
	busy, gone bool
	conn       *tls.Conn
	restUntil  time.Time
}

type verdict struct {
	answer topology.Answer
	words  string
	// void is true of a check that says nothing about the node.
	void bool
}

var answered = verdict{answer: topology.Answered}

func (l *line) check(ctx context.Context) verdict {
	deadline := time.Now().Add(timeout)
	if l.conn != nil {
		return l.exchange(deadline)
	}
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	if err := l.connect(ctx); err != nil {
		return judge(err, verdict{void: true})
	}
	// The machine has accepted, so it is there. The exchange only makes a connection to keep.
	l.exchange(deadline)
	return answered
}

func (l *line) exchange(deadline time.Time) verdict {
	_ = l.conn.SetDeadline(deadline)      // it fails only once closed, and then so does the request
	defer l.conn.SetDeadline(time.Time{}) //nolint:errcheck // the same; one that is left would wake the process
	heard, err := l.ask()
	if err != nil {
		l.hangUp()
	}
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "remote error" {
		l.restUntil = time.Now().Add(restAfterAlert)
	}
	if heard {
		return answered
	}
	return judge(err, answered)
}

func (l *line) connect(ctx context.Context) error {
	dial := l.dial
	if dial == nil {
		dial = new(net.Dialer).DialContext
	}
	conn, err := dial(ctx, "tcp", net.JoinHostPort(l.host, strconv.Itoa(l.port)))
	if err == nil {
		l.conn = tls.Client(conn, unverified)
	}
	return err
}

// ask gives an error if the connection is of no further use, even though something was heard.
func (l *line) ask() (heard bool, err error) {
	if _, err := io.WriteString(l.conn, request); err != nil {
		return false, err
	}
	limited := &io.LimitedReader{R: l.conn, N: maxReply}
	reply, err := http.ReadResponse(bufio.NewReaderSize(limited, 256), nil)
	if err == nil {
		err = reply.Body.Close() // it reads to the end
	}
	if err == nil && (reply.Close || limited.N == 0) {
		err = net.ErrClosed
	}
	return limited.N < maxReply, err
}

func (l *line) hangUp() {
	if l.conn != nil {
		_ = l.conn.NetConn().Close() // closing TLS itself could wait for a silent peer
		l.conn = nil
	}
}

// judge counts as silence only the errors that are known to mean it, and so never a lack of descriptors or ports.
func judge(err error, otherwise verdict) verdict {
	_, unresolved := errors.AsType[*net.DNSError](err)
	failure, ofNetwork := errors.AsType[net.Error](err)
	switch {
	case unresolved:
		return verdict{void: true}
	case errors.Is(err, syscall.ECONNREFUSED):
		return verdict{answer: topology.Refused}
	case errors.Is(err, syscall.ECONNRESET):
		return answered
	case errors.Is(err, syscall.EHOSTUNREACH), errors.Is(err, syscall.ENETUNREACH), errors.Is(err, syscall.EHOSTDOWN):
		return verdict{answer: topology.Silent, words: "there is no route to its kubelet"}
	case ofNetwork && failure.Timeout():
		return verdict{answer: topology.Silent, words: "its kubelet does not answer within " + timeout.String()}
	default:
		return otherwise
	}
}
