// Package operator joins the parts into one replica of Suture.
package operator

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/act/record"
	"suture.dev/suture/internal/evaluate"
	"suture.dev/suture/internal/install"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/pulse/lease"
	"suture.dev/suture/internal/sense/strain"
	"suture.dev/suture/internal/sense/watch"
	"suture.dev/suture/internal/tell/signals"
	"suture.dev/suture/internal/tell/telemetry"
)

const (
	startTimeout = 30 * time.Second
	leaveTimeout = 3 * time.Second
)

// Options are a replica's flags.
type Options struct {
	// Namespaces are those to watch. None means all.
	Namespaces     []string
	Interval       time.Duration
	MetricsAddress string
	Sources        Sources
	Log            *slog.Logger
}

// Run runs a replica until the context ends. It fails only at the start: later, it waits for the cluster to come back.
func Run(ctx context.Context, cluster *kube.Cluster, o Options) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	measure, err := prepareToMeasure(cluster, o)
	if err != nil {
		return err
	}
	view := evaluate.NewView()
	monitor := &strain.Monitor{State: view.ControlPlane, Sink: view.Apply}
	lanes, err := openLanes(cluster, monitor)
	if err != nil {
		return err
	}
	events := telemetry.SendEvents(ctx, lanes.events, monitor.Sick, o.Log)
	defer onLeaving(ctx, events.Close)
	teller := &telemetry.Teller{Metrics: telemetry.NewMetrics(), Log: o.Log, Events: events, Replica: replicaName()}
	server, err := serve(ctx, o.MetricsAddress, teller, view)
	if err != nil {
		return err
	}
	defer server.Close() //nolint:errcheck // the process is ending

	watcher := &watch.Watcher{Cluster: cluster, Namespaces: o.Namespaces, Sink: view.Apply}
	if err := prepare(ctx, watcher, o.Log); err != nil {
		return err
	}
	if err := watcher.Follow(ctx); err != nil {
		return err
	}
	authority, err := lease.New(lanes.lease, teller.Replica, signals.Address(server.Addr))
	if err != nil {
		return err
	}
	o.Log.Info("watching", "version", kube.Version, "cluster", cluster.Config.Host, "namespaces", o.Namespaces, "metrics", "http://"+server.Addr+"/metrics")

	answer(ctx, view, watcher, o.Log)
	measure(ctx, view)
	go monitor.Run(ctx, authority.DryRun, teller.ControlPlaneTurned)
	loop := &evaluate.Loop{
		View: view, Watcher: watcher, Authority: authority, Teller: teller, Interval: o.Interval,
		Repairer: lanes.repairer(view), Repairs: evaluate.NewCrew(kube.RepairLane.InFlight),
		Recorder: &record.Store{Cluster: lanes.records, Sink: view.Apply}, Writes: evaluate.NewCrew(kube.RecordLane.InFlight),
	}
	defer onLeaving(ctx, func(ctx context.Context) {
		if err := authority.Resign(ctx); err != nil {
			o.Log.Warn("a successor must wait for the Lease to run out", "error", err)
		}
	})
	return loop.Run(ctx)
}

// onLeaving gives a last duty a short time of its own, since the replica's context has ended.
func onLeaving(ctx context.Context, duty func(context.Context)) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), leaveTimeout)
	defer cancel()
	duty(ctx)
}

// replicaName is new for each process, so that a restarted replica is not taken for the one that died.
func replicaName() string {
	host, _ := os.Hostname() // the name is unique without it
	return host + "_" + strings.ToLower(rand.Text()[:8])
}

// prepare checks the permissions and the CRDs, and only then makes Suture's namespace if there is none.
func prepare(ctx context.Context, watcher *watch.Watcher, log *slog.Logger) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	cluster := watcher.Cluster
	if err := install.CheckPermissions(ctx, cluster, watcher.Namespaces); err != nil {
		return err
	}
	if err := watcher.ReadRecords(ctx); err != nil {
		return err
	}
	for _, name := range watcher.Namespaces {
		if apierrors.IsNotFound(cluster.Get(ctx, client.ObjectKey{Name: name}, &corev1.Namespace{})) {
			log.Warn("a namespace to watch does not exist yet", "namespace", name)
		}
	}
	own := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: v1alpha1.SystemNamespace}}
	if err := cluster.Get(ctx, client.ObjectKeyFromObject(own), own); !apierrors.IsNotFound(err) {
		return cluster.Explain("get", kube.Namespaces, err)
	}
	return cluster.Explain("create", kube.Namespaces, client.IgnoreAlreadyExists(cluster.Create(ctx, own)))
}

func serve(ctx context.Context, address string, teller *telemetry.Teller, view *evaluate.View) (*http.Server, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("serve metrics: %w; choose another --metrics-address", err)
	}
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", teller.Handler())
	mux.Handle("GET "+signals.Path, signals.Handler(teller.Replica, view))
	server := &http.Server{Addr: listener.Addr().String(), Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			teller.Log.Error("metrics are no longer served", "error", err)
		}
	}()
	return server, nil
}
