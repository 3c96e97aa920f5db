package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/report"
	"suture.dev/suture/internal/install"
	"suture.dev/suture/internal/install/chart"
	"suture.dev/suture/internal/kube"
)

func (a *app) install() *cobra.Command {
	var request install.Request
	var crdsOnly, dryRun, sleep bool
	var timeout time.Duration
	cmd := &cobra.Command{
		Use:   "install",
		Short: "Install or upgrade Suture, and wait until it is Ready",
		Long: `Install or upgrade Suture in the namespace suture-system, from the chart that is built into
this program, and wait until its replicas are Ready. It takes the chart's values. An upgrade
keeps those of the last install, and removes what they no longer ask for. Suture only
observes until a policy says Enforce.`,
		Example: `  suture install --set image.repository=registry.example.test/suture
  suture install -f values.yaml --set 'namespaces={shop,payments}'
  suture install --dry-run > suture.yaml`,
		Args: cobra.NoArgs, PreRunE: a.checkOwnNamespace,
		RunE: func(cmd *cobra.Command, args []string) error {
			if timeout < 0 {
				return errors.New("--timeout cannot be negative; give 0 not to wait")
			}
			if cmd.Flags().Changed("sleep") {
				request.Settings = append(request.Settings, fmt.Sprint("sleep.enabled=", sleep))
			}
			if dryRun {
				return a.printManifests(cmd.OutOrStdout(), request)
			}
			return a.command(func(ctx context.Context, cluster *kube.Cluster, _ []string) (document, error) {
				if crdsOnly {
					return installCRDs(ctx, cluster, sleep)
				}
				return installAll(ctx, cluster, request, timeout, cmd.ErrOrStderr())
			})(cmd, args)
		},
	}
	cmd.Flags().StringArrayVarP(&request.Files, "values", "f", nil, "A `file` of the chart's values; may be repeated")
	cmd.Flags().StringArrayVar(&request.Settings, "set", nil, "A value as `NAME=VALUE`, as Helm takes it; may be repeated")
	cmd.Flags().BoolVar(&request.Reset, "reset-values", false, "Forget the values of the last install")
	cmd.Flags().DurationVar(&timeout, "timeout", 5*time.Minute, "How long to wait for the replicas; 0 not to wait")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "Print the manifests for the values that are given here, and call no cluster")
	cmd.Flags().BoolVar(&crdsOnly, "crds-only", false, "Install the CRDs and nothing else, and wait until they are served")
	cmd.Flags().BoolVar(&sleep, "sleep", false, "Turn scheduled sleep on, and install the CRD of SleepInfo, or upgrade kube-green's in place")
	for _, flag := range []string{"values", "set", "reset-values", "dry-run"} {
		cmd.MarkFlagsMutuallyExclusive("crds-only", flag)
	}
	return cmd
}

// checkOwnNamespace keeps a person who means one namespace from installing for, or uninstalling from, the whole cluster.
func (a *app) checkOwnNamespace(cmd *cobra.Command, _ []string) error {
	crdsOnly, _ := cmd.Flags().GetBool("crds-only") // false where there is no such flag
	if n := a.flags.namespace(); n != "" && n != v1alpha1.SystemNamespace && !crdsOnly {
		return fmt.Errorf("a cluster has one Suture, in %s; leave out --namespace, and say which it heals with: suture install --set 'namespaces={a,b}'", v1alpha1.SystemNamespace)
	}
	return nil
}

func (a *app) printManifests(out io.Writer, request install.Request) error {
	if a.output != "text" {
		return errors.New("--dry-run prints YAML; leave out --output")
	}
	values, err := chart.Values{}.With(request.Files, request.Settings)
	if err != nil {
		return err
	}
	text, err := install.Manifests(values)
	if err == nil {
		_, err = io.WriteString(out, text)
	}
	return err
}

func installCRDs(ctx context.Context, cluster *kube.Cluster, sleep bool) (document, error) {
	done, err := install.CRDs(ctx, cluster, sleep)
	var names []string
	for _, crd := range done.Applied {
		names = append(names, crd.GetName())
	}
	messages, next := []string{"Installed and served: " + strings.Join(names, ", ") + "."}, "Next: suture run. It only observes until a policy says Enforce."
	if done.Shared {
		messages = append(messages, sharedDefinition)
	}
	if sleep {
		next = "Next: suture run --sleep. It acts on every SleepInfo, and heals nothing until a policy says Enforce."
	}
	return receipt(listed(done.Applied), append(messages, next)...), err
}

const sharedDefinition = "The CRD of SleepInfo was there already, and is upgraded in place. To delete it would delete every SleepInfo and " +
	"kube-green's saved values, so before you remove kube-green, see that its chart has crds.keep=true, or take the CRD out of its manifest."

func installAll(ctx context.Context, cluster *kube.Cluster, request install.Request, timeout time.Duration, progress io.Writer) (document, error) {
	done, err := install.Install(ctx, cluster, request)
	if err != nil {
		return nil, err
	}
	messages := []string{fmt.Sprintf("Installed Suture %s in %s: %d objects.", kube.Version, v1alpha1.SystemNamespace, len(done.Applied))}
	if len(done.Removed) > 0 {
		messages = append(messages, "Removed what the values no longer ask for: "+joined(done.Removed)+".")
	}
	if done.Shared {
		messages = append(messages, sharedDefinition)
	}
	if timeout > 0 {
		_, _ = fmt.Fprintln(progress, "Waiting for the replicas...")
		ready, err := install.AwaitReplicas(ctx, cluster, timeout)
		if err != nil {
			return nil, err
		}
		messages = append(messages, fmt.Sprintf("Replicas Ready: %d.", ready))
	}
	return receipt(listed(append(done.Applied, done.Removed...)), append(messages, "Next: suture doctor. Suture only observes until a policy says Enforce.")...), nil
}

func listed(objects []install.Object) (list []report.Object) {
	for _, o := range objects {
		list = append(list, report.Object{Kind: o.GetKind(), Namespace: o.GetNamespace(), Name: o.GetName()})
	}
	return list
}

func joined(objects []install.Object) string {
	var names []string
	for _, o := range objects {
		names = append(names, install.Describe(o))
	}
	return strings.Join(names, ", ")
}
