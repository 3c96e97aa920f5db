package main

import (
	"fmt"
	"os/exec"

	"github.com/spf13/cobra"

	"suture.dev/suture/internal/lab/demo"
)

func demoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Watch Suture heal a pod, a node and a rack, and hold back from a bad release",
		Args:  cobra.NoArgs,
	}
	program := sutureFlag(cmd)
	metrics := cmd.Flags().String("metrics-address", "", "where Suture serves its metrics, for a Prometheus of yours; by default a free port on loopback")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		path, err := program()
		if err != nil {
			return err
		}
		return demo.Options{Program: path, Out: cmd.OutOrStdout(), MetricsAddress: *metrics}.Run(cmd.Context())
	}
	return cmd
}

// sutureFlag adds --suture to a command. The function gives the program's path once flags are parsed.
func sutureFlag(cmd *cobra.Command) func() (string, error) {
	program := cmd.Flags().String("suture", "bin/suture", "the suture program")
	return func() (string, error) {
		path, err := exec.LookPath(*program)
		if err != nil {
			return "", fmt.Errorf("%w; run make build, or pass --suture", err)
		}
		return path, nil
	}
}
