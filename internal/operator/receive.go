package operator

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"

	"suture.dev/suture/internal/act/record"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/sense/alerts"
	"suture.dev/suture/internal/sense/strain"
)

// Receiver says where Alertmanager's posts are taken. With no Address, they are not.
type Receiver struct{ Address, TokenFile, CertFile, KeyFile string }

// receive serves in the background from the start, and answers "later" until the cache is warm.
func (r *replica) receive(ctx context.Context) (stop func(), err error) {
	if r.Alerts == (Receiver{}) {
		return func() {}, nil
	}
	// The monitor does not hear this lane: refusals of a storm's writes must not make the replica read-only.
	lane, err := r.watcher.Cluster.In(kube.AlertLane, func(next http.RoundTripper) http.RoundTripper {
		return r.teller.MeterCalls("alerts", strain.Particular, next)
	})
	if err != nil {
		return nil, err
	}
	listener, scheme, err := r.Alerts.listen(ctx)
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.Handle(alerts.Path, alerts.New(ctx, alerts.Options{
		Tokens: alerts.TokenFile(r.Alerts.TokenFile), Runbooks: r.view.Runbooks, Blind: r.watcher.MissingRunbooks, ControlPlane: r.view.ControlPlane,
		Recorder: &record.Store{Cluster: lane, Sink: r.view.Apply}, Answered: r.teller.MeterReceiver(), Log: r.Log,
	}))
	server := r.serve(listener, mux)
	r.Log.Info("receiving alerts", "url", scheme+"://"+server.Addr+alerts.Path)
	if scheme == "http" && !listener.Addr().(*net.TCPAddr).IP.IsLoopback() {
		r.Log.Warn("Alertmanager's token crosses the network in the clear, for want of --alerts-cert-file")
	}
	return func() { _ = server.Close() }, nil // what was not acknowledged is sent again
}

func (o Receiver) listen(ctx context.Context) (_ net.Listener, scheme string, err error) {
	switch {
	case o.Address == "" || o.TokenFile == "":
		return nil, "", errors.New("to receive alerts, give both --alerts-address and --alerts-token-file")
	case (o.CertFile == "") != (o.KeyFile == ""):
		return nil, "", errors.New("give both --alerts-cert-file and --alerts-key-file, or neither")
	}
	if err := alerts.TokenFile(o.TokenFile).Check(); err != nil {
		return nil, "", fmt.Errorf("--alerts-token-file: %w", err)
	}
	var secure *tls.Config
	if o.CertFile != "" {
		if secure, err = alerts.ServerTLS(o.CertFile, o.KeyFile); err != nil {
			return nil, "", fmt.Errorf("--alerts-cert-file and --alerts-key-file: %w", err)
		}
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", o.Address)
	switch {
	case err != nil:
		return nil, "", fmt.Errorf("receive alerts: %w; choose another --alerts-address", err)
	case secure == nil:
		return listener, "http", nil
	}
	return tls.NewListener(listener, secure), "https", nil
}
