// Package operator joins the parts into one replica of Suture.
package operator

import (
	"context"
	"log/slog"
	"net/http"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/evaluate"
	"suture.dev/suture/internal/install"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/pulse/lease"
	"suture.dev/suture/internal/sense/scrape"
	"suture.dev/suture/internal/sense/strain"
	"suture.dev/suture/internal/sense/watch"
	"suture.dev/suture/internal/tell/signals"
	"suture.dev/suture/internal/tell/telemetry"
)

const (
	startTimeout = 30 * time.Second
	// perNamespace is added to it for each that is listed, as each takes dozens of paced calls.
	perNamespace = 2 * time.Second
	leaveTimeout = 5 * time.Second
)

// Options are a replica's flags.
type Options struct {
	// Namespaces are those to watch. None means all.
	Namespaces     []string
	Interval       time.Duration
	MetricsAddress string
	// SecureMetricsAddress and ProfileAddress are not listened on if they are empty.
	SecureMetricsAddress string
	ProfileAddress       string
	RingAddress          string
	AdmissionAddress     string
	Alerts               Receiver
	// StateDir is a temporary one if it is empty.
	StateDir string
	Sources  Sources
	// RunbookPrometheusURL is empty if Runbooks may ask none.
	RunbookPrometheusURL, RunbookPrometheusTokenFile string
	// Sleep has it carry out SleepInfos.
	Sleep bool
	Log   *slog.Logger
}

// Run runs a replica until the context ends. It fails only at the start: later, it waits for the cluster to come back.
func Run(ctx context.Context, cluster *kube.Cluster, o Options) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	measure, err := prepareToMeasure(cluster, o)
	if err != nil {
		return err
	}
	r := &replica{Options: o, view: evaluate.NewView()}
	stopProfiling, err := r.serveProfiles(ctx)
	if err != nil {
		return err
	}
	defer stopProfiling()
	if r.number, err = scrape.NewNumber(o.RunbookPrometheusURL, o.RunbookPrometheusTokenFile); err != nil {
		return err
	}
	r.watcher = &watch.Watcher{Cluster: cluster, Namespaces: o.Namespaces, Sleep: o.Sleep, Sink: r.view.Apply, Log: o.Log}
	r.monitor = &strain.Monitor{State: r.view.ControlPlane, Sink: r.view.Apply}
	metrics := telemetry.NewMetrics()
	if r.lanes, err = openLanes(cluster, r.monitor, metrics); err != nil {
		return err
	}
	r.pulse, err = openPulse(ctx, o)
	defer r.pulse.close()
	if err != nil {
		return err
	}
	stopTelling, err := r.openTeller(ctx, metrics)
	if err != nil {
		return err
	}
	defer onLeaving(ctx, stopTelling)
	r.meter = r.teller.MeterRing(r.pulse.standing)
	r.teller.MeterSight(r.watcher.LeftOut)
	if r.server, err = r.servePlain(ctx); err != nil {
		return err
	}
	defer r.server.Close() //nolint:errcheck // the process is ending
	stopReceiving, err := r.receive(ctx)
	if err != nil {
		return err
	}
	defer stopReceiving()

	if err := prepare(ctx, r.watcher, o.Log); err != nil {
		return err
	}
	return r.work(ctx, measure)
}

// replica is the parts of one.
type replica struct {
	Options
	view    *evaluate.View
	watcher *watch.Watcher
	monitor *strain.Monitor
	lanes   lanes
	number  scrape.Number
	pulse   *pulse
	teller  *telemetry.Teller
	meter   *telemetry.RingMeter
	server  *http.Server
}

func (r *replica) work(ctx context.Context, measure measurer) error {
	stopAdmitting, err := r.pulse.admit(ctx, r.lanes, r.view, r.teller)
	if err != nil {
		return err
	}
	defer stopAdmitting()
	if r.SecureMetricsAddress != "" {
		secure, err := r.serveSecure(ctx)
		if err != nil {
			return err
		}
		defer secure.Close() //nolint:errcheck // the process is ending
	}
	started := paceCollector(ctx)
	if err := r.watcher.Follow(ctx); err != nil {
		return err
	}
	r.Log.Info("watching", "version", kube.Version, "cluster", r.watcher.Cluster.Address, "namespaces", r.Namespaces, "replica", r.teller.Replica,
		"ring", r.pulse.Port.At.String(), "admission", r.pulse.webhookAddress().String(), "metrics", "http://"+r.server.Addr+"/metrics")

	started()
	if r.Sleep {
		go r.checkSleep(ctx)
	}
	answer(ctx, r.view, r.watcher, r.Log)
	go r.followHandOffs(ctx)
	measure(ctx, r.view, r.pulse.webhookAddress())
	meeting := lease.Lease{Client: r.lanes.ring, Replica: r.teller.Replica, SignalsAddress: signals.Address(r.server.Addr)}
	go r.monitor.Run(ctx, meeting.DryRun, r.teller.ControlPlaneTurned)
	defer onLeaving(ctx, r.pulse.join(ctx, meeting, r.view, r.meter))
	return r.loop().Run(ctx)
}

// onLeaving gives a last duty a short time of its own, since the replica's context has ended.
func onLeaving(ctx context.Context, duty func(context.Context)) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), leaveTimeout)
	defer cancel()
	duty(ctx)
}

// prepare checks the permissions and the CRDs, and only then makes Suture's namespace if there is none.
func prepare(ctx context.Context, watcher *watch.Watcher, log *slog.Logger) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout+time.Duration(len(watcher.Namespaces))*perNamespace)
	defer cancel()
	cluster := watcher.Cluster
	granted := &watch.Watcher{Cluster: cluster, Namespaces: watcher.Granted(ctx), Sink: watcher.Sink}
	if err := install.CheckPermissions(ctx, cluster, granted.Namespaces); err != nil {
		return err
	}
	if err := granted.ReadRecords(ctx); err != nil {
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
