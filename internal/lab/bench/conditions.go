package bench

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"sync"
	"time"

	"github.com/prometheus/procfs"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"

	"suture.dev/suture/internal/core/report"
	"suture.dev/suture/internal/lab/bench/results"
	"suture.dev/suture/internal/lab/cluster"
	"suture.dev/suture/internal/lab/stage"
)

const sampleEvery = 5 * time.Second

// conditions are what a part runs under.
type conditions struct {
	// run is filled in as the part starts.
	run results.Run

	mu    sync.Mutex
	loads []float64
}

// underConditions runs a part, and meanwhile samples the machine's load.
func (b *bench) underConditions(ctx context.Context, part func(context.Context, *conditions) error) error {
	proc, err := procfs.NewDefaultFS()
	if err != nil {
		return fmt.Errorf("the benchmark needs Linux: %w", err)
	}
	var build report.Build
	output, err := exec.CommandContext(ctx, b.Program, "version", "--output=json").Output()
	if err == nil {
		err = json.Unmarshal(output, &build)
	}
	if err != nil {
		return fmt.Errorf("asking %s for its version: %w", b.Program, err)
	}
	c := &conditions{run: results.Run{
		Date: time.Now().UTC().Format(time.DateOnly), Suture: build.Version,
		Platform: build.Platform, Cores: runtime.NumCPU(), Note: b.Note,
	}}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go wait.Until(func() {
		if load, err := proc.LoadAvg(); err == nil {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.loads = append(c.loads, load.Load1)
		}
	}, sampleEvery, ctx.Done())
	return part(ctx, c)
}

// soFar describes the run up to now.
func (c *conditions) soFar() results.Run {
	c.mu.Lock()
	defer c.mu.Unlock()
	run := c.run
	run.Load = results.SpreadOf(c.loads)
	return run
}

// onStage starts a cluster, and calls f. Nothing of Suture's is in it yet.
func (b *bench) onStage(ctx context.Context, c *conditions, options cluster.Options, f func(*stage.Stage) error) (err error) {
	options.Progress = b.Progress
	s, err := stage.Open(ctx, b.Program, options)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	b.say("The cluster's kubeconfig is %s", s.Kubeconfig())
	server, err := discovery.NewDiscoveryClientForConfig(s.Config())
	if err != nil {
		return err
	}
	version, err := server.ServerVersion()
	if err != nil {
		return err
	}
	c.run.Kubernetes = version.GitVersion
	return f(s)
}
