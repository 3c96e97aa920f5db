// Package cases_test tells stories against a real control plane with simulated nodes. Suture is the
// real program, running as its real service account, and the audit log is the witness.
package cases_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/lab/cluster"
	"suture.dev/suture/internal/lab/stage"
	"suture.dev/suture/test/story"
)

var suite = &story.Suite{Patience: 3 * time.Minute}

const (
	// quick are thresholds that let a story run in seconds. None of them makes a slow machine look like a fault.
	quick   = "thresholds: {unreadyFor: 3s, steadyAfter: 3s, retryAfter: 2s}"
	enforce = "mode: Enforce, " + quick
	// steady is how long a story lets its pods be Ready: steadyAfter, and a wide margin for a slow watch.
	steady = 15 * time.Second
)

func TestMain(m *testing.M) {
	suite.Main(m, cluster.Simulated, tryBeforeInstall, installRollouts, beginOutage)
}

// begin starts a story that runs beside the others.
func begin(t *testing.T) *story.Story {
	t.Helper()
	t.Parallel()
	s := suite.Begin(t)
	clusterPolicy(s, v1alpha1.Enforce)
	return s
}

// clusterPolicy applies the one that all stories share, with a mode for nodes. So many stories at once would otherwise
// be a mass failure, a shared outage, and the fault of their nodes. The workloads section is for the one that labels its namespace.
func clusterPolicy(s *story.Story, nodes v1alpha1.Mode) {
	s.T.Helper()
	s.Given(`{apiVersion: suture.dev/v1alpha1, kind: ClusterHealingPolicy, metadata: {name: cluster}, spec: {
  budgets: {massStopPercent: 100, nodePercent: 100}, outages: {scope: Namespace}, probes: {allowedHosts: [127.0.0.1]},
  nodes: {mode: ` + string(nodes) + `, selector: {matchLabels: {` + judgedLabel + `: "true"}}, rackLabel: ` + cluster.RackLabel + `, badFor: 2s, clearAfter: 3s},
  workloads: {namespaceSelector: {matchLabels: {team: payments}}, ` + enforce + `}}}`)
}

// outcome is what a command printed, and how it ended.
type outcome struct {
	stdout string
	err    error
}

// beforeInstall is what each command gave on the cluster as it was at first, without the CRDs.
var beforeInstall = map[string]outcome{}

func tryBeforeInstall(ctx context.Context, s *stage.Stage) error {
	for _, args := range [][]string{{"diagnose", "-A"}, {"graph", "-A"}, {"run"}, {"status"}, {"pause"}, {"resume"}, {"journal", "web"}, {"override", "web"}} {
		stdout, err := s.Suture(ctx, args...)
		beforeInstall[args[0]] = outcome{stdout, err}
	}
	return ctx.Err()
}

// installRollouts serves a kind with the name of Argo's. No controller runs, so a story plays that part.
func installRollouts(ctx context.Context, s *stage.Stage) error {
	err := s.Apply(ctx, []byte(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: rollouts.argoproj.io}
spec:
  group: argoproj.io
  scope: Namespaced
  names: {kind: Rollout, plural: rollouts}
  versions:
    - {name: v1alpha1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}`))
	_, waitErr := s.Run(ctx, s.Kubectl(), "", "wait", "crd/rollouts.argoproj.io", "--for=condition=Established", "--timeout=1m")
	return errors.Join(err, waitErr)
}
