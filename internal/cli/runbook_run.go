package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/report"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/kube/translate"
	"suture.dev/suture/internal/pulse/lease"
)

const (
	// A run is read again after followEvery, and is given up on once it could not be read for followPatience.
	followEvery, followPatience = 500 * time.Millisecond, time.Minute
)

func (a *app) runRunbook() *cobra.Command {
	var spec v1alpha1.RunbookRunSpec
	var values []string
	var wait bool
	cmd := &cobra.Command{
		Use:   "run NAME",
		Short: "Start a run of a Runbook, whatever its trigger and its cooldown",
		Long: `Start a run of a Runbook, whatever its trigger and its cooldown. Every other gate still applies.
A Runbook that is invalid or latched is refused. With --wait, the exit code is 1 if the run
fails, is cancelled or may not start; Ctrl-C ends the wait, and not the run.`,
		Example: "  suture runbook run -n shop backlog --observe --wait\n  suture runbook run -n shop drain --set queue=orders",
		Args:    naming("Runbook", "backlog", model.KindRunbook),
		PreRunE: func(_ *cobra.Command, args []string) (err error) {
			spec.Runbook, spec.Trigger.Type = queryOf(args).name, v1alpha1.ByHand
			spec.Trigger.Labels, err = triggerValues(values)
			return err
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			cluster, err := a.connect()
			if err != nil {
				return err
			}
			run, messages, err := a.start(cmd.Context(), cluster, spec)
			if err != nil {
				return err
			}
			if wait {
				return a.follow(cmd, cluster, run, messages)
			}
			return a.print(cmd.OutOrStdout(), runReceipt(run, append(messages, toFollow(run))...))
		},
	}
	cmd.Flags().StringArrayVar(&values, "set", nil, "A `name=value` that the Runbook's expressions find in trigger; may be repeated")
	cmd.Flags().BoolVar(&spec.Observe, "observe", false, "Make each change as a dry run, whatever the Runbook's mode")
	cmd.Flags().BoolVar(&wait, "wait", false, "Follow the steps until the run ends")
	return cmd
}

func triggerValues(pairs []string) (map[string]string, error) {
	values, size := map[string]string{}, 0
	for _, pair := range pairs {
		name, value, paired := strings.Cut(pair, "=")
		_, repeated := values[name]
		switch size += len(name) + len(value); {
		case size > v1alpha1.MaxLabelBytes:
			return nil, fmt.Errorf("the names and values of --set must add up to %d bytes at most", v1alpha1.MaxLabelBytes)
		case !paired || name == "":
			return nil, fmt.Errorf("--set takes name=value, not %q", pair)
		case repeated:
			return nil, fmt.Errorf("--set gives %q twice", name)
		}
		values[name] = value
	}
	return values, nil
}

// start refuses what would only wait or fail. A permission that was lacking may have just been granted, so that is left to the run.
func (a *app) start(ctx context.Context, cluster *kube.Cluster, spec v1alpha1.RunbookRunSpec) (*model.Run, []string, error) {
	namespace, err := a.namespace()
	if err != nil {
		return nil, nil, err
	}
	b, err := getRunbook(ctx, cluster, namespace, spec.Runbook)
	if err != nil {
		return nil, nil, err
	}
	standing := report.RunbookOf(b)
	switch {
	case standing.UnreadyReason == string(model.ReasonInvalidRunbook):
		return nil, nil, fmt.Errorf("%s is invalid, so it cannot run: %s", b.Subject, standing.Unready)
	case standing.Latched:
		return nil, nil, fmt.Errorf("%s is latched, so it starts no run; change it, or run: suture override %s", b.Subject, b.Args())
	}
	made := &v1alpha1.RunbookRun{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, GenerateName: b.Name + "-", Labels: map[string]string{v1alpha1.RunbookLabel: b.Name}}, Spec: spec,
	}
	if err := cluster.Create(ctx, made); err != nil {
		return nil, nil, cluster.Explain("create", kube.Runs, err)
	}
	run := translate.Run(made)
	messages := []string{fmt.Sprintf("Made %s.", run.Subject)}
	if spec.Observe || standing.Mode != string(v1alpha1.Enforce) {
		messages = append(messages, "It is in Observe mode, so it changes nothing.")
	}
	if standing.Unready != "" {
		messages = append(messages, "The Runbook was not ready when it was last checked, and the run checks again: "+standing.Unready)
	}
	if holder, err := lease.Read(ctx, cluster); err == nil && holder.Leader() == "" {
		messages = append(messages, "No replica leads, so it waits until one does.")
	}
	return &run, messages, nil
}

