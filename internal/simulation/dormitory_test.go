package simulation

import (
	"context"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/field"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/saved"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/kube/translate"
)

// dormitory is what the API server holds for the one namespace that sleeps.
type dormitory struct {
	sleepInfo   *kubegreen.SleepInfo
	sleepRecord *v1alpha1.SleepRecord
}

// slumber is what sleep leaves on a Deployment.
type slumber struct {
	// sleeps is true if Suture watches it for sleep, and version is its resourceVersion.
	sleeps  bool
	version string
	// savedState is its annotation, and saved the count in that.
	savedState string
	saved      int
	// woke is the time of sleep's last write. Lulled is true while the count is still the one that that wrote.
	woke   time.Time
	lulled bool
	// sleptOn is the generation that it last went to sleep with.
	sleptOn int64
	// wanted is the count that a person last gave it.
	wanted int
	// atZero is when it last had no replicas. seenUp is true if, since sleep's last write, it has had some for long enough for Suture to act on that.
	atZero time.Time
	seenUp bool
}

func (w *world) noteWaking(a *app, now time.Time) {
	const longestRetry = 70 * time.Second // more than Suture waits to repeat a write that drops a saved count
	if a.replicas == 0 {
		a.atZero = now
	}
	a.seenUp = a.seenUp || now.Sub(model.Later(a.atZero, w.lastHindered)) >= longestRetry
}

func (a *app) sleeperEvent() topology.Event {
	d := a.manifest
	d.Name, d.UID, d.ResourceVersion, d.Spec.Replicas = a.Name, types.UID(a.String()), a.version, new(int32(a.replicas))
	if d.Annotations = a.annotations(); a.lulled {
		d.ManagedFields = []metav1.ManagedFieldsEntry{{Manager: kube.SleepManager, FieldsV1: metav1.NewFieldsV1(`{"f:spec":{"f:replicas":{}}}`)}}
	}
	return translate.Sleeper(&d)
}

func (a *app) annotations() map[string]string {
	annotations := map[string]string{}
	if a.savedState != "" {
		annotations[v1alpha1.SavedAnnotation] = a.savedState
	}
	if a.excluded {
		annotations[v1alpha1.ExcludeMark] = "true"
	}
	return annotations
}

// schedule makes a SleepInfo whose night has begun, and lasts for so long. With no time at all, it deletes it.
func (w *world) schedule(namespace string, night time.Duration) {
	if old := w.sleepInfo; old != nil {
		w.sleepInfo = nil
		w.stream(ofRules, string(old.UID), func() topology.Event { return topology.SleepInfoGone{SleepInfo: translate.SleepInfo(old).Ref} })
	}
	in := func(d time.Duration) kubegreen.TimeOfDay {
		return kubegreen.TimeOfDay(w.now().UTC().Add(d).Format("15:04"))
	}
	if night > 0 {
		w.storeSleepInfo(&kubegreen.SleepInfo{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "nights", UID: types.UID(w.nextVersion()), Generation: 1, CreationTimestamp: w.stamp()},
			Spec:       kubegreen.SleepInfoSpec{Weekdays: intstr.FromString("*"), SleepAt: in(0), WakeUpAt: in(night + time.Minute)},
		})
	}
}

func (w *world) storeSleepInfo(o *kubegreen.SleepInfo) {
	w.sleepInfo, o.ResourceVersion = o, w.nextVersion()
	w.stream(ofRules, string(o.UID), func() topology.Event { return topology.SleepInfoSeen{SleepInfo: translate.SleepInfo(o)} })
}

func (w *world) sleepEvents() topology.Several {
	if w.sleepInfo == nil {
		return w.sleepRecordEvents()
	}
	return append(w.sleepRecordEvents(), topology.SleepInfoSeen{SleepInfo: translate.SleepInfo(w.sleepInfo)})
}

func (w *world) sleepRecordEvents() topology.Several {
	if w.sleepRecord == nil {
		return nil
	}
	return topology.Several{topology.SleepRecordSeen{Record: translate.SleepRecord(w.sleepRecord)}}
}

// answerInquiries finds that kube-green has left nothing.
func (w *world) answerInquiries() {
	for _, q := range w.suture.inquiries {
		w.suture.hear(topology.InquiryAnswered{For: q.For, Topic: q.Topic, Answer: &model.Answer{Of: q.Of, Asked: time.Now()}})
	}
	w.suture.inquiries = nil
}

