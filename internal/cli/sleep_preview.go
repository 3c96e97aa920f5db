package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/report"
	"suture.dev/suture/internal/kube/ctxwait"
	"suture.dev/suture/internal/kube/translate"
	"suture.dev/suture/internal/replay"
	"suture.dev/suture/internal/sense/dump"
)

func (a *app) previewSleep() *cobra.Command {
	var files []string
	var at string
	cmd := &cobra.Command{
		Use:   "preview [NAME]",
		Short: "Show a SleepInfo's week, its next turns and what it selects",
		Long: fmt.Sprintf(`Show whether a SleepInfo is asleep, its week in its own time zone, and its next turns.
It changes nothing. With several SleepInfos, the state at the top of the JSON is asleep if any is.

With -f it reads a file as kubectl apply would, skips objects of other kinds, and needs no
cluster. A file may have %d MiB and %d SleepInfos. If a cluster answers within a second, or
within --request-timeout, it also shows what would be selected there now.`, dump.MaxManifestBytes>>20, replay.MaxSleepInfos),
		Example: `  suture sleep preview -f nights.yaml
  suture sleep preview -f nights.yaml --at 2030-03-30T22:00:00Z -o json
  suture sleep preview -n staging nights`,
		Args: cobra.MatchAll(noFileName, a.atMostOneSleepInfo),
		RunE: func(cmd *cobra.Command, args []string) error {
			instant, err := instantOf(at, cmd.Flags().Changed("at"))
			if err != nil {
				return err
			}
			infos, err := a.toPreview(cmd, files, queryOf(args).name)
			if err != nil {
				return err
			}
			decisions, unseen := a.selection(cmd.Context(), infos)
			preview, err := ctxwait.On(cmd.Context(), func() (document, error) {
				return report.NewSleepPreview(report.NewHeader(instant, unseen), infos, decisions), nil
			})
			if err != nil {
				return err
			}
			return a.print(cmd.OutOrStdout(), preview)
		},
	}
	cmd.Flags().StringArrayVarP(&files, "filename", "f", nil, "Read this `file` instead of the cluster's SleepInfos; - is standard input; may be repeated")
	cmd.Flags().StringVar(&at, "at", "", "The `time` to preview, in RFC 3339 (default: now)")
	return cmd
}

func noFileName(_ *cobra.Command, args []string) error {
	for _, arg := range args {
		if info, err := os.Stat(arg); err == nil && !info.IsDir() && strings.ContainsAny(arg, "./") {
			return fmt.Errorf("%s is a file, so put -f before it", arg)
		}
	}
	return nil
}

func instantOf(text string, given bool) (time.Time, error) {
	if !given {
		return time.Now(), nil
	}
	at, err := time.Parse(time.RFC3339, text)
	if err != nil || at.Year() < 1970 || at.Year() > 2999 {
		return at, fmt.Errorf("--at must be an RFC 3339 time from 1970 to 2999, with its offset, such as 2030-01-31T18:00:00Z or 2030-01-31T19:00:00+01:00, not %q", text)
	}
	return at, nil
}

func (a *app) toPreview(cmd *cobra.Command, files []string, name string) ([]model.SleepInfo, error) {
	if len(files) == 0 {
		return a.appliedSleepInfos(cmd.Context(), name)
	}
	if slices.Contains(files, "") {
		return nil, errors.New("-f needs the name of a file, or - for standard input")
	}
	if given := a.flags.namespace(); given != "" {
		if err := checkNamespaces(given); err != nil {
			return nil, err
		}
	}
	infos, err := ctxwait.On(cmd.Context(), func() ([]model.SleepInfo, error) {
		return replay.ReadSleepInfos(files, cmd.InOrStdin(), a.flags.namespace())
	})
	if infos = slices.DeleteFunc(infos, func(i model.SleepInfo) bool { return name != "" && i.Name != name }); err == nil && len(infos) == 0 {
		err = fmt.Errorf("there is no SleepInfo %q in %s", name, strings.Join(files, ", "))
	}
	if i := slices.IndexFunc(infos, func(i model.SleepInfo) bool { return i.Namespace != a.flags.namespace() }); i >= 0 && a.flags.namespace() != "" {
		cmd.PrintErrf("%s names its own namespace, %s, so -n does not apply to it.\n", infos[i].Name, infos[i].Namespace)
	}
	if namespace, unknown := a.namespace(); unknown == nil && a.configured() {
		for i := range infos {
			infos[i].Namespace = cmp.Or(infos[i].Namespace, namespace)
		}
	}
	return infos, err
}

func (a *app) configured() bool {
	_, err := a.flags.config()
	return err == nil
}

func (a *app) appliedSleepInfos(ctx context.Context, name string) (infos []model.SleepInfo, err error) {
	cluster, err := a.connect()
	if err != nil {
		return nil, fmt.Errorf("%w; or name a file with -f", err)
	}
	namespace, err := a.namespace()
	if err != nil {
		return nil, err
	}
	applied, err := sleepInfos(ctx, cluster, namespace, name)
	for i := range applied {
		infos = append(infos, translate.SleepInfo(&applied[i]))
	}
	return infos, err
}
