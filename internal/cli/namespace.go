package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/internal/kube"
)

// namespace is the one that the flags name, or else the context's.
func (a *app) namespace() (string, error) {
	namespace, _, err := a.flags.loader().Namespace()
	if err != nil {
		return "", fmt.Errorf("read the kubeconfig: %w", err)
	}
	return namespace, checkNamespaces(namespace)
}

// sayWhatWasAssumed keeps a person from taking one quiet namespace for a healthy cluster.
func (a *app) sayWhatWasAssumed(cmd *cobra.Command, _ []string) {
	if a.assumed != "" && a.output == "text" && cmd.Flags().Lookup(allNamespacesFlag) != nil {
		cmd.PrintErrf("\nThat is of namespace %s alone. For all of them, add -A.\n", a.assumed)
	}
}

func checkNamespaces(namespaces ...string) error {
	for _, name := range namespaces {
		if len(validation.IsDNS1123Label(name)) > 0 {
			return fmt.Errorf("%q cannot be the name of a namespace", name)
		}
	}
	return nil
}

// checkExist passes a namespace that it may not read.
func checkExist(ctx context.Context, cluster *kube.Cluster, namespaces ...string) error {
	for _, name := range namespaces {
		if apierrors.IsNotFound(cluster.Get(ctx, client.ObjectKey{Name: name}, &corev1.Namespace{})) {
			return fmt.Errorf("there is no namespace %q; check --namespace", name)
		}
	}
	return nil
}
