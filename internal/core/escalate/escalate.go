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
	// namespaceShare keeps one namespace from filling a Destination that hears of all.
	namespaceShare = v1alpha1.MaxMessages / 5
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
	messages, waiting := raise(d, kept, t)
	return statusOf(d, messages, waiting, a, now), dropped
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

// raise adds a message for each stalled record that has none, and counts those that there is no room for.
func raise(d *model.Destination, messages []v1alpha1.Message, t *model.Troubles) (_ []v1alpha1.Message, waiting int32) {
	open, shared, shares, untold := map[string]bool{}, map[string][]v1alpha1.Message{}, map[string]int{}, 0
	count := func(m v1alpha1.Message) {
		if shares[m.Subject.Namespace]++; m.EndedAt.IsZero() {
			open[m.ID], shared[m.Shared] = true, append(shared[m.Shared], m)
		}
		if m.Details != nil {
			untold++
		}
	}
	for _, m := range messages {
		count(m)
	}
	for _, r := range heard(d, t) {
		m := v1alpha1.Message{
			ID: idOf(r), Subject: r.Subject.Stored(), Reason: string(stall(r)), Shared: sharedBy(r), StartedAt: metav1.NewTime(r.Incident().Began), State: v1alpha1.MessageDue,
		}
		crowding := d.ClusterWide() && r.Subject.Namespace != "" && shares[r.Subject.Namespace] >= namespaceShare
		switch {
		case open[m.ID], outageSpeaks(d, r, t), m.Shared != "" && slices.ContainsFunc(shared[m.Shared], func(told v1alpha1.Message) bool { return speaksFor(&told, &m, t) }):
		case crowding || untold >= maxUntold || len(messages) >= v1alpha1.MaxMessages:
			waiting++
		default: // what is asked for again, as an approval may be, overtakes the news of its end
			m.Details = Details(r)
			messages = append(slices.DeleteFunc(messages, func(old v1alpha1.Message) bool { return old.ID == m.ID }), m)
			count(m)
		}
	}
	return messages, waiting
}

// speaksFor is false of a message that stays open for its own subject's sake, long after the trouble that it shared.
func speaksFor(told, m *v1alpha1.Message, t *model.Troubles) bool {
	r := t.Records[model.SubjectOf(told.Subject)]
	return r == nil || sharedBy(r) == told.Shared || m.StartedAt.Sub(told.StartedAt.Time) < time.Hour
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
