// Package story lets a test on a lab cluster read as an incident: what breaks, what Suture says, and what it does.
package story

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"

	"suture.dev/suture/internal/lab/process"
)

// withProgram builds suture in a directory that goes when use has returned.
func withProgram(use func(ctx context.Context, program string) error, flags ...string) (err error) {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "suture-test-")
	if err != nil {
		return err
	}
	janitor, err := process.StartJanitor(ctx, process.Files, dir)
	if err != nil {
		return errors.Join(err, os.Remove(dir))
	}
	defer func() { err = errors.Join(err, janitor.Sweep()) }()
	program := filepath.Join(dir, "suture")
	if err := Build(ctx, program, flags...); err != nil {
		return err
	}
	return use(ctx, program)
}

// Build builds suture, with the race detector if the test has it.
func Build(ctx context.Context, program string, flags ...string) error {
	args := append([]string{"build", "-o", program}, flags...)
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		args = append(args, "-race")
	}
	if out, err := exec.CommandContext(ctx, "go", append(args, "suture.dev/suture/cmd/suture")...).CombinedOutput(); err != nil {
		return fmt.Errorf("building suture: %w\n%s", err, out)
	}
	return nil
}
