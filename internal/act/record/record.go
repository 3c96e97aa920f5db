// Package record writes Suture's own objects, and is the only writer of their status.
package record

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/kube/translate"
)

// Store writes records. Each write is guarded by the version that its decision saw.
type Store struct {
	Cluster *kube.Cluster
	// Sink hears the reply to each write before Write returns, so that no later decision misses it.
	Sink func(topology.Event)
}

// Write stores a change, and gives the record as far as it got. It fails with model.ErrStale if the record has moved on.
func (s *Store) Write(ctx context.Context, change model.RecordChange) (model.Record, error) {
	r := change.Record
	var steps []func(client.Object) error
	switch {
	case change.Remove:
		return r, s.remove(ctx, r)
	case change.Journal != nil && r.Unreadable != "":
		return r, errors.New("an unreadable journal is never overwritten")
	case r.Version == "":
		steps = append(steps, func(h client.Object) error { return s.create(ctx, h, change.Journal) })
	case change.Journal != nil:
		steps = append(steps, func(h client.Object) error { return s.patchJournal(ctx, h, change.Journal, r) })
	}
	if change.Status != nil {
		steps = append(steps, func(h client.Object) error { return replaceStatus(ctx, s.Cluster, h, change.Status) })
	}
	for _, step := range steps {
		h := Object(r)
		if err := step(h); err != nil {
			return r, s.explain(ctx, r, err)
		}
		r, _ = translate.Record(h)
		s.Sink(topology.RecordSeen{Record: r})
	}
	return r, nil
}

// Object gives the bare object of a record: its name, its version and its subject.
func Object(r model.Record) client.Object {
	meta := metav1.ObjectMeta{Namespace: r.Subject.Namespace, Name: r.Subject.RecordName(), ResourceVersion: r.Version}
	subject := r.Subject.Stored().Reference
	switch r.Subject.RecordSubject().Kind {
	case model.KindGroupRecord:
		return &v1alpha1.GroupHealth{ObjectMeta: meta, Spec: v1alpha1.GroupHealthSpec{Group: subject}}
	case model.KindNodeRecord:
		return &v1alpha1.NodeHealth{ObjectMeta: meta}
	default:
		return &v1alpha1.WorkloadHealth{ObjectMeta: meta, Spec: v1alpha1.WorkloadHealthSpec{Workload: subject}}
	}
}

func (s *Store) create(ctx context.Context, h client.Object, j model.Journal) error {
	text, err := journal.Encode(append(model.Journal{}, j...))
	if err != nil {
		return err
	}
	h.SetLabels(map[string]string{"app.kubernetes.io/managed-by": kube.FieldManager})
	h.SetAnnotations(map[string]string{v1alpha1.JournalAnnotation: text})
	return s.Cluster.Create(ctx, h)
}

// patchJournal removes an override or an approval in the same write that journals it, so that it is spent exactly once.
func (s *Store) patchJournal(ctx context.Context, h client.Object, j model.Journal, r model.Record) error {
	text, err := journal.Encode(j)
	if err != nil {
		return err
	}
	before := h.DeepCopyObject().(client.Object)
	if r.Override || r.Approval != nil {
		before.SetAnnotations(map[string]string{v1alpha1.OverrideAnnotation: "", v1alpha1.BareOverrideAnnotation: "", v1alpha1.ApprovalAnnotation: ""})
	}
	h.SetAnnotations(map[string]string{v1alpha1.JournalAnnotation: text})
	return s.Cluster.Patch(ctx, h, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
}

func (s *Store) remove(ctx context.Context, r model.Record) error {
	if err := s.Cluster.Delete(ctx, Object(r), client.Preconditions{ResourceVersion: &r.Version}); err != nil {
		return s.explain(ctx, r, err)
	}
	s.Sink(topology.RecordGone{Subject: r.Subject, UID: r.UID})
	return nil
}

// explain says why a write failed.
func (s *Store) explain(ctx context.Context, r model.Record, err error) error {
	h := Object(r) // a read must find nothing of what was not stored
	if s.catchUp(ctx, h, err, topology.RecordGone{Subject: r.Subject, UID: r.UID}, func(instead string) topology.Event {
		if current, genuine := translate.Record(h); genuine {
			return topology.RecordSeen{Record: current, Instead: instead}
		}
		return nil
	}) {
		return model.ErrStale
	}
	return fmt.Errorf("write %s: %w", r.Subject.RecordSubject().Short(), err)
}

// Acknowledge writes the status of a policy or a pause. No decision rests on that, so the watch may bring it back in its own time.
func (s *Store) Acknowledge(ctx context.Context, d model.Directive) error {
	meta := metav1.ObjectMeta{Namespace: d.Namespace, Name: d.Name, ResourceVersion: d.Version}
	o := map[model.Kind]client.Object{
		model.KindPolicy:        &v1alpha1.HealingPolicy{ObjectMeta: meta},
		model.KindClusterPolicy: &v1alpha1.ClusterHealingPolicy{ObjectMeta: meta},
		model.KindPause:         &v1alpha1.Pause{ObjectMeta: meta},
	}[d.Kind]
	switch err := replaceStatus(ctx, s.Cluster, o, &d.Status); {
	case apierrors.IsConflict(err) || apierrors.IsNotFound(err):
		return model.ErrStale
	case err != nil:
		return fmt.Errorf("write the status of %s: %w", d.Subject, err)
	}
	return nil
}

// replaceStatus replaces the whole status, if the object still has the version that it carries.
func replaceStatus[Status any](ctx context.Context, c client.Client, o client.Object, status *Status) error {
	patch, err := json.Marshal([]map[string]any{
		{"op": "replace", "path": "/metadata/resourceVersion", "value": o.GetResourceVersion()},
		{"op": "add", "path": "/status", "value": status},
	})
	if err != nil {
		return err
	}
	return c.Status().Patch(ctx, o, client.RawPatch(types.JSONPatchType, patch))
}
