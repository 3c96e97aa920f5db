package compat

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"suture.dev/suture/internal/cli"
)

func commandFacts(t *testing.T) (f facts) {
	// With these, no command finds a cluster.
	t.Setenv("HOME", t.TempDir())
	t.Setenv("KUBECONFIG", os.DevNull)
	t.Setenv("KUBERNETES_SERVICE_HOST", "")

	f.command(cli.Commands())
	const sick = "diagnose -A --from ../replay/testdata/shop.yaml"
	for _, line := range []string{
		"version", "version -o json", "version -o xml", "--help", "no-such-command", "sleep no-such-command", "version --no-such-flag",
		"status", "doctor", sick, sick + " -o json", "diagnose --from no-such-file",
	} {
		f.add("suture "+line, "exits %d, with no cluster", cli.Main(t.Context(), strings.Fields(line), io.Discard, io.Discard))
	}
	return f
}

func (f *facts) command(cmd *cobra.Command) {
	subject := cmd.CommandPath()
	f.add(subject, "is a command")
	for _, alias := range cmd.Aliases {
		f.add(subject, "is also %s", alias)
	}
	for _, args := range []string{"", "web", "deployment/web", "deployment web"} {
		if !cmd.HasSubCommands() && cmd.ValidateArgs(strings.Fields(args)) == nil {
			f.add(subject, "takes the arguments %q", args)
		}
	}
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) { f.flag(cmd, flag) })
	for _, inner := range cmd.Commands() {
		f.command(inner)
	}
}

func (f *facts) flag(cmd *cobra.Command, flag *pflag.Flag) {
	subject := cmd.CommandPath() + " --" + flag.Name
	f.add(subject, "is %s, by default %q", flag.Value.Type(), flag.DefValue)
	if flag.Shorthand != "" {
		f.add(subject, "is also -%s", flag.Shorthand)
	}
	if cmd.PersistentFlags().Lookup(flag.Name) != nil {
		f.add(subject, "holds for the commands below")
	}
	for kind, groups := range flag.Annotations {
		if kind == cobra.BashCompOneRequiredFlag {
			f.add(cmd.CommandPath(), limit+"requires --%s", flag.Name)
		} else if rule, is := strings.CutPrefix(kind, "cobra_annotation_"); is && !strings.Contains(rule, "completion") {
			for _, group := range groups {
				f.add(subject, limit+"%s %s", rule, group)
			}
		}
	}
}