func (r *replica) WriteSleepRecord(ctx context.Context, d model.SleepDecision) error {
	known := d.Dormitory.Record
	err := r.write(ctx, func() error {
		if (r.sleepRecord == nil) != (known.Version == "") || (r.sleepRecord != nil && r.sleepRecord.ResourceVersion != known.Version) {
			return model.ErrStale
		}
		r.sleepRecord, r.lastWritten = nil, known.Subject
		var stored topology.Event = topology.SleepRecordGone{Record: known.Ref}
		if !d.RemoveRecord {
			meta := metav1.ObjectMeta{Namespace: known.Namespace, Name: known.Name, ResourceVersion: r.nextVersion(), UID: types.UID(known.UID)}
			if known.Version == "" {
				meta.UID = types.UID(meta.ResourceVersion)
			}
			r.sleepRecord = &v1alpha1.SleepRecord{ObjectMeta: meta, Spec: *d.Record.DeepCopy()}
			stored = r.sleepRecordEvents()
		}
		r.stream(ofRecords, known.String(), func() topology.Event { return stored })
		return nil
	})
	if replied(err) && r.sleepRecord == nil {
		r.hear(topology.SleepRecordGone{Record: known.Ref})
	} else if replied(err) {
		r.hear(topology.SleepRecordSeen{Record: translate.SleepRecord(r.sleepRecord), Instead: known.Version})
	}
	return err
}

func (r *replica) WriteSleepStatus(ctx context.Context, s model.SleepStanding) error {
	err := r.write(ctx, func() error {
		if r.sleepInfo == nil || r.sleepInfo.ResourceVersion != s.SleepInfo.Version {
			return model.ErrStale
		}
		o := r.sleepInfo.DeepCopy()
		o.Status, r.lastWritten = *s.Status.DeepCopy(), s.SleepInfo.Subject
		o.ManagedFields = []metav1.ManagedFieldsEntry{{Manager: kube.FieldManager, FieldsV1: metav1.NewFieldsV1(`{"f:status":{"f:lastScheduleTime":{}}}`)}}
		r.storeSleepInfo(o)
		return nil
	})
	if replied(err) && r.sleepInfo == nil {
		r.hear(topology.SleepInfoGone{SleepInfo: s.SleepInfo.Ref})
	} else if replied(err) {
		r.hear(topology.SleepInfoSeen{SleepInfo: translate.SleepInfo(r.sleepInfo), Instead: s.SleepInfo.Version})
	}
	return err
}

// amend changes a Deployment and saves what it was, in one write that goes through only from the values that were decided on.
func (r *replica) amend(ctx context.Context, action model.Action) (version string, err error) {
	a, changes := r.app(action.Target.Subject), action.Edit.Changes
	if state := action.Edit.Save; state != nil {
		whole := *state
		whole.Changes = changes
		keep, err := saved.Keep(whole)
		r.must(err)
		changes = append(changes[:len(changes):len(changes)], keep)
	}
	err = r.act(ctx, func() error {
		o := &unstructured.Unstructured{Object: model.Document{"metadata": model.Document{}, "spec": model.Document{"replicas": int64(a.replicas)}}}
		if o.SetAnnotations(a.annotations()); !field.Due(o.Object, changes...) {
			return errChanged
		}
		after, err := field.Apply(o.Object, changes)
		r.must(err)
		r.storeSleeper(action, a, &unstructured.Unstructured{Object: after})
		version = a.version
		return nil
	})
	return version, err
}

func (w *world) storeSleeper(action model.Action, a *app, o *unstructured.Unstructured) {
	was := a.replicas
	_, err := fmt.Sscan(field.Get(o.Object, "/spec/replicas"), &a.replicas)
	w.must(err)
	if a.wanted == 0 && !a.seenUp && a.replicas == a.saved { // a person scaled it up and down again, and left it as sleep had
		a.wanted = a.saved
	}
	a.savedState, a.saved, a.woke, a.sleptOn = o.GetAnnotations()[v1alpha1.SavedAnnotation], 0, w.now(), a.generation
	if state, err := saved.Decode(a.savedState); err == nil {
		_, err = fmt.Sscan(state.Changes[0].From, &a.saved)
		w.must(err)
	}
	a.lulled, a.seenUp, w.lastWritten = a.lulled || a.replicas != was, false, a.Subject
	clear(w.underWay) // a sleep ends the attempts on its clients too
	w.checkSleeper(action, a)
	w.report(a)
}
