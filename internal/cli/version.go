// Package cli is the suture command.
package cli

import (
	"runtime"

	"github.com/spf13/cobra"

	"suture.dev/suture/internal/core/report"
	"suture.dev/suture/internal/kube"
)

func (a *app) version() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the version", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.print(cmd.OutOrStdout(), report.Build{Version: kube.Version, Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH})
		},
	}
}
