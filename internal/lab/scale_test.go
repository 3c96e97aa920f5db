//go:build e2e

package lab_test

import (
	"fmt"
	"syscall"
	"testing"
	"time"

	"suture.dev/suture/internal/lab/app"
	"suture.dev/suture/internal/lab/cluster"
)

func TestManySimulatedNodes(t *testing.T) {
	const nodes, podsEach, rest = 54, 16, 20 * time.Second
	began := time.Now()
	c := startWith(t, cluster.Options{Nodes: nodes, RackSize: 6})
	t.Logf("measured: %d nodes Ready after %s", nodes, time.Since(began))

	began = time.Now()
	var workloads []*app.Workload
	for i := range podsEach {
		d := app.Deployment(c, "shop", fmt.Sprint("web-", i), nodes)
		must(t, d.Create(t.Context()))
		workloads = append(workloads, d.Workload)
	}
	for _, w := range workloads {
		_, err := w.AwaitReady(t.Context(), nodes)
		must(t, err)
	}
	t.Logf("measured: %d pods Ready after %s more", nodes*podsEach, time.Since(began))

	before := cpuTime(t)
	time.Sleep(rest)
	t.Logf("measured: at rest the nodes take %.1f%% of a core", 100*(cpuTime(t)-before).Seconds()/rest.Seconds())
}

func cpuTime(t *testing.T) time.Duration {
	var usage syscall.Rusage
	must(t, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
