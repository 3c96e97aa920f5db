package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	authenticationv1 "k8s.io/api/authentication/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/core/report"
	"suture.dev/suture/internal/kube"
)

const usualApproval = 15 * time.Minute

func (a *app) approve() *cobra.Command {
	var length time.Duration
	var rack model.Subject
	cmd := &cobra.Command{
		Use:   "approve rack/NAME",
		Short: "Let Suture taint all of a blamed rack, its healthy nodes included",
		Long: `Let Suture taint all of a rack that is waiting for approval, its healthy nodes included.
The approval names the nodes that the rack has now, expires, and is journalled.
Every other gate still applies. See the case first, with: suture explain rack/NAME
For the run of a Runbook, use: suture runbook approve`,
		Example: "  suture approve rack/r12\n  suture approve rack/r12 --for 1h",
		PreRunE: func(_ *cobra.Command, args []string) (err error) {
			if length < time.Second || length > policy.LongestApproval {
				return errors.New("--for must be from 1s to 24h, such as 15m")
			}
			rack, err = oneRack(args)
			return err
		},
		RunE: a.command(func(ctx context.Context, cluster *kube.Cluster, _ []string) (document, error) {
			return approve(ctx, cluster, rack, time.Now().Add(length))
		}),
	}
	cmd.Flags().DurationVar(&length, "for", usualApproval, "How long Suture has to act on it; 24h at most")
	return cmd
}

func oneRack(args []string) (model.Subject, error) {
	q := queryOf(args)
	if q.name == "" || (q.kind != "" && !q.is(model.KindRack)) || len(validation.IsValidLabelValue(q.name)) > 0 {
		return model.Subject{}, errors.New("name one rack, as in: suture approve rack/r12; for the run of a Runbook, use: suture runbook approve")
	}
	return model.Subject{Kind: model.KindRack, Name: q.name}, nil
}

func approve(ctx context.Context, cluster *kube.Cluster, rack model.Subject, expires time.Time) (document, error) {
	who, err := whoAmI(ctx, cluster)
	if err != nil {
		return nil, err
	}
	approval := model.Approval{
		Version: model.ApprovalVersion, Action: model.StepCordonRack, By: who, Expires: model.Second(expires).Time,
	}
	// The operator may write the record between the read and the write. Each try approves only what it has read.
	err = retry.RetryOnConflict(retry.DefaultRetry, func() error {
		h, err := awaitingApproval(ctx, cluster, rack)
		if err != nil {
			return err
		}
		approval.Nodes = nil
		for _, node := range h.Status.Affected {
			approval.Nodes = append(approval.Nodes, node.Name)
		}
		return cluster.Explain("patch", kube.GroupRecords, annotate(ctx, cluster, h, approval))
	})
	if err != nil {
		return nil, err
	}
	return receipt([]report.Object{report.ObjectOf(rack.RecordSubject())}, approved(rack, approval)...), nil
}

func whoAmI(ctx context.Context, cluster *kube.Cluster) (string, error) {
	var who authenticationv1.SelfSubjectReview
	err := cluster.Create(ctx, &who)
	return model.Line(who.Status.UserInfo.Username), cluster.Explain("create", kube.SelfReviews, err)
}

func awaitingApproval(ctx context.Context, cluster *kube.Cluster, rack model.Subject) (*v1alpha1.GroupHealth, error) {
	h := &v1alpha1.GroupHealth{}
	switch err := cluster.Get(ctx, client.ObjectKey{Name: rack.RecordName()}, h); {
	case apierrors.IsNotFound(err):
		return nil, fmt.Errorf("there is no record of trouble with %s, so nothing to approve; see: suture status -A; for the run of a Runbook, use: suture runbook approve", rack)
	case err != nil:
		return nil, cluster.Explain("get", kube.GroupRecords, err)
	case model.Reason(h.Status.Reason) != model.ReasonAwaitingApproval || len(h.Status.Affected) == 0:
		return nil, fmt.Errorf("%[1]s is not waiting for approval, as its reason is %[2]s; see: suture explain %[1]s", rack, cmp.Or(h.Status.Reason, "not yet written"))
	}
	return h, nil
}

func annotate(ctx context.Context, cluster *kube.Cluster, h *v1alpha1.GroupHealth, approval model.Approval) error {
	text, err := json.Marshal(approval)
	if err != nil {
		return err
	}
	before := h.DeepCopy()
	metav1.SetMetaDataAnnotation(&h.ObjectMeta, v1alpha1.ApprovalAnnotation, string(text))
	return cluster.Patch(ctx, h, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
}

func approved(rack model.Subject, a model.Approval) []string {
	messages := []string{fmt.Sprintf("Approved %s on %s, as %s. Until %s, Suture may taint:", a.Action, rack, a.By, a.Expires.Format(time.RFC3339))}
	for _, node := range a.Nodes {
		messages = append(messages, "- node/"+node)
	}
	return append(messages, "Every other gate still applies. To follow it: suture journal "+rack.Short())
}
