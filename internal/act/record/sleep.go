package record

import (
	"context"
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/kube/translate"
)

// WriteSleepRecord stores or removes a decision's record. It fails with model.ErrStale if that has moved on.
func (s *Store) WriteSleepRecord(ctx context.Context, d model.SleepDecision) error {
	err := s.writeSleepRecord(ctx, d)
	tried := topology.SleepTried{Target: d.Dormitory.Subject}
	if err != nil && !errors.Is(err, model.ErrStale) {
		tried.Try = model.Try{Of: "record", Failure: model.Verdict{Reason: model.ReasonCannotAct, Message: model.Line("Nothing is put to sleep until this can be stored: " + err.Error())}}
	}
	s.Sink(tried)
	return err
}

func (s *Store) writeSleepRecord(ctx context.Context, d model.SleepDecision) (err error) {
	r := d.Dormitory.Record
	gone := topology.SleepRecordGone{Record: r.Ref}
	o := &v1alpha1.SleepRecord{ObjectMeta: metav1.ObjectMeta{
		Namespace: r.Namespace, Name: r.Name, ResourceVersion: r.Version, Labels: map[string]string{"app.kubernetes.io/managed-by": kube.FieldManager},
	}}
	switch {
	case d.RemoveRecord:
		if err = s.Cluster.Delete(ctx, o, client.Preconditions{ResourceVersion: &r.Version}); err == nil {
			s.Sink(gone)
			return nil
		}
	case r.Version == "":
		o.Spec = *d.Record.DeepCopy()
		err = s.Cluster.Create(ctx, o)
	default:
		o.Spec = *d.Record.DeepCopy()
		err = s.Cluster.Update(ctx, o)
	}
	if err != nil { // a read must find nothing of what was not stored
		o.Spec = v1alpha1.SleepRecordSpec{}
	}
	return s.takeIn(ctx, o, err, gone, func(instead string) topology.Event {
		return topology.SleepRecordSeen{Record: translate.SleepRecord(o), Instead: instead}
	})
}

// WriteSleepStatus replaces a SleepInfo's status. It fails with model.ErrStale if the SleepInfo has moved on.
func (s *Store) WriteSleepStatus(ctx context.Context, standing model.SleepStanding) error {
	info := standing.SleepInfo
	o := &kubegreen.SleepInfo{ObjectMeta: metav1.ObjectMeta{Namespace: info.Namespace, Name: info.Name, ResourceVersion: info.Version}}
	err := replaceStatus(ctx, s.Cluster, o, &standing.Status)
	return s.takeIn(ctx, o, err, topology.SleepInfoGone{SleepInfo: info.Ref}, func(instead string) topology.Event {
		seen := topology.SleepInfoSeen{SleepInfo: translate.SleepInfo(o), Instead: instead}
		if err == nil { // kube-green's CRD drops most of it, and it would be written again and again
			seen.SleepInfo.Status, seen.Instead = standing.Status, o.ResourceVersion
		}
		return seen
	})
}
