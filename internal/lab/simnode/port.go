package simnode

import (
	"context"
	"crypto/tls"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"sync"
)

// port is an HTTP server that can fall silent, or close and open again at the same number.
type port struct {
	host    string
	number  int
	handler http.Handler
	// tls is nil for plain HTTP.
	tls *tls.Config

	mutex    sync.Mutex
	listener *net.TCPListener
	server   *http.Server
	// muted is nil while it answers, and is closed when it does so again.
	muted chan struct{}
}

// open listens at the port's number or, if it has none yet, at a free one.
func (p *port) open() error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	var config net.ListenConfig
	config.SetMultipathTCP(false) // such a socket takes no filter
	listener, err := config.Listen(context.Background(), "tcp4", net.JoinHostPort(p.host, strconv.Itoa(p.number)))
	if err != nil {
		return err
	}
	p.listener, p.number = listener.(*net.TCPListener), listener.Addr().(*net.TCPAddr).Port
	listener = mutableListener{listener, p}
	if p.tls != nil {
		listener = tls.NewListener(listener, p.tls)
	}
	// Clients that hang up in the handshake are expected.
	server := &http.Server{Handler: p.handler, ErrorLog: slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)}
	p.server = server
	go func() { _ = server.Serve(listener) }() // it ends by close
	if p.muted != nil {
		return dropPackets(p.listener, true)
	}
	return nil
}

func (p *port) close() error {
	p.mutex.Lock()
	server, listener := p.server, p.listener
	p.server, p.listener = nil, nil
	p.mutex.Unlock()
	if server == nil {
		return nil
	}
	// Connections cannot say goodbye while they are mute.
	err := p.setMute(false)
	_, _ = server.Close(), listener.Close() // the server closes the listener too, if it has begun to serve
	return err
}

func (p *port) setMute(mute bool) error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	switch {
	case mute == (p.muted != nil):
		return nil
	case mute:
		p.muted = make(chan struct{})
	default:
		close(p.muted)
		p.muted = nil
	}
	if p.listener == nil {
		return nil
	}
	return dropPackets(p.listener, mute)
}

type mutableListener struct {
	net.Listener
	port *port
}

func (l mutableListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return mutableConn{conn, l.port}, nil
}

// mutableConn holds back what it has to say while its port is mute.
type mutableConn struct {
	net.Conn
	port *port
}

func (c mutableConn) Write(data []byte) (int, error) {
	c.port.mutex.Lock()
	muted := c.port.muted
	c.port.mutex.Unlock()
	if muted != nil {
		<-muted
	}
	return c.Conn.Write(data)
}
