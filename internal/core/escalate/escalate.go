// Package escalate says which messages a Destination is owed. It compares the stored records with the Destination's
// stored status, and remembers nothing else, so every leader finds the same ones due.
package escalate

import (
	"cmp"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

const (
	// Version is that of the status that this release writes, and the latest that it reads.
	Version = 1
	// maxUntold bounds the messages that carry their details, so that a status fits in etcd whatever they say.
	maxUntold = 50
	// giveUpAfter is how long the end of an incident is still worth telling.
	giveUpAfter = 24 * time.Hour
	// linger is how long Alertmanager is reminded of an end, as a replica of it may have missed that.
	linger = 5 * time.Minute
)

// Receipt is a destination's last word on one piece of news.
type Receipt struct {
	ID    string
	Ended bool
	At    time.Time
	// RefusedUnder is empty if the news was taken.
	RefusedUnder string
}

// Attempts are what the sender has learned that the status may not yet say.
type Attempts struct {
	Receipts []Receipt
	// Edition tells each spec, with its Secrets, from the others. It is empty while there is no way to send.
	Edition string
	// Obstacle is why nothing can be sent, and Failure why the last call failed. Either may be zero.
	Obstacle, Failure model.Verdict
}

// Review gives the status that a Destination should have, and the messages that it gives up on.
func Review(d *model.Destination, t *model.Troubles, a Attempts, now time.Time) (status v1alpha1.DestinationStatus, dropped []v1alpha1.Message) {
	var kept []v1alpha1.Message
	for _, m := range d.Status.Messages {
		m = settled(m, a)
		if m.EndedAt.IsZero() && over(&m, t) {
			m.EndedAt, m.State, m.RefusedUnder = model.Second(model.Later(now, m.StartedAt.Time)), v1alpha1.MessageDue, ""
		}
		switch {
		case m.EndedAt.IsZero():
		case m.State != v1alpha1.MessageSent && now.Sub(m.EndedAt.Time) >= giveUpAfter:
			dropped = append(dropped, m)
			continue
		case m.State == v1alpha1.MessageSent && (d.Service() != model.Alertmanager || now.Sub(m.SentAt.Time) >= linger):
			continue
		}
		kept = append(kept, m)
	}
	return statusOf(d, raise(d, kept, t), a, now), dropped
}

// settled takes in what has come of sending a message. A receipt that has been taken in before changes nothing.
func settled(m v1alpha1.Message, a Attempts) v1alpha1.Message {
	for _, r := range a.Receipts {
		switch {
		case r.ID != m.ID || r.Ended == m.EndedAt.IsZero():
		case r.RefusedUnder != "":
			m.State, m.RefusedUnder = v1alpha1.MessageRefused, r.RefusedUnder
		default:
			m.State, m.SentAt, m.Details = v1alpha1.MessageSent, model.Second(r.At), nil
		}
	}
	if m.State == v1alpha1.MessageRefused && a.Edition != "" && a.Edition != m.RefusedUnder {
		m.State, m.RefusedUnder = v1alpha1.MessageDue, ""
	}
	return m
}

// over is true once a message's person is no longer needed.
func over(m *v1alpha1.Message, t *model.Troubles) bool {
	if t.Unseen[m.Subject.Namespace] {
		return false
	}
	r := t.Records[model.SubjectOf(m.Subject)]
	switch {
	case r == nil:
		return true
	case model.Reason(m.Reason) == model.ReasonAwaitingApproval:
		return stall(r) != model.ReasonAwaitingApproval || idOf(r) != m.ID
	default: // a latch keeps the record of what has been deleted, for a week
		gone := []model.Reason{model.ReasonWorkloadGone, model.ReasonNodeGone, model.ReasonRunbookGone}
		return r.Incident().Trace() != m.ID || slices.Contains(gone, model.Reason(r.Status.Reason))
	}
}

// raise adds a message for each stalled record that has none, as far as there is room.
func raise(d *model.Destination, messages []v1alpha1.Message, t *model.Troubles) []v1alpha1.Message {
	open, told, untold := map[string]bool{}, map[string]bool{}, 0
	for _, m := range messages {
		if m.EndedAt.IsZero() {
			open[m.ID], told[m.Shared] = true, true
		}
		if m.Details != nil {
			untold++
		}
	}
	for _, r := range heard(d, t) {
		id, shared := idOf(r), sharedBy(r)
		if open[id] || (shared != "" && told[shared]) || outageSpeaks(d, r, t) {
			continue
		}
		if untold >= maxUntold || len(messages) >= v1alpha1.MaxMessages {
			break
		}
		// What is asked for again, as an approval may be, overtakes the news of its end.
		messages = slices.DeleteFunc(messages, func(m v1alpha1.Message) bool { return m.ID == id })
		messages = append(messages, v1alpha1.Message{
			ID: id, Subject: r.Subject.Stored(), Reason: string(stall(r)), Shared: shared,
			StartedAt: metav1.NewTime(r.Incident().Began), State: v1alpha1.MessageDue, Details: Details(r),
		})
		told[shared] = true
		untold++
	}
	return messages
}

// heard gives the stalled records that a Destination hears of, oldest first.
func heard(d *model.Destination, t *model.Troubles) []*model.Record {
	records := slices.DeleteFunc(slices.Collect(maps.Values(t.Records)), func(r *model.Record) bool {
		return (!d.ClusterWide() && r.Subject.Namespace != d.Namespace) || !wants(d, stall(r)) || r.Incident().IsZero()
	})
	slices.SortFunc(records, func(a, b *model.Record) int {
		return cmp.Or(a.Incident().Began.Compare(b.Incident().Began), a.Subject.Compare(b.Subject))
	})
	return records
}

func wants(d *model.Destination, reason model.Reason) bool {
	return reason != "" && (len(d.Spec.Reasons) == 0 || slices.Contains(d.Spec.Reasons, string(reason)))
}

// outageSpeaks is true of a member of an outage whose own message is on its way, as its record may be the later to be written.
func outageSpeaks(d *model.Destination, r *model.Record, t *model.Troubles) bool {
	outage := model.SubjectOf(r.Status.Culprit)
	if outage.Kind != model.KindOutage || r.Subject.Kind == model.KindOutage || !d.ClusterWide() || !wants(d, model.ReasonSharedOutage) {
		return false
	}
	own := t.Records[outage]
	return own == nil || own.Status.Phase == "" || stall(own) == model.ReasonSharedOutage
}
