package escalate

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

var (
	start  = time.Date(2030, 1, 31, 9, 0, 0, 0, time.UTC)
	outage = model.Subject{Kind: model.KindOutage, Name: "20300131-090000"}
)

func workload(namespace, name string) model.Subject {
	return model.Subject{Kind: model.KindDeployment, Namespace: namespace, Name: name}
}

// desk is one Destination, with the records around it.
type desk struct {
	t        *testing.T
	d        model.Destination
	troubles model.Troubles
	now      time.Time
	attempts Attempts
}

func newDesk(t *testing.T, namespace string, reasons ...string) *desk {
	k := &desk{t: t, now: start, attempts: Attempts{Edition: "1"}, troubles: model.Troubles{Records: map[model.Subject]*model.Record{}}}
	k.d.Namespace, k.d.Spec = namespace, v1alpha1.DestinationSpec{Webhook: &v1alpha1.Webhook{}, Reasons: reasons}
	return k
}

// says gives a subject's record a reason, in the incident that it is in or else in a new one.
func (k *desk) says(subject model.Subject, reason model.Reason) *model.Record {
	r := &model.Record{Subject: subject, UID: "uid"}
	began, stalled := k.now, metav1.ConditionFalse
	if old := k.troubles.Records[subject]; old != nil {
		began = old.Incident().Began
	}
	if reason.NeedsPerson() {
		stalled = metav1.ConditionTrue
	}
	r.Status = v1alpha1.HealthStatus{Phase: v1alpha1.Deferred, Reason: string(reason), Conditions: []metav1.Condition{
		{Type: v1alpha1.ConditionReady, Status: metav1.ConditionFalse, LastTransitionTime: metav1.NewTime(began)},
		{Type: v1alpha1.ConditionStalled, Status: stalled},
	}}
	k.troubles.Records[subject] = r
	return r
}

func (k *desk) review() (dropped []v1alpha1.Message) {
	k.now = k.now.Add(time.Second)
	k.d.Status, dropped = Review(&k.d, &k.troubles, k.attempts, k.now)
	k.attempts.Receipts = nil
	return dropped
}

// sends delivers what is due, and checks it.
func (k *desk) sends(want ...string) {
	k.t.Helper()
	k.review()
	var got []string
	for _, m := range k.d.Status.Messages {
		if m.State == v1alpha1.MessageDue {
			got = append(got, m.Subject.Name+" "+m.Reason+map[bool]string{false: " ended"}[m.EndedAt.IsZero()])
			k.attempts.Receipts = append(k.attempts.Receipts, Receipt{ID: m.ID, Ended: !m.EndedAt.IsZero(), At: k.now})
		}
	}
	if k.review(); !slices.Equal(got, want) {
		k.t.Errorf("it sent %q, not %q", got, want)
	}
}

func (k *desk) is(want model.Reason) {
	k.t.Helper()
	if got := k.d.Status.Conditions[0]; got.Reason != string(want) {
		k.t.Errorf("it is %+v, not %s", got, want)
	}
}

func TestAnIncidentHasOneMessageWhateverItsReasons(t *testing.T) {
	k, web := newDesk(t, "shop"), workload("shop", "web")
	k.says(web, model.ReasonBackOff)
	k.sends()
	k.says(web, model.ReasonBlockedByPDB)
	k.sends("web BlockedByPDB")
	for _, reason := range []model.Reason{model.ReasonAttemptOpen, model.ReasonBlockedByPDB, model.ReasonLatched} {
		k.says(web, reason)
		k.sends()
	}
	delete(k.troubles.Records, web)
	k.says(web, model.ReasonLatched)
	k.sends("web BlockedByPDB ended", "web Latched")
	k.says(web, model.ReasonWorkloadGone)
	k.sends("web Latched ended")
	if len(k.d.Status.Messages) > 0 {
		t.Errorf("it keeps %+v", k.d.Status.Messages)
	}
}

func TestAnApprovalIsAMessageOfItsOwn(t *testing.T) {
	k, book := newDesk(t, "shop"), model.Subject{Kind: model.KindRunbook, Namespace: "shop", Name: "undo"}
	k.says(book, model.ReasonAwaitingApproval).Status.Message = "Fence it?"
	k.sends("undo AwaitingApproval")
	k.says(book, model.ReasonAwaitingApproval).Status.Message = "Promote it?"
	k.sends("undo AwaitingApproval ended", "undo AwaitingApproval")
	k.says(book, model.ReasonRunFailed)
	k.sends("undo AwaitingApproval ended", "undo RunFailed")
	k.says(book, model.ReasonAwaitingApproval)
	k.sends("undo AwaitingApproval")
}

