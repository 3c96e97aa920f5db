package stage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"suture.dev/suture/internal/lab/process"
)

const (
	// raceOptions make a program that was built with the race detector die of a race, and not dawdle as it exits.
	raceOptions = "GORACE=halt_on_error=1 atexit_sleep_ms=0"
	// answerWithin ends a call to a replica that is frozen.
	answerWithin = 30 * time.Second
)

// Replica is one `suture run`. Its name and addresses are those that it logged as it started.
type Replica struct {
	Name, RingAddress, AdmissionAddress string

	process *process.Process
	log     string
	// site is the URL under which it serves metrics and probes.
	site   string
	client *http.Client
}

// Start starts a replica as Suture's service account, and returns once it is watching. It runs in the control
// plane's network, because it dials the nodes' addresses.
func (s *Stage) Start(ctx context.Context, args ...string) (*Replica, error) {
	return s.StartAs(ctx, nil, args...)
}

// StartAs is Start with the user and group of the process, where those are not the lab's own.
func (s *Stage) StartAs(ctx context.Context, who *syscall.Credential, args ...string) (*Replica, error) {
	return s.start(ctx, who, nil, args)
}

// StartWith is Start with more variables, each as NAME=value, in the replica's environment.
func (s *Stage) StartWith(ctx context.Context, env []string, args ...string) (*Replica, error) {
	return s.start(ctx, nil, env, args)
}

func (s *Stage) start(ctx context.Context, who *syscall.Credential, env, args []string) (*Replica, error) {
	r, err := s.spawn(ctx, who, env, args)
	if err != nil {
		return nil, err
	}
	return r, r.await(ctx, "start", func(context.Context) bool {
		lines := r.Logged("watching")
		if len(lines) == 0 {
			return false
		}
		r.Name, r.RingAddress, r.AdmissionAddress = lines[0].Field("replica"), lines[0].Field("ring"), lines[0].Field("admission")
		r.site = strings.TrimSuffix(lines[0].Field("metrics"), "/metrics")
		return true
	})
}

func (s *Stage) spawn(ctx context.Context, who *syscall.Credential, env, args []string) (_ *Replica, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := &Replica{log: filepath.Join(s.Dir(), "log", fmt.Sprintf("suture-%d.log", len(s.replicas)+1))}
	r.client = &http.Client{Transport: &http.Transport{DialContext: s.Dial, DisableKeepAlives: true}, Timeout: answerWithin}
	if s.Sleep {
		args = append([]string{"--sleep"}, args...)
	}
	r.process, err = process.Start(ctx, process.Spec{
		Name: "suture", Path: s.program, Args: append([]string{"run"}, args...), Log: r.log,
		// What a killed replica leaves in its TMPDIR goes with the cluster.
		Env:        append([]string{"KUBECONFIG=" + s.OwnKubeconfig, "TMPDIR=" + s.Dir(), raceOptions}, env...),
		Attributes: syscall.SysProcAttr{Credential: who}, Within: s.Within,
	})
	if err != nil {
		return nil, err
	}
	s.replicas = append(s.replicas, r)
	return r, nil
}

// Replicas gives every replica that has been started, dead or alive.
func (s *Stage) Replicas() []*Replica {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.replicas)
}

// Leads is true if the replica's own gauge says that it may act.
func (r *Replica) Leads(ctx context.Context) (bool, error) {
	metrics, err := r.Metrics(ctx)
	return strings.Contains(metrics, "\nsuture_ring_leader 1\n"), err
}

// AwaitLeading waits until that gauge says so, or says that it may not.
func (r *Replica) AwaitLeading(ctx context.Context, leading bool) error {
	return r.await(ctx, fmt.Sprintf("report leading=%t", leading), func(ctx context.Context) bool {
		leads, err := r.Leads(ctx)
		return err == nil && leads == leading
	})
}

// AwaitReady waits until the replica answers its readiness probe with a yes, or with a no.
func (r *Replica) AwaitReady(ctx context.Context, ready bool) error {
	return r.await(ctx, fmt.Sprintf("report ready=%t", ready), func(ctx context.Context) bool {
		code, _, err := r.Get(ctx, "/readyz")
		return err == nil && (code == http.StatusOK) == ready
	})
}

func (r *Replica) await(ctx context.Context, what string, met func(context.Context) bool) error {
	err := wait.PollUntilContextCancel(ctx, pollInterval, true, func(ctx context.Context) (bool, error) {
		return met(ctx), r.Err()
	})
	if err != nil {
		return fmt.Errorf("waiting for suture to %s: %w", what, err)
	}
	return nil
}

// Metrics scrapes the replica.
func (r *Replica) Metrics(ctx context.Context) (string, error) {
	_, text, err := r.Get(ctx, "/metrics")
	return text, err
}

// Get asks for a path at the replica's metrics address.
func (r *Replica) Get(ctx context.Context, path string) (code int, body string, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, r.site+path, http.NoBody)
	if err != nil {
		return 0, "", err
	}
	response, err := r.client.Do(request)
	if err != nil {
		return 0, "", err
	}
	defer response.Body.Close() //nolint:errcheck // it has been read
	text, err := io.ReadAll(response.Body)
	return response.StatusCode, string(text), err
}

// Log gives what the replica has logged so far.
func (r *Replica) Log() string {
	text, _ := os.ReadFile(r.log) // Start made the file
	return string(text)
}

// PID gives the ID of the replica's process.
func (r *Replica) PID() int { return r.process.PID() }

// Err is nil while the replica runs.
func (r *Replica) Err() error { return r.process.Err() }

// Kill is kill -9.
func (r *Replica) Kill() { r.process.Stop() }

// Freeze stalls the replica: its connections stay open, and its clocks run on.
func (r *Replica) Freeze() error { return r.process.Signal(syscall.SIGSTOP) }

// Thaw undoes Freeze.
func (r *Replica) Thaw() error { return r.process.Signal(syscall.SIGCONT) }

// Terminate sends SIGTERM, and waits for the replica to exit with code 0.
func (r *Replica) Terminate(ctx context.Context) error {
	if err := r.process.Signal(syscall.SIGTERM); err != nil {
		return err
	}
	err := wait.PollUntilContextCancel(ctx, pollInterval, true, func(context.Context) (bool, error) { return r.Err() != nil, nil })
	if _, unclean := errors.AsType[*exec.ExitError](r.Err()); unclean {
		return r.Err()
	}
	return err
}

// Logs gives what every replica has logged, dead or alive.
func (s *Stage) Logs() string {
	var all strings.Builder
	for _, r := range s.Replicas() {
		all.WriteString(r.Log())
	}
	return all.String()
}
