package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/ui"
)

func (a *app) ui() *cobra.Command {
	var address string
	cmd := &cobra.Command{
		Use:   "ui",
		Short: "Serve a live map of racks, nodes, workloads and incidents, for a browser on this machine",
		Long: `Serve a read-only page on loopback, and print its URL. It shows racks, nodes and workloads
by cause, each incident's timeline, and why each repair is held. It shows every namespace
if you may list them all, and otherwise your kubeconfig's. Nothing is changed, and nothing
need be installed. It runs until it is interrupted.`,
		Example: "  suture ui\n  suture ui -n shop --address 127.0.0.1:8080",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			listener, err := ui.Listen(cmd.Context(), address)
			if err != nil {
				return err
			}
			defer listener.Close() //nolint:errcheck // serving closes it too
			board, err := a.board(cmd.Context())
			if err != nil {
				return err
			}
			if _, err := fmt.Fprintf(cmd.OutOrStdout(), "http://%s/\n", listener.Addr()); err != nil {
				return err
			}
			cmd.PrintErrln("Open that in a browser. The page changes nothing. Ctrl-C ends it.")
			return ui.Serve(cmd.Context(), listener, board)
		},
	}
	cmd.Flags().StringVar(&address, "address", "127.0.0.1:0", "Loopback address to serve at; port 0 is any that is free")
	a.addAllNamespaces(cmd, "Show every namespace, or fail")
	return cmd
}

// board follows every namespace unless told otherwise, since a node is judged by all of its pods.
func (a *app) board(ctx context.Context) (*ui.Board, error) {
	config, err := a.flags.config()
	if err != nil {
		return nil, err
	}
	loader := a.flags.loader()
	raw, rawErr := loader.RawConfig()
	namespace, named, err := loader.Namespace()
	if err = cmp.Or(rawErr, err); err != nil {
		return nil, fmt.Errorf("read the kubeconfig: %w", err)
	}
	config.Timeout = 0 // which would cut each watch short
	cluster, err := kube.Connect(config)
	if err != nil {
		return nil, err
	}
	if err := checkWatchable(ctx, cluster, namespace); err != nil {
		return nil, err
	}
	name := cmp.Or(a.flags.CurrentContext, raw.CurrentContext)
	if a.allNamespaces || !named {
		if board, err := ui.Follow(ctx, cluster, name, nil); a.allNamespaces || !apierrors.IsForbidden(err) {
			return board, err
		}
	}
	if err := checkExist(ctx, cluster, namespace); err != nil {
		return nil, err
	}
	return ui.Follow(ctx, cluster, name, []string{namespace})
}

func checkWatchable(ctx context.Context, cluster *kube.Cluster, namespace string) error {
	if err := checkNamespaces(namespace); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	stalled, err := cluster.Stalled(ctx, namespace)
	if stalled {
		return errors.New("etcd does not answer the API server, so the cluster cannot be watched; what its cache holds is shown by: suture diagnose -A")
	}
	return err
}
