package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube/ctxwait"
	"suture.dev/suture/internal/replay"
	"suture.dev/suture/internal/sense/dump"
)

func (a *app) diagnose() *cobra.Command {
	var flags replayFlags
	cmd := &cobra.Command{
		Use:   "diagnose",
		Short: "Say what is failing, and whose fault it is",
		Long: `Read the cluster once, and decide as the operator would. Root causes come first, each
with the nodes and workloads that it brought down. Without -A, a node or a rack is left
out if it bears only on other namespaces. Nothing in the cluster is changed, and nothing
need be installed. The exit code is 0 whatever is found.

With --from it reads files and no cluster: a Snapshot that --save wrote, or what
kubectl get wrote with -o yaml or -o json. Without -n it then shows all that they have.
A full dump comes from:

  ` + dump.Command + `

With --policy it decides as if those policies had been applied, and says what they change.`,
		Example: `  suture diagnose -A
  suture diagnose -n shop -o json
  suture diagnose -A --save incident.json
  suture diagnose --from incident.json --policy enforce.yaml
  kubectl get all -A -o yaml | suture diagnose --from -`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.runDiagnose(cmd, flags) },
	}
	a.addAllNamespaces(cmd, "Look in every namespace")
	flags.addTo(cmd)
	return cmd
}

func (a *app) runDiagnose(cmd *cobra.Command, flags replayFlags) error {
	if err := flags.check(cmd); err != nil {
		return err
	}
	policies, err := ctxwait.On(cmd.Context(), func() ([]replay.Policy, error) { return replay.ReadPolicies(flags.policies, cmd.InOrStdin()) })
	if err != nil {
		return err
	}
	var source replay.Source
	if len(flags.from) > 0 {
		source, err = a.openFiles(cmd, flags)
	} else {
		source, err = a.openCluster(cmd.Context())
	}
	if err != nil {
		return err
	}
	if flags.save != "" {
		if err := source.Save(flags.save); err != nil {
			return err
		}
	}
	diagnosis, err := source.WhatIf(policies)
	if err != nil {
		return err
	}
	return a.print(cmd.OutOrStdout(), diagnosis)
}

func (a *app) openCluster(ctx context.Context) (replay.Source, error) {
	cluster, err := a.connect()
	if err != nil {
		return replay.Source{}, err
	}
	s, err := a.read(ctx, cluster)
	if err != nil {
		return replay.Source{}, err
	}
	take := func(policies []model.Directive) *replay.Case {
		for _, p := range policies {
			s.view.Apply(topology.DirectiveSeen{Directive: p})
		}
		_, _ = s.consult(ctx, s.view.Snapshot().Questions.Nodes) // it needs no leader
		snapshot := s.snapshot(ctx)
		header := s.header(snapshot)
		header.Unseen = slices.Clone(header.Unseen) // a second look adds to the survey's
		return replay.NewCase(header, snapshot, s.view.Wanting())
	}
	return replay.Source{Case: take(nil), Retake: take}, nil
}
