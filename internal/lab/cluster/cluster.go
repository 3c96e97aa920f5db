// Package cluster runs a throwaway Kubernetes cluster: a real control plane, with simulated or
// real nodes. Callers reach both kinds alike, through a loopback address.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/internal/lab/audit"
	"suture.dev/suture/internal/lab/pki"
	"suture.dev/suture/internal/lab/process"
	"suture.dev/suture/internal/lab/programs"
	"suture.dev/suture/internal/lab/simnode"
)

// Kind says what a cluster's nodes are.
type Kind int

const (
	// Simulated nodes are stand-ins inside this process. They need no privileges.
	Simulated Kind = iota
	// Real nodes run kubelets and containers. They need Linux and root.
	Real
)

// String returns "simulated" or "real".
func (k Kind) String() string {
	if k == Real {
		return "real"
	}
	return "simulated"
}

// Programs lists what a cluster of this kind runs.
func (k Kind) Programs() []programs.Name {
	if k == Real {
		return append(programs.ControlPlane(), programs.Kubelet)
	}
	return programs.ControlPlane()
}

// Options describe a cluster.
type Options struct {
	// Nodes is how many there are, named node-1 and so on. Zero gives a control plane alone.
	Nodes int
	Kind  Kind
	// RackSize is how many nodes share a rack. Zero means three.
	RackSize int
	// NodeExporterPort, if set, is where each simulated node serves as node-exporter would. It needs Linux.
	NodeExporterPort int
	// LateRestarts has simulated nodes restart a container up to 15 s after its back-off has ended, as real ones always do.
	LateRestarts bool
	// Progress, if set, is told of each step of the start.
	Progress io.Writer
}

// Cluster is a running cluster.
type Cluster struct {
	options   Options
	dir       string
	programs  programs.Dir
	authority *pki.Authority
	network   network
	hub       *hub // for real nodes only
	ports     ports

	// machines holds a machine for each node's name.
	machines sync.Map
	// simulated is what the simulated nodes have in common.
	simulated simnode.Config

	kubeconfig string
	config     *rest.Config
	client     client.Client

	audit     audit.Tail
	etcd      *process.Process
	apiServer *process.Process
	// controllers are the scheduler and the controller manager.
	controllers []*process.Process
	children    []*process.Process
	// undo holds what Stop does, last first.
	undo []func() error
	stop sync.Once
}

// Start starts a cluster, and returns when its nodes can take pods. The context bounds only the
// start: the cluster runs until Stop. A start that fails leaves nothing behind.
func Start(ctx context.Context, options Options) (*Cluster, error) {
	if options.Progress == nil {
		options.Progress = io.Discard
	}
	c := &Cluster{options: options}
	for _, step := range []func(context.Context) error{
		c.checkHost, c.fetchPrograms, c.makeDir, c.makeNetwork, c.startControlPlane, c.startNodes,
	} {
		if err := step(ctx); err != nil {
			return nil, errors.Join(fmt.Errorf("starting a %s cluster: %w", options.Kind, err), c.Stop())
		}
	}
	return c, nil
}

// Stop ends everything that Start began, and removes the cluster's files. Later calls do nothing.
func (c *Cluster) Stop() error {
	var errs []error
	c.stop.Do(func() {
		for _, undo := range slices.Backward(c.undo) {
			errs = append(errs, undo())
		}
	})
	return errors.Join(errs...)
}

// Dir returns the cluster's temporary directory. Its programs' logs are under log.
func (c *Cluster) Dir() string { return c.dir }

func (c *Cluster) checkHost(context.Context) error {
	switch {
	case c.options.Nodes < 0:
		return fmt.Errorf("cannot run %d nodes: ask for zero or more", c.options.Nodes)
	case c.options.RackSize < 0:
		return fmt.Errorf("cannot make racks of %d nodes: ask for one or more", c.options.RackSize)
	case c.options.NodeExporterPort != 0 && (c.options.Kind == Real || runtime.GOOS != "linux"):
		return errors.New("node-exporter's stand-in needs simulated nodes on Linux")
	case c.options.Kind == Real:
		return checkRealHost(c.options.Nodes)
	default:
		return nil
	}
}

func (c *Cluster) fetchPrograms(ctx context.Context) (err error) {
	c.programs, err = programs.Fetch(ctx, c.options.Progress, c.options.Kind.Programs()...)
	return err
}

func (c *Cluster) makeDir(ctx context.Context) (err error) {
	if c.dir, err = os.MkdirTemp("", "suture-lab-"); err != nil {
		return err
	}
	janitor, err := process.StartJanitor(ctx, process.Files, c.dir)
	if err != nil {
		return errors.Join(err, os.Remove(c.dir))
	}
	c.undo = append(c.undo, janitor.Sweep)
	if err := errors.Join(os.Mkdir(c.path("log"), 0o700), os.Mkdir(c.path("pki"), 0o700)); err != nil {
		return err
	}
	c.authority, err = pki.New(c.path("pki"))
	return err
}

func (c *Cluster) path(elements ...string) string {
	return filepath.Join(c.dir, filepath.Join(elements...))
}

func (c *Cluster) logPath(name string) string { return c.path("log", name+".log") }

// onStop has Stop call a function that cannot fail.
func (c *Cluster) onStop(stop func()) {
	c.undo = append(c.undo, func() error { stop(); return nil })
}

// adopt has Stop end a child, and has waits fail as soon as it dies.
func (c *Cluster) adopt(child *process.Process) {
	c.children = append(c.children, child)
	c.onStop(child.Stop)
}

// say reports progress. A line that cannot be shown is no reason to give up.
func (c *Cluster) say(format string, args ...any) {
	_, _ = fmt.Fprintf(c.options.Progress, format+"\n", args...)
}
