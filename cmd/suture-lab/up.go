package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"suture.dev/suture/internal/lab/cluster"
)

func upCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "up",
		Short: "Run a cluster until Ctrl-C",
		Long:  "Run a cluster until Ctrl-C, and then remove it. Standard output gets the path of its kubeconfig.",
		Args:  cobra.NoArgs,
	}
	nodes := cmd.Flags().Int("nodes", 3, "number of nodes")
	rackSize := cmd.Flags().Int("rack-size", 3, "number of nodes in a rack")
	exporterPort := cmd.Flags().Int("node-exporter-port", 0, "port at which each simulated node serves as node-exporter would (Linux)")
	kind := kindFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return up(cmd, cluster.Options{
			Nodes: *nodes, Kind: kind(), RackSize: *rackSize, NodeExporterPort: *exporterPort, Progress: cmd.ErrOrStderr(),
		})
	}
	return cmd
}

func up(cmd *cobra.Command, options cluster.Options) (err error) {
	c, err := cluster.Start(cmd.Context(), options)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, c.Stop()) }()
	if _, err := fmt.Fprintln(cmd.OutOrStdout(), c.Kubeconfig()); err != nil {
		return err
	}
	cmd.PrintErrf("The cluster is up until Ctrl-C. In another terminal:\n  export KUBECONFIG=%s\n  %s get nodes\n", c.Kubeconfig(), c.Kubectl())
	if network := c.NetworkPath(); network != "" {
		cmd.PrintErrf("The nodes' addresses exist only in the lab's network. Run whatever dials them there:\n  nsenter --net=%s suture run\n", network)
	}
	<-cmd.Context().Done()
	cmd.PrintErrln("Removing the cluster")
	return nil
}

// kindFlag adds --real to a command. The function gives the choice once flags are parsed.
func kindFlag(cmd *cobra.Command) func() cluster.Kind {
	realNodes := cmd.Flags().Bool("real", false, "real kubelets and containers, which need Linux and root to run")
	return func() cluster.Kind {
		if *realNodes {
			return cluster.Real
		}
		return cluster.Simulated
	}
}
