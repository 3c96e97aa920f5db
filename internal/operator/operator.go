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
	"suture.dev/suture/internal/act/repair"
	"suture.dev/suture/internal/evaluate"
	"suture.dev/suture/internal/install"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/pulse/lease"
	"suture.dev/suture/internal/sense/watch"
	"suture.dev/suture/internal/tell/telemetry"
)

const (
	repairers    = 32
	writers      = 8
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
	events := telemetry.SendEvents(ctx, cluster, o.Log)
	defer onLeaving(ctx, events.Close)
	teller := &telemetry.Teller{Metrics: telemetry.NewMetrics(), Log: o.Log, Events: events, Replica: replicaName()}
	server, err := serveMetrics(ctx, o.MetricsAddress, teller)
	if err != nil {
		return err
	}
	defer server.Close() //nolint:errcheck // the process is ending

	view := evaluate.NewView()
	watcher := &watch.Watcher{Cluster: cluster, Namespaces: o.Namespaces, Sink: view.Apply}
	if err := prepare(ctx, watcher, o.Log); err != nil {
		return err
	}
	if err := watcher.Follow(ctx); err != nil {
		return err
	}
	authority, err := lease.New(cluster, teller.Replica)
	if err != nil {
		return err
	}
	o.Log.Info("watching", "version", kube.Version, "cluster", cluster.Config.Host, "namespaces", o.Namespaces, "metrics", "http://"+server.Addr+"/metrics")

	answer(ctx, view, watcher, o.Log)
	measure(ctx, view)
	records := &record.Store{Cluster: cluster, Sink: view.Apply}
	loop := &evaluate.Loop{
		View: view, Watcher: watcher, Authority: authority, Recorder: records, Teller: teller,
		Repairer: &repair.Repairer{Cluster: repair.API{Cluster: cluster, Sink: view.Apply}, Records: records},
		Repairs:  evaluate.NewCrew(repairers), Writes: evaluate.NewCrew(writers), Interval: o.Interval,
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

func serveMetrics(ctx context.Context, address string, teller *telemetry.Teller) (*http.Server, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("serve metrics: %w; choose another --metrics-address", err)
	}
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", teller.Handler())
	server := &http.Server{Addr: listener.Addr().String(), Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			teller.Log.Error("metrics are no longer served", "error", err)
		}
	}()
	return server, nil
}