func TestWhoHearsOfWhat(t *testing.T) {
	for _, c := range []struct {
		namespace     string
		reasons, want []string
		is            model.Reason
	}{
		{"shop", nil, []string{"api BadRelease", "web Latched"}, model.ReasonActive},
		{"shop", []string{"Latched", "latched"}, []string{"web Latched"}, model.ReasonInvalidDestination},
		{v1alpha1.SystemNamespace, []string{"Latched"}, []string{"n1 Latched", "db Latched", "web Latched"}, model.ReasonActive},
	} {
		k := newDesk(t, c.namespace, c.reasons...)
		k.says(workload("shop", "web"), model.ReasonLatched)
		k.says(workload("shop", "api"), model.ReasonBadRelease)
		k.says(workload("bank", "db"), model.ReasonLatched)
		k.says(model.Subject{Kind: model.KindNode, Name: "n1"}, model.ReasonLatched)
		k.sends(c.want...)
		k.is(c.is)
	}
}

func TestSharedTroubleHasOneMessage(t *testing.T) {
	for namespace, want := range map[string][2][]string{
		"shop":                   {{"a MassStop", "x MassStop"}, nil},
		v1alpha1.SystemNamespace: {{"x MassStop"}, {outage.Name + " SharedOutage"}},
	} {
		k := newDesk(t, namespace)
		for _, name := range []string{"a", "b", "c"} {
			k.says(workload("shop", name), model.ReasonMassStop).Status.Culprit = outage.Stored()
		}
		k.says(workload("shop", "x"), model.ReasonMassStop)
		k.says(workload("shop", "y"), model.ReasonMassStop)
		k.sends(want[0]...)
		k.says(outage, model.ReasonSharedOutage)
		k.sends(want[1]...)
		k.says(outage, model.ReasonReleasing)
		k.sends()
	}
}

func TestANamespaceOutOfSightEndsNothing(t *testing.T) {
	k := newDesk(t, v1alpha1.SystemNamespace)
	k.says(workload("shop", "web"), model.ReasonLatched)
	k.sends("web Latched")
	k.troubles = model.Troubles{Unseen: map[string]bool{"shop": true}}
	k.sends()
	k.troubles.Unseen = nil
	k.sends("web Latched ended")
}

func TestWhatEndsUntoldIsKeptForADay(t *testing.T) {
	k := newDesk(t, "shop")
	k.says(workload("shop", "web"), model.ReasonLatched).Status.Message = "Run this."
	k.review()
	clear(k.troubles.Records)
	k.review()
	k.now = k.now.Add(giveUpAfter - time.Minute)
	if k.review(); k.d.Status.Undelivered != 1 || k.d.Status.Open != 0 || k.d.Status.Messages[0].Details.Advice != "Run this." {
		t.Errorf("the status is %+v", k.d.Status)
	}
	k.now = k.now.Add(time.Minute)
	if dropped := k.review(); len(dropped) != 1 || len(k.d.Status.Messages) > 0 {
		t.Errorf("it dropped %+v, and kept %+v", dropped, k.d.Status.Messages)
	}
}

// The write that took a receipt in may have landed, and ended the message, though its reply was lost.
func TestAReceiptIsNotTakenForThatOfTheEnd(t *testing.T) {
	k := newDesk(t, "shop")
	id := idOf(k.says(workload("shop", "web"), model.ReasonLatched))
	k.review()
	clear(k.troubles.Records)
	k.attempts.Receipts = []Receipt{{ID: id, At: k.now}}
	k.review()
	k.attempts.Receipts = []Receipt{{ID: id, At: k.now}}
	k.sends("web Latched ended")
}

