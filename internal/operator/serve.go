package operator

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/evaluate"
	"suture.dev/suture/internal/tell/signals"
	"suture.dev/suture/internal/tell/telemetry"
)

// serve answers for the metrics, the signals and the probes, in the background.
func serve(ctx context.Context, address string, teller *telemetry.Teller, view *evaluate.View, standing func() model.Standing) (*http.Server, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("serve metrics: %w; choose another --metrics-address", err)
	}
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", teller.Handler())
	mux.Handle("GET "+signals.Path, signals.Handler(teller.Replica, view))
	// A restart mends nothing that a replica does not mend itself, so it is alive for as long as it answers.
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "alive", http.StatusOK) })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if why := standing().Unready; why != "" {
			http.Error(w, "not ready: "+why, http.StatusServiceUnavailable)
		} else {
			http.Error(w, "ready", http.StatusOK)
		}
	})
	server := &http.Server{Addr: listener.Addr().String(), Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			teller.Log.Error("metrics are no longer served", "error", err)
		}
	}()
	return server, nil
}
