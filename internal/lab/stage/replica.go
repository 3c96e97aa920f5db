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
	"regexp"
	"strings"
	"syscall"

	"k8s.io/apimachinery/pkg/util/wait"

	"suture.dev/suture/internal/lab/process"
)

// raceOptions make a program that was built with the race detector die of a race, and not dawdle as it exits.
const raceOptions = "GORACE=halt_on_error=1 atexit_sleep_ms=0"

// Replica is one `suture run`.
type Replica struct {
	process    *process.Process
	log        string
	metricsURL string
	client     *http.Client
}

var metricsURL = regexp.MustCompile(`metrics=(http://127\.0\.0\.1:\d+/metrics)`)

// Start starts a replica as Suture's service account, and returns once it is watching. It runs in the control
// plane's network, because it dials the nodes' addresses.
func (s *Stage) Start(ctx context.Context, args ...string) (*Replica, error) {
	r := &Replica{log: filepath.Join(s.Dir(), "log", fmt.Sprintf("suture-%d.log", len(s.replicas)+1))}
	r.client = &http.Client{Transport: &http.Transport{DialContext: s.Dial, DisableKeepAlives: true}}
	var err error
	r.process, err = process.Start(ctx, process.Spec{
		Name: "suture", Path: s.program, Args: append([]string{"run"}, args...), Log: r.log,
		Env: []string{"KUBECONFIG=" + s.OwnKubeconfig, raceOptions}, Within: s.Within,
	})
	if err != nil {
		return nil, err
	}
	s.replicas = append(s.replicas, r)
	return r, r.await(ctx, "start", func(context.Context) bool {
		if match := metricsURL.FindStringSubmatch(r.Log()); match != nil {
			r.metricsURL = match[1]
		}
		return r.metricsURL != ""
	})
}

// AwaitLeading waits until the replica's own gauge says that it may act, or that it may not.
func (r *Replica) AwaitLeading(ctx context.Context, leading bool) error {
	want := "\nsuture_ring_leader 0\n"
	if leading {
		want = "\nsuture_ring_leader 1\n"
	}
	return r.await(ctx, "report "+strings.TrimSpace(want), func(ctx context.Context) bool {
		metrics, _ := r.Metrics(ctx) // a scrape that fails is tried again
		return strings.Contains(metrics, want)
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
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, r.metricsURL, http.NoBody)
	if err != nil {
		return "", err
	}
	response, err := r.client.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close() //nolint:errcheck // it has been read
	text, err := io.ReadAll(response.Body)
	return string(text), err
}

// Log gives what the replica has logged so far.
func (r *Replica) Log() string {
	text, _ := os.ReadFile(r.log) // Start made the file
	return string(text)
}

// Err is nil while the replica runs.
func (r *Replica) Err() error { return r.process.Err() }

// Kill is kill -9.
func (r *Replica) Kill() { r.process.Stop() }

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
	for _, r := range s.replicas {
		all.WriteString(r.Log())
	}
	return all.String()
}
