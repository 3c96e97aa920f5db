package policy

import (
	"path"
	"slices"
	"strings"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

// SystemNamespace is true of the namespaces that belong to Kubernetes, its distribution, or Suture.
func SystemNamespace(name string) bool {
	return name == v1alpha1.SystemNamespace || strings.HasPrefix(name, "kube-") || strings.HasPrefix(name, "openshift-")
}

var (
	scratchPaths = []string{"/tmp", "/run", "/etc", "/dev/shm", "/var/tmp", "/var/run", "/var/cache", "/var/log"}
	meshSidecars = []string{"istio-proxy", "linkerd-proxy", "consul-dataplane", "envoy-sidecar", "kuma-sidecar"}
)

// MeshSidecar is true of the name of a container that a service mesh adds to a pod.
func MeshSidecar(container string) bool { return slices.Contains(meshSidecars, container) }

// Scratch is true of a mount whose contents may be lost with its pod.
func Scratch(m model.Mount) bool {
	dir := path.Join("/", m.Path) + "/"
	under := func(scratch string) bool { return strings.HasPrefix(dir, scratch+"/") }
	return MeshSidecar(m.Container) || slices.ContainsFunc(scratchPaths, under)
}