func TestAStatusIsBoundedWhateverTheRecordsSay(t *testing.T) {
	k, worst := newDesk(t, v1alpha1.SystemNamespace), strings.Repeat("<", 2*v1alpha1.MaxText)
	for i := range v1alpha1.MaxMessages + 1 {
		r := k.says(workload(fmt.Sprintf("%063d", i), fmt.Sprintf("%0253d", i)), model.ReasonLatched)
		r.Status.Summary, r.Status.Message = worst, worst
		r.Journal = slices.Repeat(model.Journal{{Time: start, Action: model.StepRestartPod, Outcome: model.Failed, Message: worst}}, 6)
	}
	for round := 1; round <= v1alpha1.MaxMessages/maxUntold; round++ {
		k.review()
		stored, err := json.Marshal(k.d.Status)
		const etcdTakes = 3 << 19
		if err != nil || len(stored) > etcdTakes || len(k.d.Status.Messages) != round*maxUntold || int(k.d.Status.Undelivered) != v1alpha1.MaxMessages+1-(round-1)*maxUntold {
			t.Fatalf("in round %d it has %d messages in %d bytes: %v", round, len(k.d.Status.Messages), len(stored), err)
		}
		for _, m := range k.d.Status.Messages {
			k.attempts.Receipts = append(k.attempts.Receipts, Receipt{ID: m.ID, At: k.now})
		}
	}
	k.sends()
	k.is(model.ReasonFull)
}

func TestOnlyThisIncidentsAttemptsWereTried(t *testing.T) {
	r := newDesk(t, "shop").says(workload("shop", "web"), model.ReasonLatched)
	pods := []model.Target{{Placement: model.Placement{Name: "web-1"}}, {}}
	r.Journal = model.Journal{
		{ID: 1, Time: start.Add(-time.Hour), Action: model.StepRestartPod, Outcome: model.Succeeded, Targets: pods},
		{ID: 2, Time: start, Action: model.StepRestartPod, Outcome: model.Deferred},
		{ID: 3, Time: start, Action: model.StepRestartPod, Outcome: model.Failed, Targets: pods, Message: "It\ncrashed."},
		{ID: 4, Time: start, Action: model.StepLatch, Outcome: model.Latched},
	}
	if got := tried(r); !slices.Equal(got, []string{"2030-01-31T09:00:00Z RESTART_POD web-1 and 1 more: Failed. It crashed."}) {
		t.Errorf("it tried %q", got)
	}
}

func TestAStatusOfVersion1IsStillUnderstood(t *testing.T) {
	const stored = `{"version": 1, "messages": [{"id": "5c11eb75db3932c34417424e6a74e5bc-d0c455ce", "reason": "AwaitingApproval", "state": "Sent",
		"subject": {"kind": "Runbook", "name": "undo", "namespace": "shop"}, "startedAt": "2030-01-31T09:00:00Z", "sentAt": "2030-01-31T09:00:01Z"}]}`
	k := newDesk(t, "shop")
	if err := json.Unmarshal([]byte(stored), &k.d.Status); err != nil {
		t.Fatal(err)
	}
	k.says(model.Subject{Kind: model.KindRunbook, Namespace: "shop", Name: "undo"}, model.ReasonAwaitingApproval).Status.Message = "Go on?"
	k.sends()
	clear(k.troubles.Records)
	k.sends("undo AwaitingApproval ended")
}

func TestAnOldMessageSpeaksForNoLaterMassStop(t *testing.T) {
	k := newDesk(t, v1alpha1.SystemNamespace)
	k.says(workload("a", "old"), model.ReasonMassStop)
	k.sends("old MassStop")
	k.says(workload("a", "old"), model.ReasonLatched)
	k.now = k.now.Add(72 * time.Hour)
	k.says(workload("b", "one"), model.ReasonMassStop)
	k.says(workload("b", "two"), model.ReasonMassStop)
	k.sends("one MassStop")
}

func TestNoNamespaceFillsTheClustersDestination(t *testing.T) {
	k := newDesk(t, v1alpha1.SystemNamespace)
	for i := range v1alpha1.MaxMessages {
		k.says(workload("a", fmt.Sprint("w", i)), model.ReasonBadRelease)
	}
	for range v1alpha1.MaxMessages / maxUntold {
		k.review()
		for _, m := range k.d.Status.Messages {
			k.attempts.Receipts = append(k.attempts.Receipts, Receipt{ID: m.ID, At: k.now})
		}
	}
	if k.review(); k.d.Status.Undelivered != v1alpha1.MaxMessages-namespaceShare {
		t.Errorf("%d are undelivered", k.d.Status.Undelivered)
	}
	k.says(model.Subject{Kind: model.KindNode, Name: "n"}, model.ReasonHandOffFailed)
	k.sends("n HandOffFailed")
}
