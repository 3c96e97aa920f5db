package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/report"
	"suture.dev/suture/internal/core/sleep"
	"suture.dev/suture/internal/doctor"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/kube/translate"
)

// longestException bounds --for, so that a slip of the finger does not keep a namespace up for years.
const longestException = 90 * 24 * time.Hour

// An exception edits a SleepInfo's annotations, and says what then holds.
type exception func(info *kubegreen.SleepInfo, now time.Time) (outcome string)

func addLength(cmd *cobra.Command, length *time.Duration, usage string) {
	cmd.Flags().DurationVar(length, "for", 0, usage+", such as 2h or 168h; at most 90 days")
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if cmd.Flags().Changed("for") && (*length < time.Second || *length > longestException) {
			return errors.New("--for must be from a second to 2160h, which is 90 days; for longer, use: suture sleep pause, with no --for")
		}
		return nil
	}
}

func (a *app) wake() *cobra.Command {
	var length time.Duration
	cmd := &cobra.Command{
		Use:   "wake [NAME] --for DURATION",
		Short: "Wake what a SleepInfo selects, and keep it awake for a while",
		Long: `Wake what a SleepInfo selects, and keep it awake for a while, whatever other SleepInfos
say. Afterwards the schedule holds again. An override that lasts longer is not cut short.`,
		Example: "  suture sleep wake -n staging --for 2h\n  suture sleep wake -n staging nights --for 30m",
		Args:    a.atMostOneSleepInfo,
		RunE:    a.except(func(info *kubegreen.SleepInfo, now time.Time) string { return keepAwake(info, now.Add(length)) }),
	}
	addLength(cmd, &length, "How long to stay awake")
	_ = cmd.MarkFlagRequired("for") // which fails only for a flag that is not there
	return cmd
}

func (a *app) pauseSleep() *cobra.Command {
	var length time.Duration
	cmd := &cobra.Command{
		Use:   "pause [NAME]",
		Short: "Put nothing more to sleep",
		Long: `Put nothing more to sleep. What is asleep keeps its saved value, and wakes at its time; to
have it up now, also use suture sleep wake. A pause that lasts longer is not cut short.`,
		Example: "  suture sleep pause -n staging\n  suture sleep pause -n staging nights --for 168h",
		Args:    a.atMostOneSleepInfo,
		RunE:    a.except(func(info *kubegreen.SleepInfo, now time.Time) string { return holdSleep(info, now, length) }),
	}
	addLength(cmd, &length, "End the pause by itself after this long")
	return cmd
}

func (a *app) resumeSleep() *cobra.Command {
	return &cobra.Command{
		Use:     "resume [NAME]",
		Short:   "End a SleepInfo's override and its pause, so that its schedule holds again",
		Example: "  suture sleep resume -n staging",
		Args:    a.atMostOneSleepInfo,
		RunE:    a.except(followSchedule),
	}
}

// keepAwake lengthens an override and never cuts it short, as it may be someone else's.
func keepAwake(info *kubegreen.SleepInfo, until time.Time) string {
	if earlier := translate.SleepInfo(info).AwakeUntil; earlier.After(until) {
		return "is already kept awake for longer, until " + stamp(earlier)
	}
	metav1.SetMetaDataAnnotation(&info.ObjectMeta, v1alpha1.AwakeUntilAnnotation, stamp(until))
	return "is kept awake until " + stamp(until)
}

// holdSleep does likewise. With no length, the pause has no end.
func holdSleep(info *kubegreen.SleepInfo, now time.Time, length time.Duration) string {
	value, end := "true", "you resume"
	switch was, until := translate.SleepInfo(info), now.Add(length); {
	case length == 0:
	case was.Paused && was.PausedUntil.IsZero() && was.Invalid == "":
		return "is already paused for longer, until you resume"
	case was.PausedUntil.After(until):
		return "is already paused for longer, until " + stamp(was.PausedUntil)
	default:
		value, end = stamp(until), stamp(until)
	}
	metav1.SetMetaDataAnnotation(&info.ObjectMeta, v1alpha1.SleepPausedAnnotation, value)
	return "is paused until " + end + ". What is asleep stays so until it is due to wake"
}

