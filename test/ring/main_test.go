//go:build e2e && linux

// Package ring_test tells stories of five replicas, each a real process, on a real control plane with simulated nodes.
// It looks only from outside: at the CLI, the logs, the probes and the API server's audit log.
package ring_test

import (
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"suture.dev/suture/internal/core/report"
	"suture.dev/suture/internal/lab/cluster"
	"suture.dev/suture/internal/lab/ring"
	"suture.dev/suture/internal/lab/stage"
	"suture.dev/suture/test/story"
)

const (
	// Suture judges only the nodes of the second rack, and the pods of most stories keep to the first.
	rackSize   = 5
	judgedRack = "rack-2"
	quick      = "unreadyFor: 2s, steadyAfter: 2s, retryAfter: 1s"
)

var suite = &story.RingSuite{Suite: story.Suite{Patience: 2 * time.Minute, Options: cluster.Options{Nodes: 2 * rackSize, RackSize: rackSize}}}

func TestMain(m *testing.M) {
	suite.Main(m, ring.Settings{Args: []string{"--interval", "1s"}, SmallDisks: true})
}

// play is a story with the ring at hand.
type play struct {
	*story.Story
	ring *ring.Ring
}

// alone starts a story that disturbs the ring, once that is whole.
func alone(t testing.TB) play {
	t.Helper()
	p := begin(t)
	p.Must(p.ring.Restore(p.Context()))
	return p
}

// restored is done once, after the last story that runs alone.
var restored sync.Once

// beside starts a story that runs beside others, and leaves the ring's members as they are.
func beside(t *testing.T) play {
	t.Helper()
	t.Parallel()
	p := begin(t)
	restored.Do(func() { p.Must(p.ring.Restore(p.Context())) })
	return p
}

func begin(t testing.TB) play {
	t.Helper()
	p := play{suite.Begin(t), suite.Ring}
	began := time.Now()
	t.Cleanup(func() {
		if err := p.ring.Err(); err != nil {
			t.Error(err)
			p.ring.Kill(p.ring.Members()...) // so that the next story has a ring
		}
		if t.Failed() {
			t.Log(p.logsSince(began))
		}
	})
	p.Given(`{apiVersion: suture.dev/v1alpha1, kind: ClusterHealingPolicy, metadata: {name: cluster}, spec: {
  budgets: {workloadPercent: 25, massStopPercent: 100, nodePercent: 100}, outages: {scope: Namespace},
  holds: {exemptServiceAccounts: [default/` + exemptAccount + `]},
  nodes: {mode: Enforce, selector: {matchLabels: {` + cluster.RackLabel + `: ` + judgedRack + `}}},
  workloads: {mode: Enforce, namespaceSelector: {}, thresholds: {` + quick + `}}}}`)
	return p
}

// logsSince merges what the replicas have logged.
func (p play) logsSince(began time.Time) string {
	var lines []string
	for _, replica := range p.Replicas() {
		for _, line := range replica.Lines() {
			if at := line.Time("time"); at.After(began) && line.Field("level") != "DEBUG" {
				lines = append(lines, at.Format(time.StampMicro)+" "+replica.RingAddress+" "+string(line))
			}
		}
	}
	slices.Sort(lines)
	return "the replicas logged:\n" + strings.Join(lines, "\n")
}

func (p play) leader() *ring.Member {
	p.T.Helper()
	return p.successorTo()
}

// successorTo waits until a member other than these leads.
func (p play) successorTo(members ...*ring.Member) *ring.Member {
	p.T.Helper()
	leader, err := p.ring.AwaitLeader(p.Context(), p.ring.Others(members...))
	p.Must(err)
	return leader
}

// whole waits until every member is a ready voter, and gives the ring's status.
func (p play) whole() report.Ring {
	p.T.Helper()
	status, err := p.ring.AwaitWhole(p.Context())
	p.Must(err)
	return status
}

// cut takes a cut as it is made, and sees that it does not outlast the story.
func (p play) cut(cut ring.Cut, err error) ring.Cut {
	p.T.Helper()
	p.Must(err)
	p.T.Cleanup(func() { p.Must(cut.Mend(p.Context())) })
	return cut
}

// clientOf gives a client for a kubeconfig.
func (p play) clientOf(kubeconfig string) kubernetes.Interface {
	p.T.Helper()
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	p.Must(err)
	config.QPS, config.WarningHandlerWithContext = -1, rest.NoWarnings{}
	clients, err := kubernetes.NewForConfig(config)
	p.Must(err)
	return clients
}

// timesLed gives the times at which any replica has begun to lead, since a time.
func timesLed(replicas []*stage.Replica, since time.Time) (times []time.Time) {
	for _, replica := range replicas {
		for _, line := range replica.Logged("leading") {
			if at := line.Time("time"); at.After(since) {
				times = append(times, at)
			}
		}
	}
	return times
}
