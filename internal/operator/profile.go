package operator

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/pprof"
	"net/netip"
	"runtime"
)

// serveProfiles serves Go's profiles if it was asked to. They cost time to take and need no login, so they stay on the
// loopback; and the command line is not among them, as it may hold a token.
func (r *replica) serveProfiles(ctx context.Context) (stop func(), err error) {
	if r.ProfileAddress == "" {
		runtime.MemProfileRate = 0 // its samples would take megabytes, and no one could read them
		return func() {}, nil
	}
	if at, err := netip.ParseAddrPort(r.ProfileAddress); err != nil || !at.Addr().IsLoopback() {
		return nil, errors.New("--profile-address must be a loopback address and a port, such as 127.0.0.1:6060")
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", r.ProfileAddress)
	if err != nil {
		return nil, fmt.Errorf("serve profiles: %w; choose another --profile-address", err)
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /debug/pprof/", pprof.Index)
	mux.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
	server := r.serve(listener, mux)
	r.Log.Info("serving profiles", "address", "http://"+server.Addr+"/debug/pprof/")
	return func() { _ = server.Close() }, nil // the process is ending
}
