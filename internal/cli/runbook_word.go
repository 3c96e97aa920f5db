package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/report"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/kube/translate"
)

var oneRun = naming("run, or its Runbook", "backlog-x7k2p", model.KindRun, model.KindRunbook)

func (a *app) approveRun() *cobra.Command {
	return &cobra.Command{
		Use:   "approve RUN",
		Short: "Let a run go past the approval that it waits for",
		Long: `Let a run go past the approval that it waits for, and no later one. A Runbook's name stands for
its run that waits. Every other gate still applies. See the run first, with: suture explain runbookrun/RUN`,
		Example: "  suture runbook approve -n shop failover-x7k2p\n  suture runbook approve -n shop runbook/failover",
		Args:    oneRun,
		RunE:    a.say(func(phase v1alpha1.RunPhase) bool { return phase.Started() }, approval),
	}
}

func (a *app) cancelRun() *cobra.Command {
	return &cobra.Command{
		Use:   "cancel RUN",
		Short: "Stop a run, and have it undo its steps",
		Long: `Stop a run, and have it undo its steps, last first. That cannot be taken back.
A Runbook's name stands for its run, if it has only one that has not ended.`,
		Example: "  suture runbook cancel -n shop failover-x7k2p",
		Args:    oneRun,
		RunE:    a.say(func(phase v1alpha1.RunPhase) bool { return !phase.Ended() }, cancellation),
	}
}

// word puts a person's say into the spec of a run, and tells what that means. first is the run as the command first read it.
type word func(first, run *model.Run, spec *v1alpha1.RunbookRunSpec, by v1alpha1.Word) (messages []string, err error)

// say writes a word over the version of the run that it was given on. meant picks among the runs of a Runbook.
func (a *app) say(meant func(v1alpha1.RunPhase) bool, give word) func(*cobra.Command, []string) error {
	return a.command(func(ctx context.Context, cluster *kube.Cluster, args []string) (doc document, err error) {
		stored, err := a.findRun(ctx, cluster, queryOf(args), meant)
		if err != nil {
			return nil, err
		}
		who, err := whoAmI(ctx, cluster)
		if err != nil {
			return nil, err
		}
		first, key := translate.Run(stored), client.ObjectKeyFromObject(stored)
		err = retry.RetryOnConflict(retry.DefaultRetry, func() error {
			before := &v1alpha1.RunbookRun{}
			if err := cluster.Get(ctx, key, before); absent(err) {
				return fmt.Errorf("%s has been deleted", first.Subject)
			} else if err != nil {
				return cluster.Explain("get", kube.Runs, err)
			}
			after := before.DeepCopy()
			messages, err := give(&first, new(translate.Run(before)), &after.Spec, v1alpha1.Word{By: who})
			if err != nil {
				return err
			}
			err = cluster.Patch(ctx, after, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
			doc = runReceipt(new(translate.Run(after)), append(messages, toFollow(&first))...)
			return cluster.Explain("patch", kube.Runs, err)
		})
		return doc, err
	})
}

// findRun takes a bare name for a run's, if there is such a run.
func (a *app) findRun(ctx context.Context, cluster *kube.Cluster, q query, meant func(v1alpha1.RunPhase) bool) (*v1alpha1.RunbookRun, error) {
	namespace, err := a.namespace()
	if err != nil {
		return nil, err
	}
	if !q.is(model.KindRunbook) {
		run := &v1alpha1.RunbookRun{}
		if err := cluster.Get(ctx, client.ObjectKey{Namespace: namespace, Name: q.name}, run); !absent(err) {
			return run, cluster.Explain("get", kube.Runs, err)
		}
	}
	var all v1alpha1.RunbookRunList
	if !q.is(model.KindRun) { // not by the label, which a run that was made with kubectl may lack
		if err := cluster.List(ctx, &all, client.InNamespace(namespace)); err != nil {
			return nil, cluster.Explain("list", kube.Runs, err)
		}
	}
	own := slices.DeleteFunc(all.Items, func(r v1alpha1.RunbookRun) bool { return r.Spec.Runbook != q.name })
	if len(own) == 0 {
		return nil, fmt.Errorf("namespace %[1]s has no run of %[2]q; see: suture runbook list -n %[1]s", namespace, q.text)
	}
	switch current := slices.DeleteFunc(own, func(r v1alpha1.RunbookRun) bool { return !meant(r.Status.Phase) }); len(current) {
	case 0:
		return nil, fmt.Errorf("%[1]s/runbook/%[2]s has no run under way; see: suture runbook list -n %[1]s %[2]s", namespace, q.name)
	case 1:
		return &current[0], nil
	default:
		return nil, fmt.Errorf("%q could be the run %s or %s; say which", q.text, current[0].Name, current[1].Name)
	}
}

func approval(first, run *model.Run, spec *v1alpha1.RunbookRunSpec, by v1alpha1.Word) ([]string, error) {
	step, shown := run.Step(), report.RunOf(run)
	switch {
	case run.Status.Phase != v1alpha1.RunAwaitingApproval || step == nil:
		return nil, fmt.Errorf("%s is not waiting for approval, as it is %s; see: suture explain %s", run.Subject, shown.Phase, run.Args())
	case spec.Cancelled != nil:
		return nil, fmt.Errorf("%s has been cancelled, so there is nothing to approve", run.Subject)
	case first.UID != run.UID || len(first.Status.Steps) != len(run.Status.Steps):
		return nil, fmt.Errorf("%s has just gone on to the step %s, so nothing was approved; see: suture explain %s", run.Subject, step.Name, run.Args())
	}
	if i := slices.IndexFunc(spec.Approvals, func(a v1alpha1.StepApproval) bool { return a.Step == step.Name }); i >= 0 {
		return []string{fmt.Sprintf("The step %s of %s is already approved, by %s.", step.Name, run.Subject, cmp.Or(spec.Approvals[i].By, "someone"))}, nil
	}
	spec.Approvals = append(spec.Approvals, v1alpha1.StepApproval{Step: step.Name, Word: by})
	messages := []string{fmt.Sprintf("Approved the step %s of %s, as %s.", step.Name, run.Subject, by.By)}
	if asked := question(run.Status.Procedure, step.Name); asked != "" {
		messages = append(messages, "It asked: "+asked)
	}
	if len(shown.Ahead) > 0 {
		messages = append(messages, "The steps that follow are: "+strings.Join(shown.Ahead, ", ")+". Every other gate still applies.")
	}
	return messages, nil
}

func question(p *v1alpha1.Procedure, step string) string {
	if p == nil {
		return ""
	}
	for _, s := range p.Steps {
		if s.Name == step && s.Approval != nil {
			return s.Approval.Message
		}
	}
	return ""
}

func cancellation(_, run *model.Run, spec *v1alpha1.RunbookRunSpec, by v1alpha1.Word) ([]string, error) {
	switch phase := run.Status.Phase; {
	case phase.Ended():
		return nil, fmt.Errorf("%s has already ended as %s, so there is nothing to cancel", run.Subject, phase)
	case spec.Cancelled != nil:
		return []string{fmt.Sprintf("%s is already cancelled, by %s.", run.Subject, cmp.Or(spec.Cancelled.By, "someone"))}, nil
	case phase == v1alpha1.RunUndoing:
		return nil, fmt.Errorf("%s is already undoing its steps, so there is nothing to cancel; see: suture explain %s", run.Subject, run.Args())
	}
	spec.Cancelled = &by
	return []string{fmt.Sprintf("Cancelled %s, as %s. It takes no more steps, and undoes those that it can.", run.Subject, by.By)}, nil
}
