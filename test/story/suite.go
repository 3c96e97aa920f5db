// Package story lets a test on a lab cluster read as an incident: what breaks, what Suture says, and what it does.
package story

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/lab/cluster"
	"suture.dev/suture/internal/lab/stage"
)

// Suite is the one cluster, and the one leading replica, that a package's stories share. A story that
// disturbs either must not be parallel.
type Suite struct {
	*stage.Stage
	Replica *stage.Replica
	// Patience bounds each wait. It is there to end a broken test, so it is far more than any wait needs.
	Patience time.Duration
	// Options shape the cluster. Main sets its kind, and three nodes unless there is a number here.
	Options cluster.Options
	// Revoked is a namespace in which a story takes Suture's role away on purpose.
	Revoked string
	// WithSleep installs and runs Suture with scheduled sleep.
	WithSleep bool
}

// Main is the body of a TestMain. It calls each of before on the cluster, ahead of Suture's installation.
func (s *Suite) Main(m *testing.M, kind cluster.Kind, before ...func(context.Context, *stage.Stage) error) {
	if repeated() {
		return
	}
	exitOn(withProgram(func(ctx context.Context, program string) error {
		return s.onStage(ctx, program, kind, before, func(ctx context.Context) error {
			if err := s.StartLeader(ctx); err != nil {
				return err
			}
			m.Run()
			return s.Replica.Err()
		})
	}))
}

// MainBare is the body of a TestMain whose stories install Suture themselves. The program is linked with some more flags.
func (s *Suite) MainBare(m *testing.M, kind cluster.Kind, linkerFlags string, prepare func(ctx context.Context, program string) error) {
	if repeated() {
		return
	}
	exitOn(withProgram(func(ctx context.Context, program string) (err error) {
		if err := s.open(ctx, program, kind); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, s.Close()) }()
		if err = prepare(ctx, program); err == nil {
			m.Run()
		}
		return err
	}, "-ldflags="+linkerFlags))
}

func exitOn(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// onStage calls play on a cluster where Suture is installed, with a context that bounds the start of its replicas.
func (s *Suite) onStage(
	ctx context.Context, program string, kind cluster.Kind, before []func(context.Context, *stage.Stage) error, play func(context.Context) error,
) (err error) {
	// Stories mostly wait, so many can share a core. With twice as many, two cores stall for seconds as they all begin.
	if err := flag.Set("test.parallel", "32"); err != nil {
		return err
	}
	if err := s.open(ctx, program, kind); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()

	ctx, cancel := context.WithTimeout(ctx, s.Patience)
	defer cancel()
	for _, step := range before {
		if err := step(ctx, s.Stage); err != nil {
			return err
		}
	}
	if err := s.Install(ctx); err != nil {
		return err
	}
	return errors.Join(play(ctx), s.checkPermissionsSufficed())
}

func (s *Suite) open(ctx context.Context, program string, kind cluster.Kind) (err error) {
	s.Options.Nodes, s.Options.Kind, s.Options.Progress = cmp.Or(s.Options.Nodes, 3), kind, os.Stderr
	if s.Stage, err = stage.Open(ctx, program, s.Options); err == nil {
		s.Sleep = s.WithSleep
	}
	return err
}

// StartLeader starts the suite's replica, and waits until it leads.
func (s *Suite) StartLeader(ctx context.Context, args ...string) (err error) {
	if s.Replica, err = s.Start(ctx, args...); err != nil {
		return err
	}
	return s.Replica.AwaitLeading(ctx, true)
}

// checkPermissionsSufficed fails the suite if RBAC ever refused a replica.
func (s *Suite) checkPermissionsSufficed() error {
	for _, line := range deniedByRBAC.FindAllString(s.Logs(), -1) {
		if strings.Contains(line, ":"+v1alpha1.RunbookAccount+`\" cannot`) { // what that may do is for its namespace to say
			continue
		}
		if s.Revoked == "" || !strings.Contains(line, `in the namespace \"`+s.Revoked+`\"`) {
			return fmt.Errorf("suture's account lacks a permission: %s", line)
		}
	}
	return nil
}

var deniedByRBAC = regexp.MustCompile(`.*is forbidden: User .* cannot .*`)
