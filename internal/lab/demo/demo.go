// Package demo shows Suture at work on a cluster of simulated nodes, with its default times.
// All that it says of Suture it has read from the cluster, and it fails if an outcome does not show.
package demo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/kube/ctxwait"
	"suture.dev/suture/internal/lab/app"
	"suture.dev/suture/internal/lab/audit"
	"suture.dev/suture/internal/lab/cluster"
	"suture.dev/suture/internal/lab/stage"
)

const (
	namespace = "shop"
	// limit counts from the cluster's start, and leaves time to clean up within five minutes.
	limit = 270 * time.Second

	// The default budget would allow one taint among so few nodes.
	enforce = `{apiVersion: suture.dev/v1alpha1, kind: ClusterHealingPolicy, metadata: {name: cluster}, spec: {
  workloads: {mode: Enforce, namespaceSelector: {}}, nodes: {mode: Enforce, rackLabel: ` + cluster.RackLabel + `},
  racks: {mode: Approve}, budgets: {nodePercent: 40}}}`
)

type show struct {
	*stage.Stage
	narrator
	metricsAddress    string
	web, checkout, db app.Of[*appsv1.Deployment]
	clients, media    []*app.Workload
	webPods           []*corev1.Pod
	steadyAt          time.Time
	// sickened are the pods that were on a node as it broke.
	sickened []string
}

// Options say how the demo is played.
type Options struct {
	// Program is the path of suture.
	Program string
	Out     io.Writer
	// MetricsAddress is its replica's. If it is empty, that takes a free port.
	MetricsAddress string
	// Finally, if set, is called after the last act, while the cluster and the replica still run. It is given how many pods
	// were moved off bad nodes, which varies: one that leaves the first may land on the rack that fails next.
	Finally func(moved int)
}

// Run plays the demo, and cleans up.
func (o Options) Run(ctx context.Context) (err error) {
	st, err := stage.Open(ctx, o.Program, cluster.Options{Nodes: nodes, RackSize: rackSize, Progress: o.Out})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, st.Close()) }()
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()

	s := &show{Stage: st, metricsAddress: cmp.Or(o.MetricsAddress, "127.0.0.1:0"), narrator: narrator{out: o.Out, began: time.Now(), told: map[model.Subject]string{}}}
	for _, act := range []func(context.Context) error{
		s.setUp, s.databaseDown, s.badRelease, s.missingAccount, s.databaseBack, s.wedgedPod, s.nodeBreaks, s.rackBreaks, s.verdict, s.account,
	} {
		if err := act(ctx); err != nil {
			return fmt.Errorf("the demo did not go as it should: %w", err)
		}
	}
	if o.Finally != nil {
		o.Finally(len(s.sickened))
	}
	return nil
}

// deployment builds one of the shop's, which the faults of nodes do not reach.
func (s *show) deployment(name string, replicas int32) app.Of[*appsv1.Deployment] {
	d := app.Deployment(s, namespace, name, replicas)
	d.Object.Spec.Template.Spec.NodeSelector = map[string]string{cluster.RackLabel: shopRack}
	return d
}

func (s *show) setUp(ctx context.Context) (err error) {
	s.title("A shop, and Suture")
	s.web, s.checkout = s.deployment("web", 3), s.deployment("checkout", 2)
	if err := errors.Join(s.web.Create(ctx), s.checkout.Create(ctx), s.launchDatabase(ctx), s.launchMedia(ctx), s.Install(ctx)); err != nil {
		return err
	}
	if s.webPods, err = s.web.AwaitReady(ctx, 3); err != nil {
		return err
	}
	s.steadyAt = time.Now().Add(policy.Defaults().SteadyAfter)
	if _, err := s.checkout.AwaitReady(ctx, 2); err != nil {
		return err
	}
	s.sayf("web has 3 Ready pods and checkout has 2. billing, orders and search have one each, and need db.")
	s.sayf("There are %d nodes in racks of %d. audio, images and video, in the namespace media, have a pod on each.", nodes, rackSize)
	if err := s.Apply(ctx, []byte(enforce)); err != nil {
		return err
	}
	replica, err := s.Start(ctx, "--metrics-address", s.metricsAddress)
	if err != nil {
		return err
	}
	s.sayf("Suture runs as its own service account, and its policy says Enforce for workloads and nodes, and Approve for racks.")
	s.sayf("To look around in another terminal: export KUBECONFIG=%s", s.Kubeconfig())
	return replica.AwaitLeading(ctx, true)
}

