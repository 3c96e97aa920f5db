package demo

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

type narrator struct {
	out   io.Writer
	began time.Time
	// told is the last reason that was told of each subject.
	told map[model.Subject]string
}

// printf drops its error: a line that cannot be shown is no reason to give up.
func (n narrator) printf(format string, args ...any) { _, _ = fmt.Fprintf(n.out, format, args...) }

func (n narrator) title(text string) { n.printf("\n== %s\n", text) }

func (n narrator) sayf(format string, args ...any) {
	seconds := int(time.Since(n.began).Seconds())
	n.printf("%d:%02d  %s\n", seconds/60, seconds%60, fmt.Sprintf(format, args...))
}

// follow tells each turn in a Deployment's record, until it gives a reason.
func (s *show) follow(ctx context.Context, deployment string, until model.Reason) error {
	return s.followSubject(ctx, model.Subject{Kind: model.KindDeployment, Namespace: namespace, Name: deployment}, until)
}

func (s *show) followSubject(ctx context.Context, subject model.Subject, until model.Reason) error {
	_, err := s.AwaitStatus(ctx, subject, func(status v1alpha1.HealthStatus) bool {
		if status.Reason != "" && status.Reason != s.told[subject] {
			if s.told[subject] == "" && subject.Kind.Infrastructure() {
				s.sayf("Suture looks at %s. %s", subject.Name, status.Summary)
			}
			s.told[subject] = status.Reason
			s.sayf("Suture: %s is %s. %s", subject.Name, status.Phase, status.Message)
		}
		return status.Reason == string(until)
	})
	return err
}

// command shows a command of the CLI, and what it prints.
func (s *show) command(ctx context.Context, args ...string) error {
	out, err := s.Suture(ctx, args...)
	s.printf("\n    $ suture %s\n", strings.Join(args, " "))
	for line := range strings.Lines(out) {
		s.printf("    %s", line)
	}
	return err
}
