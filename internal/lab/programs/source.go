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

// module is a Go module whose only job is to pin the sources of some programs.
type module struct {
	// prefix begins the name of its cache directory.
	prefix string
	// title and cpuMinutes tell a person what they are waiting for.
	title       string
	cpuMinutes  int
	mod, sum    []byte
	linkerFlags string
	mainPackage func(Name) string
}

func goModules() origin {
	return module{
		prefix: "source-" + sourceKubernetes, title: "Kubernetes " + sourceKubernetes, cpuMinutes: 15,
		mod: pinnedMod, sum: pinnedSum, linkerFlags: linkerFlags(), mainPackage: mainPackage,
	}.origin()
}

func (m module) origin() origin {
	digest := sha256.Sum256(m.sum)
	return origin{key: fmt.Sprintf("%s-%x", m.prefix, digest[:4]), deliver: m.buildAll}
}

func (m module) buildAll(ctx context.Context, scratch string, names []Name, progress io.Writer) (Dir, error) {
	if _, err := exec.LookPath("go"); err != nil {
		return "", fmt.Errorf("install Go or, for Kubernetes itself, a conda client such as micromamba: %w", err)
	}
	if err := errors.Join(
		os.WriteFile(filepath.Join(scratch, "go.mod"), m.mod, 0o644),
		os.WriteFile(filepath.Join(scratch, "go.sum"), m.sum, 0o644),
	); err != nil {
		return "", err
	}
	say(progress, "Building %s from source. This happens once, and takes about %d CPU-minutes.", m.title, m.cpuMinutes)
	for i, name := range names {
		report := func(elapsed time.Duration) {
			say(progress, "  [%d/%d] %s (%s)", i+1, len(names), name, elapsed.Round(time.Second))
		}
		if err := withReports(report, func() error { return m.build(ctx, Dir(scratch), name) }); err != nil {
			return "", err
		}
	}
	return Dir(scratch), nil
}

func (m module) build(ctx context.Context, dir Dir, name Name) error {
	cmd := exec.CommandContext(ctx, "go", "build", "-mod=readonly", "-buildvcs=false",
		"-ldflags", m.linkerFlags, "-o", dir.Path(name), m.mainPackage(name))
	cmd.Dir = string(dir)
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
