//go:build e2e

package lab_test

import (
	"context"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"suture.dev/suture/internal/lab/app"
	"suture.dev/suture/internal/lab/cluster"
	"suture.dev/suture/internal/lab/programs"
)

func TestSimulatedNodesAgreeWithRealOnes(t *testing.T) {
	// Simulated nodes follow conda-forge's kubelet. Later ones report a back-off later, or never.
	t.Setenv(programs.OriginVariable, "conda")
	traces := map[cluster.Kind]map[string][]string{}
	for _, kind := range []cluster.Kind{cluster.Simulated, cluster.Real} {
		t.Run(kind.String(), func(t *testing.T) {
			traces[kind] = playAll(t, startWith(t, cluster.Options{Nodes: 2, Kind: kind, LateRestarts: true}))
		})
	}
	for name := range scenarios {
		if simulated, actual := traces[cluster.Simulated][name], traces[cluster.Real][name]; !slices.Equal(simulated, actual) {
			t.Errorf("%s\nsimulated:\n  %s\nreal:\n  %s", name, strings.Join(simulated, "\n  "), strings.Join(actual, "\n  "))
		}
	}
}

// playAll runs the scenarios side by side. They mostly wait, so -parallel should not limit them.
func playAll(t *testing.T, c *cluster.Cluster) map[string][]string {
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	var (
		running sync.WaitGroup
		mutex   sync.Mutex
		traces  = map[string][]string{}
	)
	for name, scenario := range scenarios {
		running.Go(func() {
			t.Run(name, func(t *testing.T) {
				d := app.Deployment(c, "parity", name, 1)
				p := &play{tracer{Workload: d.Workload, ctx: ctx, client: c.Client(), t: t}, c, d, &d.Object.Spec.Template.Spec}
				scenario(p)
				mutex.Lock()
				defer mutex.Unlock()
				traces[name] = p.states
			})
		})
	}
	running.Wait()
	return traces
}

func start(t *testing.T, kind cluster.Kind) *cluster.Cluster {
	t.Helper()
	return startWith(t, cluster.Options{Nodes: 2, Kind: kind})
}

func startWith(t *testing.T, options cluster.Options) *cluster.Cluster {
	t.Helper()
	options.Progress = t.Output()
	c, err := cluster.Start(t.Context(), options)
	must(t, err)
	t.Cleanup(func() { must(t, c.Stop()) })
	return c
}
