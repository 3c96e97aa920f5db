package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"suture.dev/suture/internal/lab/programs"
)

func fetchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "fetch",
		Short: "Fetch the Kubernetes programs ahead of time, and print their directory",
		Args:  cobra.NoArgs,
	}
	kind := kindFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		dir, err := programs.Fetch(cmd.Context(), cmd.ErrOrStderr(), kind().Programs()...)
		if err != nil {
			return err
		}
		_, err = fmt.Fprintln(cmd.OutOrStdout(), dir)
		return err
	}
	return cmd
}
