// Package programs finds the Kubernetes programs that a lab cluster runs. They come from
// conda-forge where a conda client exists, and are otherwise built from pinned Go modules.
// Either way they are fetched once and kept in the user's cache directory.
package programs

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// Name is a program's file name.
type Name string

// The programs that the lab can fetch.
const (
	Etcd              Name = "etcd"
	APIServer         Name = "kube-apiserver"
	ControllerManager Name = "kube-controller-manager"
	Scheduler         Name = "kube-scheduler"
	Kubectl           Name = "kubectl"
	Kubelet           Name = "kubelet"
)

// OriginVariable names the environment variable that forces an origin: "conda" or "source".
const OriginVariable = "SUTURE_LAB_PROGRAMS"

// ControlPlane lists the programs that every cluster needs.
func ControlPlane() []Name {
	return []Name{Etcd, APIServer, ControllerManager, Scheduler, Kubectl}
}

// Dir is a directory of programs from one Kubernetes release.
type Dir string

// Path returns where the named program is.
func (d Dir) Path(name Name) string { return filepath.Join(string(d), string(name)) }

// Fetch returns a directory that holds the named programs, and fetches those that it lacks.
// It is safe to interrupt, and to call from several processes at once.
func Fetch(ctx context.Context, progress io.Writer, names ...Name) (Dir, error) {
	c, err := userCache(progress)
	if err != nil {
		return "", err
	}
	switch forced := os.Getenv(OriginVariable); forced {
	case "":
		return c.fetchFromAny(ctx, names)
	case "conda":
		return c.fetch(ctx, condaForge(), names)
	case "source":
		return c.fetch(ctx, goModules(), names)
	default:
		return "", fmt.Errorf("%s is %q: set it to conda or source, or unset it", OriginVariable, forced)
	}
}

func (c cache) fetchFromAny(ctx context.Context, names []Name) (Dir, error) {
	for _, from := range []origin{condaForge(), goModules()} {
		if dir := c.dir(from); len(dir.missing(names)) == 0 {
			return dir, nil
		}
	}
	if _, err := condaClient(); err != nil {
		return c.fetch(ctx, goModules(), names)
	}
	dir, err := c.fetch(ctx, condaForge(), names)
	if err != nil {
		return "", fmt.Errorf("%w\nto build the programs instead, set %s=source", err, OriginVariable)
	}
	return dir, nil
}
