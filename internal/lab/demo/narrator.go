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
	// told is the last reason that was told of each Deployment.
	told map[string]string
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
	_, err := s.AwaitRecord(ctx, namespace, "deployment-"+deployment, func(h *v1alpha1.WorkloadHealth) bool {
		status := h.Status
		if status.Reason != "" && status.Reason != s.told[deployment] {
			s.told[deployment] = status.Reason
			s.sayf("Suture: %s is %s. %s", deployment, status.Phase, status.Message)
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
