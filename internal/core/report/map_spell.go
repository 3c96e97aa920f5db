package report

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

const (
	// endedFor is how long a Map tells of an incident that is over, and maxEnded of how many.
	endedFor, maxEnded = 24 * time.Hour, 30
	// maxSpells is the most that are kept of one subject.
	maxSpells = 10
)

// Spell is a stretch of trouble as an onlooker saw it. A journal has no onset, and without a replica there is no journal.
type Spell struct {
	Since time.Time `json:"since"`
	// Until is absent while it lasts.
	Until   time.Time `json:"until,omitzero"`
	Cause   string    `json:"cause,omitempty"`
	Summary string    `json:"summary,omitempty"`
	Root    Object    `json:"root,omitzero"`
	// sick is true once it was more than a suspicion. Otherwise it is forgotten as it ends.
	sick bool
}

// Spells are each subject's, oldest first.
type Spells map[model.Subject][]Spell

// Note begins a spell for each new finding, and ends each that no longer has one.
func (s Spells) Note(findings []Finding, now time.Time) {
	now = now.UTC().Truncate(time.Second)
	lasting := map[model.Subject]bool{}
	for _, f := range findings {
		spells := s[f.subject()]
		if len(spells) == 0 || !spells[len(spells)-1].Until.IsZero() {
			spells = append(spells[max(0, len(spells)-maxSpells+1):], Spell{Since: cmp.Or(f.Since, now)})
		}
		spells[len(spells)-1].note(f)
		s[f.subject()], lasting[f.subject()] = spells, true
	}
	for subject, spells := range s {
		if last := &spells[len(spells)-1]; !lasting[subject] && last.Until.IsZero() {
			last.Until = now
		}
		s[subject] = slices.DeleteFunc(spells, func(p Spell) bool { return !p.Until.IsZero() && (!p.sick || now.Sub(p.Until) > endedFor) })
	}
	maps.DeleteFunc(s, func(_ model.Subject, spells []Spell) bool { return len(spells) == 0 })
}

// note keeps the first words on each cause, since later ones tell of the recovery. It never lets go of a root:
// a victim whose pods return one by one looks for a moment like a fault of its own.
func (p *Spell) note(f Finding) {
	sick := f.Phase != string(v1alpha1.Suspect)
	recovering := f.Reason == string(model.ReasonSettling) || (f.Root == Object{} && p.Root != Object{})
	if !p.sick || (sick && f.Cause != p.Cause && !recovering) {
		p.Cause, p.Summary, p.Root = f.Cause, f.Summary, f.Root
	}
	p.sick = p.sick || sick
}

// Ended is an incident that is over.
type Ended struct {
	Object
	Time  time.Time `json:"time"`
	Cause string    `json:"cause,omitempty"`
	// Outcome is absent where no journal has one.
	Outcome string `json:"outcome,omitempty"`
	// Victims counts those that it was seen to bring down.
	Victims int `json:"victims,omitempty"`
}

// Ended gives the latest incidents that are over, newest first, by the journals and by what was seen.
func (s Spells) Ended(journals map[model.Subject]model.Journal, open []Incident, now time.Time) []Ended {
	byRoot := map[Object]Ended{}
	for subject, own := range s.endings(journals) {
		var root Object
		if spells := s[subject]; len(spells) > 0 {
			root = spells[len(spells)-1].Root
		}
		if root == (Object{}) {
			own.Time, own.Victims = model.Later(own.Time, byRoot[own.Object].Time), byRoot[own.Object].Victims
			byRoot[own.Object] = own
			continue
		}
		e := cmp.Or(byRoot[root], Ended{Object: root, Cause: own.Cause})
		e.Time, e.Victims = model.Later(e.Time, own.Time), e.Victims+1
		byRoot[root] = e
	}
	for _, in := range open {
		delete(byRoot, in.Object)
	}
	maps.DeleteFunc(byRoot, func(_ Object, e Ended) bool { return now.Sub(e.Time) > endedFor })
	ended := slices.AppendSeq([]Ended{}, maps.Values(byRoot))
	slices.SortFunc(ended, func(a, b Ended) int { return cmp.Or(b.Time.Compare(a.Time), a.subject().Compare(b.subject())) })
	return ended[:min(len(ended), maxEnded)]
}

// endings gives how the latest trouble ended, for each subject that is in none now.
func (s Spells) endings(journals map[model.Subject]model.Journal) map[model.Subject]Ended {
	endings := map[model.Subject]Ended{}
	for subject, j := range journals {
		if len(j) == 0 || subject.Kind == model.KindRunbook { // a Runbook has runs, and no incidents
			continue
		}
		// A healthy node that was tainted with its rack has only the lifting in its journal, and had no incident of its own.
		last := j[len(j)-1]
		if blamed := slices.ContainsFunc(j, func(e model.Entry) bool { return e.Action != model.StepLiftTaint }); last.Action == model.StepResolve || (last.Action == model.StepLiftTaint && blamed) {
			endings[subject] = Ended{Object: ObjectOf(subject), Time: last.Time.UTC().Truncate(time.Second), Cause: string(last.Cause), Outcome: string(last.Outcome)}
		}
	}
	for subject, spells := range s {
		if last := spells[len(spells)-1]; last.Until.IsZero() {
			delete(endings, subject)
		} else if endings[subject].Time.Before(last.Since) {
			endings[subject] = Ended{Object: ObjectOf(subject), Time: last.Until, Cause: last.Cause}
		}
	}
	return endings
}
