package install

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/medik8s"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/kube/translate"
)

// remediations names those that Suture has not taken back. To end one may bring a fenced node back, so that is left to a person.
// It gives none where the records are gone or, as with an earlier release's roles, may not be listed.
func remediations(ctx context.Context, cluster *kube.Cluster) (left []model.Ref, err error) {
	var records v1alpha1.NodeHealthList
	if err := cluster.List(ctx, &records); err != nil && !apierrors.IsNotFound(err) && !apierrors.IsForbidden(err) {
		return nil, cluster.Explain("list", kube.NodeRecords, err)
	}
	for i := range records.Items {
		record, _ := translate.Record(&records.Items[i])
		if s := journal.Read(record.Journal, time.Now()).HandOff; s.Out() {
			left = append(left, medik8s.RemediationOf(s.Template, record.Subject.Name))
		}
	}
	return left, nil
}
