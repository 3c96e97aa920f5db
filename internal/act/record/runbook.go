package record

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/kube/translate"
)

// WriteRunbook replaces a Runbook's status. It fails with model.ErrStale if the Runbook has moved on.
func (s *Store) WriteRunbook(ctx context.Context, b model.Runbook) error {
	o := &v1alpha1.Runbook{ObjectMeta: metav1.ObjectMeta{Namespace: b.Namespace, Name: b.Name, ResourceVersion: b.Version}}
	return s.takeIn(ctx, o, replaceStatus(ctx, s.Cluster, o, &b.Status), topology.RunbookGone{Runbook: b.Ref}, func(instead string) topology.Event {
		return topology.RunbookSeen{Runbook: translate.Runbook(o), Instead: instead}
	})
}

// MakeRun creates a run. It fails with model.ErrStale if there is one of that name.
func (s *Store) MakeRun(ctx context.Context, r model.Run) error {
	o := runObject(r)
	o.Labels, o.Spec = map[string]string{"app.kubernetes.io/managed-by": kube.FieldManager, v1alpha1.RunbookLabel: r.Spec.Runbook}, r.Spec
	return s.takeInRun(ctx, r, o, s.Cluster.Create(ctx, o))
}

// WriteRun stores a change, and gives the run as it then stands. It fails with model.ErrStale if the run has moved on.
func (s *Store) WriteRun(ctx context.Context, change model.RunChange) (model.Run, error) {
	r, o := change.Run, runObject(change.Run)
	if change.Remove {
		err := s.Cluster.Delete(ctx, o, client.Preconditions{ResourceVersion: &r.Version})
		if err != nil {
			return r, s.takeInRun(ctx, r, o, err)
		}
		s.Sink(topology.RunGone{Runbook: r.Runbook(), Run: r.Ref})
		return r, nil
	}
	if err := s.takeInRun(ctx, r, o, replaceStatus(ctx, s.Cluster, o, &change.Status)); err != nil {
		return r, err
	}
	return translate.Run(o), nil
}

func runObject(r model.Run) *v1alpha1.RunbookRun {
	return &v1alpha1.RunbookRun{ObjectMeta: metav1.ObjectMeta{Namespace: r.Namespace, Name: r.Name, ResourceVersion: r.Version}}
}

func (s *Store) takeInRun(ctx context.Context, r model.Run, o *v1alpha1.RunbookRun, err error) error {
	return s.takeIn(ctx, o, err, topology.RunGone{Runbook: r.Runbook(), Run: r.Ref}, func(instead string) topology.Event {
		return topology.RunSeen{Run: translate.Run(o), Instead: instead}
	})
}