func followSchedule(info *kubegreen.SleepInfo, now time.Time) string {
	was := translate.SleepInfo(info)
	delete(info.Annotations, v1alpha1.AwakeUntilAnnotation)
	delete(info.Annotations, v1alpha1.SleepPausedAnnotation)
	if due := sleep.DueAt(&was, now); !due.Overridden && !due.Paused && was.Invalid == "" {
		return "had no override and no pause"
	}
	is := translate.SleepInfo(info)
	if is.Invalid != "" {
		return "has no override and no pause, and cannot be understood: " + is.Invalid
	}
	return "follows its schedule again, by which it is " + strings.ToLower(string(sleep.DueAt(&is, now).State))
}

// except makes a RunE that applies an exception to the SleepInfos that are meant.
func (a *app) except(edit exception) func(*cobra.Command, []string) error {
	return a.command(func(ctx context.Context, cluster *kube.Cluster, args []string) (document, error) {
		namespace, err := a.namespace()
		if err != nil {
			return nil, err
		}
		infos, err := sleepInfos(ctx, cluster, namespace, queryOf(args).name)
		if err != nil {
			return nil, err
		}
		var written []report.Object
		var said []string
		for i := range infos {
			subject, title := translate.SleepInfo(&infos[i]).Subject, report.SleepInfoTitle(namespace, infos[i].Name)
			outcome, changed, err := makeException(ctx, cluster, &infos[i], edit)
			if err != nil {
				return nil, fmt.Errorf("%s is not changed: %w", title, errors.Join(explainWrite(ctx, cluster, err), partly(written)))
			}
			if said = append(said, fmt.Sprintf("%s %s. %s", title, outcome, caveat(&infos[i]))); changed {
				written = append(written, report.ObjectOf(subject))
			}
		}
		if why := newSurvey(cluster, nil, false).keeper(ctx).Lacks(namespace); why != "" {
			said = append(said, "Nothing acts on that yet. "+why)
		}
		return receipt(written, said...), nil
	})
}

// caveat is for a SleepInfo that may be kube-green's to act on. Under its CRD, only its last write shows that.
func caveat(object *kubegreen.SleepInfo) string {
	info := translate.SleepInfo(object)
	ready := meta.FindStatusCondition(info.Status.Conditions, v1alpha1.ConditionReady)
	if (ready == nil && !info.OthersActed.IsZero()) || (ready != nil && ready.Reason == string(model.ReasonKubeGreen)) {
		return "kube-green has acted on it or still runs, and heeds no override or pause; see: suture sleep status -n " + info.Namespace
	}
	return ""
}

func partly(written []report.Object) error {
	if len(written) == 0 {
		return nil
	}
	return fmt.Errorf("(those up to %s were changed)", written[len(written)-1].Name)
}

// makeException writes over the version that it judged, which a replica's next status soon replaces.
func makeException(ctx context.Context, cluster *kube.Cluster, info *kubegreen.SleepInfo, edit exception) (outcome string, changed bool, err error) {
	key, stale := client.ObjectKeyFromObject(info), false
	err = retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if stale {
			*info = kubegreen.SleepInfo{}
			if err := cluster.Get(ctx, key, info); err != nil {
				return err
			}
		}
		edited := info.DeepCopy()
		outcome, stale = edit(edited, time.Now()), true
		if changed = !maps.Equal(info.Annotations, edited.Annotations); !changed {
			return nil
		}
		return cluster.Patch(ctx, edited, client.MergeFromWithOptions(info, client.MergeFromWithOptimisticLock{}))
	})
	return outcome, changed, err
}

func explainWrite(ctx context.Context, cluster *kube.Cluster, err error) error {
	if strings.Contains(err.Error(), fmt.Sprintf("failed calling webhook %q", doctor.KubeGreenWebhook)) {
		return fmt.Errorf("kube-green's webhook does not answer, and so blocks every write to a SleepInfo; if kube-green is gone for good: %s",
			doctor.RemoveKubeGreenWebhook(ctx, cluster))
	}
	return cluster.Explain("get and patch", kube.SleepInfos, err)
}
