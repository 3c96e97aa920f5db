package evaluate

import (
	"errors"
	"sync"

	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
)

// news gives each turn of a record once. A write whose reply was lost may have landed, so its
// turns are given with the subject's next write, by which time the watch has brought them.
type news struct {
	// told has a subject's record as far as it has been told, for as long as a write to it is in doubt.
	told sync.Map
}

// of gives the turns up to the record as a decision's errand left it, with the error that it ended in.
func (n *news) of(d model.Decision, stored model.Record, err error) []model.Notice {
	var late []model.Notice
	told, inDoubt := n.told.LoadAndDelete(d.Patient.Subject)
	if inDoubt {
		late = journal.News(d.Patient, told.(model.Record), d.Change.Record)
	}
	if err != nil && (inDoubt || !errors.Is(err, model.ErrStale)) {
		n.told.Store(d.Patient.Subject, stored)
	}
	return append(late, journal.News(d.Patient, d.Change.Record, stored)...)
}

// forget is for the end of a term: the next leader tells its own writes.
func (n *news) forget() { n.told.Clear() }