func (s *show) badRelease(ctx context.Context) error {
	s.title("A bad release: a restart would not help")
	s.sayf("Someone releases a revision of checkout that can never start.")
	if err := s.checkout.Release(ctx, app.ExitsAtOnce); err != nil {
		return err
	}
	return s.follow(ctx, "checkout", model.ReasonBadRelease)
}

func (s *show) missingAccount(ctx context.Context) error {
	s.title("A fault that no restart cures")
	s.sayf("Someone deploys reports, with a service account that does not exist.")
	reports := s.deployment("reports", 1)
	reports.Object.Spec.Template.Spec.ServiceAccountName = "reporter"
	if err := reports.Create(ctx); err != nil {
		return err
	}
	if err := s.follow(ctx, "reports", model.ReasonNoCure); err != nil {
		return err
	}
	s.sayf("Five workloads are now failing, for three reasons.")
	return s.command(ctx, "diagnose", "-n", namespace)
}

func (s *show) wedgedPod(ctx context.Context) error {
	s.title("A wedged pod: a restart will help")
	s.sayf("First web's pods must be steady, which is Ready for %s.", model.Span(policy.Defaults().SteadyAfter))
	if err := ctxwait.For(ctx, time.Until(s.steadyAt)); err != nil {
		return err
	}
	s.sayf("Pod %s turns unready. It has no liveness probe, so Kubernetes will leave it that way.", s.webPods[0].Name)
	if err := s.web.Wedge(s.webPods[0]); err != nil {
		return err
	}
	if err := s.follow(ctx, "web", model.ReasonAttemptOpen); err != nil {
		return err
	}
	if _, err := s.web.AwaitReady(ctx, 3); err != nil {
		return err
	}
	s.sayf("web has 3 Ready pods again. The repair counts only if the new one stays Ready, so we will come back to it.")
	return nil
}

func (s *show) verdict(ctx context.Context) error {
	s.title("Back to the wedged pod: did the repair hold?")
	if err := s.follow(ctx, "web", model.ReasonHealthy); err != nil {
		return err
	}
	return s.command(ctx, "journal", "-n", namespace, "web")
}

// account holds the story to the API server's own record of it.
func (s *show) account(ctx context.Context) error {
	s.title("What Suture did, by the API server's audit log")
	removals, err := s.removals(ctx)
	if err != nil {
		return err
	}
	var evicted []string
	for _, removal := range removals {
		workload, _, _ := strings.Cut(removal.Name, "-")
		evicted = append(evicted, workload)
	}
	if slices.Sort(evicted); !slices.Equal(evicted, []string{"billing", "orders", "search", "web"}) {
		return fmt.Errorf("it should show one eviction for web and for each client of db, and shows:\n%s", removals)
	}
	s.sayf("One eviction each for %s. None for checkout or reports, which are for a person to mend.", strings.Join(evicted, ", "))
	moved, err := s.Removals(ctx, stage.User, "media")
	if err != nil {
		return err
	}
	if len(moved) != len(s.sickened) || slices.ContainsFunc(moved, func(e audit.Entry) bool { return !slices.Contains(s.sickened, e.Name) }) {
		return fmt.Errorf("it should show one eviction for each of %v, and shows:\n%s", s.sickened, moved)
	}
	s.sayf("%d evictions in media: one for each pod of the four bad nodes.", len(moved))
	return s.command(ctx, "status", "-A")
}

func (s *show) removals(ctx context.Context) (audit.Log, error) {
	return s.Removals(ctx, stage.User, namespace)
}
