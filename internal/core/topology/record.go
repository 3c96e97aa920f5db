package topology

import (
	"cmp"
	"time"

	"k8s.io/apimachinery/pkg/util/resourceversion"

	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
)

// records are all that are known, with the few that each Snapshot must look at.
type records struct {
	all map[model.Subject]*filed
	// due are those that need a look whatever their subjects do. No other does before nextDue.
	due     map[model.Subject]bool
	nextDue time.Time
	// trials has those of late, for the records that have any.
	trials map[model.Subject][]trial
}

// filed is a record, and the time from which it needs a look.
type filed struct {
	record model.Record
	due    time.Time
}

func newRecords() records {
	return records{all: map[model.Subject]*filed{}, due: map[model.Subject]bool{}, trials: map[model.Subject][]trial{}}
}

var noRecord filed

// of gives a record that is not to be changed. It is empty for a subject that has none.
func (rs *records) of(subject model.Subject) *model.Record {
	return &cmp.Or(rs.all[subject], &noRecord).record
}

// seeRecord never goes back to an earlier version. The reply to each of Suture's writes comes here
// ahead of the watch, so no decision is made on a record that has missed one.
func (g *Graph) seeRecord(e RecordSeen, now time.Time) (urgent bool) {
	r := e.Record
	if !g.sight.covers(r.Subject) { // the reply to a call that was made before its namespace was left
		return false
	}
	if old := g.records.all[r.Subject]; old != nil && old.record.Version != e.Instead && !newer(r.Version, old.record.Version) {
		return false
	}
	g.records.put(r, now)
	if n := g.nodes[r.Subject.Name]; n != nil && r.Subject.Kind == model.KindNode {
		g.watch(n)
	}
	return true
}

func (rs *records) put(r model.Record, now time.Time) {
	rs.drop(r.Subject)
	f := &filed{record: r}
	if rs.all[r.Subject] = f; journal.AtRest(r, now) && r.Subject.Kind != model.KindOutage { // an outage may begin again under its old name
		f.due = journal.Expiry(r)
	}
	rs.schedule(r.Subject, f.due, now)
	if trials := trialsOf(r, now); len(trials) > 0 {
		rs.trials[r.Subject] = trials
	}
}

func (rs *records) schedule(subject model.Subject, due, now time.Time) {
	if !now.Before(due) {
		rs.due[subject] = true
	} else if rs.nextDue.IsZero() || due.Before(rs.nextDue) {
		rs.nextDue = due
	}
}

func (rs *records) drop(subject model.Subject) {
	delete(rs.all, subject)
	delete(rs.due, subject)
	delete(rs.trials, subject)
}

func (rs *records) dueAt(now time.Time) map[model.Subject]bool {
	if !rs.nextDue.IsZero() && !now.Before(rs.nextDue) {
		rs.nextDue = time.Time{}
		for subject, f := range rs.all {
			rs.schedule(subject, f.due, now)
		}
	}
	return rs.due
}

// newer takes versions that cannot be compared in the order of their arrival.
func newer(version, than string) bool {
	order, err := resourceversion.CompareResourceVersion(version, than)
	return err != nil || order > 0
}
