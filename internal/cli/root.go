// Package cli is the suture command.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/kube"
)

// requestTimeout bounds each call of a command that is not `run`, unless --request-timeout does.
const requestTimeout = 30 * time.Second

const allNamespacesFlag = "all-namespaces"

// app is what all commands share.
type app struct {
	flags         kubeFlags
	output        string
	allNamespaces bool
	// assumed is the namespace that was surveyed because the flags named none.
	assumed string
}

// Main runs a command line, and gives the exit code. An error is one line on stderr.
func Main(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	// The libraries would say in several lines of their own what the error says in one.
	klog.SetLogger(logr.Discard())
	ctrllog.SetLogger(logr.Discard())

	root := newRoot()
	nameAsCalled(root, os.Args[0])
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	if err := root.ExecuteContext(ctx); err != nil {
		if ctx.Err() != nil && (errors.Is(err, ctx.Err()) || errors.Is(err, context.Cause(ctx))) {
			err = errors.New("interrupted before it was done")
		}
		_, _ = fmt.Fprintln(stderr, "error:", model.Line(err.Error()))
		return 1
	}
	return 0
}

func newRoot() *cobra.Command {
	a := &app{}
	root := &cobra.Command{
		Use:   "suture",
		Short: "Suture heals Kubernetes workloads and nodes, and holds back where a restart would not help",
		Long: `Suture works out whose fault a failure is, repairs only when that will help,
remembers each attempt, and explains every decision.

Start with "suture diagnose -A". It changes nothing, and needs nothing installed.`,
		SilenceUsage: true, SilenceErrors: true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			formats := []string{"text", "json"}
			if cmd.Name() == graphCommand {
				formats = append(formats, "dot")
			}
			if !slices.Contains(formats, a.output) {
				return fmt.Errorf("--output must be %s, not %q", strings.Join(formats[:len(formats)-1], ", ")+" or "+formats[len(formats)-1], a.output)
			}
			return nil
		},
		PersistentPostRun: a.sayWhatWasAssumed,
	}
	a.flags.addTo(root.PersistentFlags())
	root.PersistentFlags().StringVarP(&a.output, "output", "o", "text", "Output format: text or json; graph also takes dot")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see: %s --help", err, cmd.CommandPath())
	})
	root.AddCommand(a.diagnose(), a.graph(), a.status(), a.explain(), a.journal(), a.override(), a.approve(), a.runbook(), a.sleep(), a.pause(), a.resume(), a.ui(), a.doctor(),
		a.install(), a.uninstall(), a.run(), a.version())
	return root
}

func (a *app) addAllNamespaces(cmd *cobra.Command, usage string) {
	cmd.Flags().BoolVarP(&a.allNamespaces, allNamespacesFlag, "A", false, usage)
}

func (a *app) connect() (*kube.Cluster, error) {
	config, err := a.flags.config()
	if err != nil {
		return nil, err
	}
	if config.Timeout == 0 {
		config.Timeout = requestTimeout
	}
	return kube.Connect(config)
}

// command makes a RunE of a function that asks a cluster for a document.
func (a *app) command(ask func(ctx context.Context, cluster *kube.Cluster, args []string) (document, error)) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		cluster, err := a.connect()
		if err != nil {
			return err
		}
		doc, err := ask(cmd.Context(), cluster, args)
		if err != nil {
			return err
		}
		return a.print(cmd.OutOrStdout(), doc)
	}
}
