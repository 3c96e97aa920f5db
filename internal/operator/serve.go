package operator

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"time"

	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/tell/guard"
	"suture.dev/suture/internal/tell/signals"
)

// servePlain answers for the metrics, the signals and the probes, to anyone.
func (r *replica) servePlain(ctx context.Context) (*http.Server, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", r.MetricsAddress)
	if err != nil {
		return nil, fmt.Errorf("serve metrics: %w; choose another --metrics-address", err)
	}
	mux := r.probes()
	mux.Handle("GET /metrics", r.teller.Handler())
	mux.Handle("GET "+signals.Path, signals.Handler(r.teller.Replica, r.view))
	return r.serve(listener, mux), nil
}

// serveSecure answers for the probes to anyone, since a kubelet sends no token, and for the metrics behind the guard.
func (r *replica) serveSecure(ctx context.Context) (*http.Server, error) {
	reviews, err := r.watcher.Cluster.In(kube.GuardLane, nil)
	if err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", r.SecureMetricsAddress)
	if err != nil {
		return nil, fmt.Errorf("serve metrics: %w; choose another --secure-metrics-address", err)
	}
	mux := r.probes()
	mux.Handle("GET /metrics", guard.New(reviews).Before(r.teller.Handler()))
	r.Log.Info("serving metrics to those who may get them", "address", listener.Addr().String())
	return r.serve(tls.NewListener(listener, r.pulse.serverTLS()), mux), nil
}

func (r *replica) probes() *http.ServeMux {
	mux := http.NewServeMux()
	// A restart mends nothing that a replica does not mend itself, so it is alive for as long as it answers.
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "alive", http.StatusOK) })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if why := r.pulse.standing().Unready; why != "" {
			http.Error(w, "not ready: "+why, http.StatusServiceUnavailable)
		} else {
			http.Error(w, "ready", http.StatusOK)
		}
	})
	return mux
}

// serve serves in the background.
func (r *replica) serve(listener net.Listener, handler http.Handler) *http.Server {
	server := &http.Server{
		Addr: listener.Addr().String(), Handler: handler, MaxHeaderBytes: 256 << 10,
		ReadTimeout: 10 * time.Second, WriteTimeout: time.Minute, IdleTimeout: 5 * time.Minute,
		ErrorLog: log.New(io.Discard, "", 0), // whoever can reach the port could fill the log with failed handshakes
	}
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			r.Log.Error("an address is no longer served", "address", server.Addr, "error", err)
		}
	}()
	return server
}
