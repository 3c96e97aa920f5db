// Package stage runs the real suture program on a lab cluster, as its real service account, and
// watches it from outside: through its CLI, its records and the API server's audit log.
package stage

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/deploy"
	"suture.dev/suture/internal/lab/audit"
	"suture.dev/suture/internal/lab/cluster"
)

const (
	account      = "suture"
	pollInterval = 250 * time.Millisecond
)

// User is Suture's name in the audit log.
var User = audit.ServiceAccount(v1alpha1.SystemNamespace, account)

// Stage is a cluster, and the program to run on it.
type Stage struct {
	*cluster.Cluster
	program string
	// OwnKubeconfig is the kubeconfig of Suture's service account, once it is installed.
	OwnKubeconfig string
	// Sleep has Install add SleepInfo's CRD and the permissions for it, and each replica start with --sleep.
	Sleep bool

	mu       sync.Mutex
	replicas []*Replica
}

// Open starts a cluster. Nothing of Suture's is in it yet.
func Open(ctx context.Context, program string, options cluster.Options) (*Stage, error) {
	c, err := cluster.Start(ctx, options)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(v1alpha1.AddToScheme(c.Client().Scheme()), kubegreen.AddToScheme(c.Client().Scheme())); err != nil {
		return nil, errors.Join(err, c.Stop())
	}
	return &Stage{Cluster: c, program: program}, nil
}

// Close ends every replica, and then the cluster.
func (s *Stage) Close() error {
	for _, r := range s.Replicas() {
		r.Kill()
	}
	return s.Stop()
}

// Install applies the CRDs, the account and the admission rules, as a user would.
func (s *Stage) Install(ctx context.Context) (err error) {
	args, patterns := []string{"install", "--crds-only"}, []string{"rbac/*.yaml", "webhooks/*.yaml"}
	if s.Sleep {
		args, patterns = append(args, "--sleep"), append(patterns, "rbac/optional/sleep.yaml")
	}
	if _, err := s.Suture(ctx, args...); err != nil {
		return err
	}
	for _, pattern := range patterns {
		if err := s.applyEmbedded(ctx, pattern); err != nil {
			return err
		}
	}
	s.OwnKubeconfig, err = s.ServiceAccountKubeconfig(ctx, v1alpha1.SystemNamespace, account)
	return err
}

func (s *Stage) applyEmbedded(ctx context.Context, pattern string) error {
	files, err := fs.Glob(deploy.Manifests, pattern)
	if err != nil {
		return err
	}
	for _, file := range files {
		manifests, err := deploy.Manifests.ReadFile(file)
		if err == nil {
			err = s.Apply(ctx, manifests)
		}
		if err != nil {
			return fmt.Errorf("installing %s: %w", file, err)
		}
	}
	return nil
}

// Failure is a command's exit with an error.
type Failure struct {
	Command string
	Stderr  string
	Cause   error
}

func (f *Failure) Error() string { return fmt.Sprintf("%s: %v: %s", f.Command, f.Cause, f.Stderr) }

// Suture runs the CLI as the cluster's administrator, and gives its standard output.
func (s *Stage) Suture(ctx context.Context, args ...string) (string, error) {
	return s.Run(ctx, s.program, "", args...)
}

// Run runs a program that honours KUBECONFIG, as the cluster's administrator. It shares the replicas' loopback.
func (s *Stage) Run(ctx context.Context, program, stdin string, args ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = []string{"KUBECONFIG=" + s.Kubeconfig(), "HOME=" + s.Dir(), raceOptions}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := s.Within(cmd.Run); err != nil {
		return stdout.String(), &Failure{Command: cmd.String(), Stderr: stderr.String(), Cause: err}
	}
	return stdout.String(), nil
}

// AwaitRecord waits until a record exists and meets a condition.
func (s *Stage) AwaitRecord(ctx context.Context, namespace, name string, met func(*v1alpha1.WorkloadHealth) bool) (*v1alpha1.WorkloadHealth, error) {
	var record *v1alpha1.WorkloadHealth
	seen := "nothing"
	err := wait.PollUntilContextCancel(ctx, pollInterval, true, func(ctx context.Context) (bool, error) {
		record = &v1alpha1.WorkloadHealth{}
		err := s.Client().Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, record)
		if err == nil {
			seen = fmt.Sprintf("%s (%s): %s", record.Status.Phase, record.Status.Reason, record.Status.Message)
		}
		return err == nil && met(record), nil
	})
	if err != nil {
		return nil, fmt.Errorf("waiting on record %s/%s: %w; last saw %s", namespace, name, err, seen)
	}
	return record, nil
}
