package programs

import (
	"context"
	"crypto/sha256"
	_ "embed" // for the pinned module
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/version"
)

// sourceKubernetes is the release that pinned.mod requires.
const sourceKubernetes = "v1.37.2"

// Kubernetes builds only in a module that replaces each of its staging modules. That module's
// files have other names here, as a nested module could not be embedded.
var (
	//go:embed pinned.mod
	pinnedMod []byte
	//go:embed pinned.sum
	pinnedSum []byte
)

func goModules() origin {
	digest := sha256.Sum256(pinnedSum)
	return origin{key: fmt.Sprintf("source-%s-%x", sourceKubernetes, digest[:4]), deliver: buildFromSource}
}

func buildFromSource(ctx context.Context, scratch string, names []Name, progress io.Writer) (Dir, error) {
	if _, err := exec.LookPath("go"); err != nil {
		return "", fmt.Errorf("install Go or a conda client such as micromamba: %w", err)
	}
	if err := errors.Join(
		os.WriteFile(filepath.Join(scratch, "go.mod"), pinnedMod, 0o644),
		os.WriteFile(filepath.Join(scratch, "go.sum"), pinnedSum, 0o644),
	); err != nil {
		return "", err
	}
	say(progress, "Building Kubernetes %s from source. This happens once, and takes about 15 CPU-minutes.", sourceKubernetes)
	for i, name := range names {
		report := func(elapsed time.Duration) {
			say(progress, "  [%d/%d] %s (%s)", i+1, len(names), name, elapsed.Round(time.Second))
		}
		if err := withReports(report, func() error { return build(ctx, Dir(scratch), name) }); err != nil {
			return "", err
		}
	}
	return Dir(scratch), nil
}

func build(ctx context.Context, module Dir, name Name) error {
	cmd := exec.CommandContext(ctx, "go", "build", "-mod=readonly", "-buildvcs=false",
		"-ldflags", linkerFlags(), "-o", module.Path(name), mainPackage(name))
	cmd.Dir = string(module)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOWORK=off", "GOOS=", "GOARCH=", "GOTMPDIR="+cmd.Dir)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("building %s: %w\n%s", name, err, out)
	}
	return nil
}

func mainPackage(name Name) string {
	if name == Etcd {
		return "go.etcd.io/etcd/server/v3"
	}
	return "k8s.io/kubernetes/cmd/" + string(name)
}

// linkerFlags sets the version, without which clients cannot parse what the API server reports.
func linkerFlags() string {
	release := version.MustParseSemantic(sourceKubernetes)
	flags := []string{"-s", "-w"}
	for _, pkg := range []string{"k8s.io/component-base/version", "k8s.io/client-go/pkg/version"} {
		flags = append(flags, fmt.Sprintf("-X %[1]s.gitVersion=%[2]s -X %[1]s.gitMajor=%[3]d -X %[1]s.gitMinor=%[4]d",
			pkg, sourceKubernetes, release.Major(), release.Minor()))
	}
	return strings.Join(flags, " ")
}

// withReports calls report at once, and now and then until work returns.
func withReports(report func(elapsed time.Duration), work func() error) error {
	began := time.Now()
	done := make(chan error)
	go func() { done <- work() }()
	for {
		report(time.Since(began))
		select {
		case err := <-done:
			return err
		case <-time.After(30 * time.Second):
		}
	}
}
