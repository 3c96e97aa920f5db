// Command suture-lab runs throwaway Kubernetes clusters in which to try Suture.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
)

func main() { os.Exit(run()) }

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	root := &cobra.Command{
		Use:          "suture-lab",
		Short:        "Run throwaway Kubernetes clusters in which to try Suture",
		SilenceUsage: true,
	}
	root.AddCommand(demoCommand(), benchCommand(), upCommand(), fetchCommand())
	if err := root.ExecuteContext(ctx); err != nil {
		return 1
	}
	return 0
}
