package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"suture.dev/suture/internal/kube/ctxwait"
	"suture.dev/suture/internal/replay"
	"suture.dev/suture/internal/sense/dump"
)

// replayFlags are those of diagnose that name files.
type replayFlags struct {
	from, policies []string
	save, at       string
}

func (f *replayFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.save, "save", "", "Also write the Snapshot to this `file`, with the policies in force and no secret")
	cmd.Flags().StringArrayVar(&f.from, "from", nil, "Read this `file` instead of a cluster: a saved Snapshot, or a dump from kubectl; - is standard input; repeat it for a dump in parts")
	cmd.Flags().StringArrayVar(&f.policies, "policy", nil, "Decide as if the policies in this `file` had been applied; may be repeated")
	cmd.Flags().StringVar(&f.at, "at", "", "The `time` at which a dump was made, in RFC 3339 (default: the latest moment in it)")
}

func (f *replayFlags) check(cmd *cobra.Command) error {
	read := slices.Concat(f.from, f.policies)
	first := slices.Index(read, dump.Stdin)
	switch {
	case slices.Contains(read, "") || (cmd.Flags().Changed("save") && f.save == ""):
		return errors.New("--from, --policy and --save each need the name of a file")
	case first >= 0 && slices.Contains(read[first+1:], dump.Stdin):
		return errors.New("standard input can be read only once; name a file for the other -")
	case f.at != "" && len(f.from) == 0:
		return errors.New("--at is the time of a dump, so it needs --from")
	case f.save == dump.Stdin:
		return errors.New("--save needs the name of a file, as the report goes to standard output")
	case slices.ContainsFunc(read, func(name string) bool { return sameFile(name, f.save) }):
		return fmt.Errorf("--save would overwrite %s, which is being read; name another file", f.save)
	}
	return nil
}

func sameFile(a, b string) bool {
	one, err := os.Stat(a)
	other, otherErr := os.Stat(b)
	return err == nil && otherErr == nil && os.SameFile(one, other)
}

// openFiles reads no kubeconfig, so only -n names a namespace.
func (a *app) openFiles(cmd *cobra.Command, flags replayFlags) (source replay.Source, err error) {
	files := replay.Files{Names: flags.from, Stdin: cmd.InOrStdin(), All: a.allNamespaces}
	if !a.allNamespaces && a.flags.namespace() != "" {
		files.Namespace = a.flags.namespace()
		if err := checkNamespaces(files.Namespace); err != nil {
			return source, err
		}
	}
	if flags.at != "" {
		if files.At, err = time.Parse(time.RFC3339, flags.at); err != nil {
			return source, fmt.Errorf("--at must be an RFC 3339 time, such as 2030-01-31T18:00:00Z, not %q", flags.at)
		}
	}
	return ctxwait.On(cmd.Context(), files.Open)
}
