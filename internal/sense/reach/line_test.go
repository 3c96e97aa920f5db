package reach

import (
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"syscall"
	"testing"

	"suture.dev/suture/internal/core/topology"
)

func lineTo(t *testing.T, server *httptest.Server) *line {
	l := &line{target: target{host: "127.0.0.1", port: server.Listener.Addr().(*net.TCPAddr).Port}}
	t.Cleanup(server.Close)
	t.Cleanup(l.hangUp)
	return l
}

func TestChecksShareAConnectionAndReachNoHandler(t *testing.T) {
	var connections atomic.Int32
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a handler was called") }))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	server.StartTLS()
	l := lineTo(t, server)
	for range 5 {
		if got := l.check(t.Context()); got != answered {
			t.Fatalf("got %+v", got)
		}
	}
	if connections.Load() != 1 {
		t.Errorf("there were %d connections", connections.Load())
	}

	server.CloseClientConnections()
	l.dial = fails(syscall.ECONNREFUSED)
	if closed, next := l.check(t.Context()), l.check(t.Context()); closed != answered || next.answer != topology.Refused {
		t.Errorf("a kubelet that ended gave %+v and then %+v", closed, next)
	}
}

func TestAnyReplyIsAnAnswer(t *testing.T) {
	endless := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		for err := error(nil); err == nil; {
			_, err = w.Write(make([]byte, maxReply))
		}
	}))
	endless.Config.DisableGeneralOptionsHandler = true
	endless.StartTLS()
	for name, server := range map[string]*httptest.Server{"endless": endless, "no TLS": httptest.NewServer(nil)} {
		l := lineTo(t, server)
		if got := l.check(t.Context()); got != answered || l.conn != nil {
			t.Errorf("%s gave %+v, and kept its connection: %t", name, got, l.conn != nil)
		}
	}
}

func TestAKubeletThatFailsHandshakesAnswersAndIsRested(t *testing.T) {
	server := httptest.NewUnstartedServer(nil)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.TLS = &tls.Config{GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) { return nil, io.EOF }}
	server.StartTLS()
	l := lineTo(t, server)
	if got := l.check(t.Context()); got != answered || l.restUntil.IsZero() {
		t.Errorf("got %+v, and a rest until %v", got, l.restUntil)
	}
}
