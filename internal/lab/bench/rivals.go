package bench

import (
	"context"
	_ "embed" // for the rivals' files
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"suture.dev/suture/internal/lab/audit"
	"suture.dev/suture/internal/lab/bench/results"
	"suture.dev/suture/internal/lab/process"
	"suture.dev/suture/internal/lab/stage"
)

var (
	//go:embed descheduler.yaml
	deschedulerPolicy string
	//go:embed script.sh
	script string
)

// rivalsHome is the namespace of the rivals' service accounts, each of which has its contender's name.
const rivalsHome = "rivals"

const rivalAccount = `
{apiVersion: v1, kind: ServiceAccount, metadata: {namespace: %[1]s, name: %[2]s}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: rival-%[2]s},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin},
  subjects: [{kind: ServiceAccount, namespace: %[1]s, name: %[2]s}]}`

// userOf gives a contender's name in the audit log. Plain Kubernetes has no account, and so removes nothing by this count.
func userOf(who results.Contender) string {
	if who == results.Suture {
		return stage.User
	}
	return audit.ServiceAccount(rivalsHome, string(who))
}

// startDescheduler runs it on the pods of some namespaces.
func startDescheduler(ctx context.Context, s *stage.Stage, program string, namespaces ...string) (*process.Process, error) {
	kubeconfig, err := enrol(ctx, s, results.Descheduler)
	if err != nil {
		return nil, err
	}
	policy := filepath.Join(s.Dir(), "descheduler.yaml")
	if err := os.WriteFile(policy, []byte(strings.ReplaceAll(deschedulerPolicy, "NAMESPACES", strings.Join(namespaces, ", "))), 0o600); err != nil {
		return nil, err
	}
	return process.Start(ctx, process.Spec{
		Name: "the descheduler", Path: program, Log: filepath.Join(s.Dir(), "log", "descheduler.log"), Within: s.Within,
		Args: []string{"--kubeconfig=" + kubeconfig, "--policy-config-file=" + policy, "--descheduling-interval=10s", "--bind-address=127.0.0.1"},
	})
}

// startScript runs it on the pods of a namespace.
func startScript(ctx context.Context, s *stage.Stage, namespace string) (*process.Process, error) {
	kubeconfig, err := enrol(ctx, s, results.Script)
	if err != nil {
		return nil, err
	}
	return process.Start(ctx, process.Spec{
		Name: "the script", Path: "sh", Args: []string{"-c", script}, Log: filepath.Join(s.Dir(), "log", "script.log"), Within: s.Within,
		Env: []string{"KUBECONFIG=" + kubeconfig, "HOME=" + s.Dir(), "NAMESPACE=" + namespace, "PATH=" + filepath.Dir(s.Kubectl()) + ":" + os.Getenv("PATH")},
	})
}

// enrol gives a rival an account that may do anything, and returns its kubeconfig.
func enrol(ctx context.Context, s *stage.Stage, who results.Contender) (string, error) {
	if err := s.EnsureNamespace(ctx, rivalsHome); err != nil {
		return "", err
	}
	if err := s.Apply(ctx, fmt.Appendf(nil, rivalAccount, rivalsHome, who)); err != nil {
		return "", err
	}
	return s.ServiceAccountKubeconfig(ctx, rivalsHome, string(who))
}
