package admission

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"time"
)

const (
	// callWithin is longer than the API server waits for any of the webhooks.
	callWithin = 5 * time.Second
	// idleFor is longer than the API server keeps an idle connection, so that none is closed just as it is used.
	idleFor        = 2 * time.Minute
	maxHeaderBytes = 16 << 10
)

// Serve answers reviews until the context ends, and then finishes those under way. It closes the listener.
func Serve(ctx context.Context, listener net.Listener, config *tls.Config, handler http.Handler) error {
	server := &http.Server{
		Handler: handler, TLSConfig: config.Clone(), Protocols: new(http.Protocols),
		ReadTimeout: callWithin, WriteTimeout: callWithin, IdleTimeout: idleFor, MaxHeaderBytes: maxHeaderBytes,
		// Whoever can reach the port could fill the log with failed handshakes. The API server reports its own.
		ErrorLog: log.New(io.Discard, "", 0),
	}
	// Over HTTP/2 the API server would send every review down one connection, to one replica, alive or not.
	server.Protocols.SetHTTP1(true)

	ended := make(chan error, 1)
	go func() { ended <- server.ServeTLS(listener, "", "") }()
	select {
	case err := <-ended:
		return fmt.Errorf("serve the admission webhooks on %s: %w", listener.Addr(), err)
	case <-ctx.Done():
		stop(ctx, server)
		<-ended
		return nil
	}
}

func stop(ctx context.Context, server *http.Server) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), judgeWithin)
	defer cancel()
	if server.Shutdown(ctx) != nil {
		_ = server.Close() // what is left is no review that could still be answered
	}
}