// getRunbook goes without the record if that cannot be read: the gates have the last word on a latch.
func getRunbook(ctx context.Context, cluster *kube.Cluster, namespace, name string) (*model.Runbook, error) {
	var stored v1alpha1.Runbook
	if err := cluster.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, &stored); absent(err) {
		return nil, noRunbook(namespace, name)
	} else if err != nil {
		return nil, cluster.Explain("get", kube.Runbooks, err)
	}
	b := translate.Runbook(&stored)
	var health v1alpha1.WorkloadHealth
	if cluster.Get(ctx, client.ObjectKey{Namespace: namespace, Name: b.RecordName()}, &health) == nil {
		b.Record, _ = translate.Record(&health)
	}
	return &b, nil
}

// absent tells an object that is not there from a resource that is not served.
func absent(err error) bool {
	status, _ := errors.AsType[*apierrors.StatusError](err)
	named := status != nil && status.ErrStatus.Details != nil && status.ErrStatus.Details.Name != ""

	return apierrors.IsNotFound(err) && named && !apierrors.IsUnexpectedServerError(err)
}

// follow prints text as the run goes, and JSON once, at its end.
func (a *app) follow(cmd *cobra.Command, cluster *kube.Cluster, run *model.Run, messages []string) error {
	progress := cmd.OutOrStdout()
	if a.output == "json" {
		progress = io.Discard
	}
	if _, err := io.WriteString(progress, runReceipt(run, messages...).Text()); err != nil {
		return err
	}
	for !run.Status.Phase.Ended() {
		next, err := reread(cmd.Context(), cluster, run)
		if err != nil {
			return err
		}
		if _, err := io.WriteString(progress, report.Progress(report.RunOf(run), report.RunOf(next))); err != nil {
			return err
		}
		run = next
	}
	if a.output == "json" {
		if err := a.print(cmd.OutOrStdout(), runReceipt(run, messages...)); err != nil {
			return err
		}
	}
	s := run.Status
	if s.Phase == v1alpha1.RunSucceeded || s.Phase == v1alpha1.RunObserved || model.Reason(s.Reason) == model.ReasonNoCall {
		return nil
	}
	return fmt.Errorf("the run has ended as %s; see: suture explain %s", s.Phase, run.Args())
}

// reread waits a moment first. It outlasts a restart of the API server, as the run does.
func reread(ctx context.Context, cluster *kube.Cluster, run *model.Run) (*model.Run, error) {
	for began := time.Now(); ; {
		select {
		case <-ctx.Done():
			return nil, fmt.Errorf("stopped waiting, and the run goes on; to stop it: suture runbook cancel -n %s %s", run.Namespace, run.Name)
		case <-time.After(followEvery):
		}
		var stored v1alpha1.RunbookRun
		switch err := cluster.Get(ctx, client.ObjectKey{Namespace: run.Namespace, Name: run.Name}, &stored); {
		case err == nil:
			return new(translate.Run(&stored)), nil
		case apierrors.IsNotFound(err):
			return nil, fmt.Errorf("%s was deleted before it ended", run.Subject)
		case apierrors.IsForbidden(err) || time.Since(began) >= followPatience:
			return nil, fmt.Errorf("%s goes on, but cannot be followed: %w", run.Subject, cluster.Explain("get", kube.Runs, err))
		}
	}
}
