package sleep

import (
	"cmp"
	"slices"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/internal/core/model"
)

// remarks are the notes of one status, as they are gathered.
type remarks struct {
	all []remark
	// roles are manifests that grant what is missing.
	roles []string
}

type remark struct {
	kubegreen.Note
	weight weight
}

// weight puts the gravest first.
type weight int

const (
	stalling weight = iota // it takes a person
	warning
	passing
)

func (r *remarks) add(w weight, object string, reason model.Reason, message string) {
	m := remark{kubegreen.Note{Object: object, Reason: string(reason), Message: model.Line(message)}, w}
	if object != "" || !slices.Contains(r.all, m) {
		r.all = append(r.all, m)
	}
}

func (r *remarks) stall(object string, reason model.Reason, message string) {
	r.add(stalling, object, reason, message)
}

func (r *remarks) warn(object string, reason model.Reason, message string) {
	r.add(warning, object, reason, message)
}

// gravest gives those that a status has room for.
func (r *remarks) gravest() []remark {
	slices.SortStableFunc(r.all, func(a, b remark) int { return cmp.Compare(a.weight, b.weight) })
	return r.all[:min(len(r.all), kubegreen.MaxNotes)]
}

func (r *remarks) notes() (notes []kubegreen.Note) {
	for _, m := range r.gravest() {
		notes = append(notes, m.Note)
	}
	return notes
}

// news has each warning that a stored status lacks.
func (r *remarks) news(about model.Ref, stored []kubegreen.Note) (news []model.SleepNews) {
	for _, m := range r.gravest() {
		if m.weight != passing && !slices.ContainsFunc(stored, func(n kubegreen.Note) bool { return n.Object == m.Object && n.Reason == m.Reason }) {
			news = append(news, model.SleepNews{About: about, Reason: model.Reason(m.Reason), Message: m.sentence(), Warning: true})
		}
	}
	return news
}

func (m remark) sentence() string {
	if m.Object == "" {
		return m.Message
	}
	return m.Object + ": " + m.Message
}

// remarksOn are those of the schedule that put an object to sleep, or else of one that selects it.
func (n *night) remarksOn(b *bed) *remarks {
	if w := n.answersFor(b); w != nil {
		return &w.remarks
	}
	return &n.strays
}

func (n *night) answersFor(b *bed) *schedule {
	save := b.Saved
	if save == nil && b.wish != nil {
		save = b.wish.Edit.Save
	}
	if i := slices.IndexFunc(n.schedules, func(w *schedule) bool { return save != nil && w.Name == save.SleepInfo }); i >= 0 {
		return n.schedules[i]
	}
	if len(b.schedules) > 0 {
		return b.schedules[0]
	}
	return nil
}
