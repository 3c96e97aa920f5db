package programs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
)

const (
	condaKubernetes = "1.34.3"
	condaEtcd       = "3.4.16"
)

func condaForge() origin {
	return origin{key: "conda-" + condaKubernetes + "-etcd-" + condaEtcd, deliver: installFromConda}
}

func condaClient() (string, error) {
	for _, name := range []string{"micromamba", "mamba", "conda"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("found no conda client on PATH: install micromamba, mamba or conda")
}

func installFromConda(ctx context.Context, scratch string, names []Name, progress io.Writer) (Dir, error) {
	client, err := condaClient()
	if err != nil {
		return "", err
	}
	say(progress, "Fetching Kubernetes %s from conda-forge", condaKubernetes)
	prefix := filepath.Join(scratch, "env")
	args := []string{"create", "--quiet", "--yes", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"}
	for _, name := range names {
		if pkg := condaPackage(name); !slices.Contains(args, pkg) {
			args = append(args, pkg)
		}
	}
	if out, err := exec.CommandContext(ctx, client, args...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("running %s: %w\n%s", client, err, out)
	}
	return Dir(filepath.Join(prefix, "bin")), nil
}

func condaPackage(name Name) string {
	switch name {
	case Etcd:
		return "etcd=" + condaEtcd
	case Kubectl:
		return "kubernetes-client=" + condaKubernetes
	case Kubelet:
		return "kubernetes-node=" + condaKubernetes
	default:
		return "kubernetes-server=" + condaKubernetes
	}
}
