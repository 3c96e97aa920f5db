package diagnose

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// outageLayout names an outage after its beginning, so that every replica finds the same name.
const outageLayout = "20060102-150405"

// outage is workloads that have gone Unknown together.
type outage struct {
	cohort
	// own is the outage as a patient, with its record.
	own  *chart
	hint *hint
	// wedged are the members that run on unready, and that no kubelet will restart.
	wedged []*chart
	// unseen are its workloads in namespaces that the Snapshot does not cover.
	unseen []model.Subject
}

// unexplainedNow is true of a workload whose pods fail for no known cause, or whose canary for that is starting.
func (c *chart) unexplainedNow() bool {
	if lead, found := c.lead(); found {
		return lead.cause == v1alpha1.CauseUnknown && slices.ContainsFunc(lead.ailments, ailment.ran)
	}
	return c.state.OpenCause == v1alpha1.CauseUnknown
}

// rememberedOutage names the outage that the workload's record puts it in, until it is steady or has another cause.
func (c *chart) rememberedOutage() string {
	if lead, found := c.lead(); c.Gone() || (found && lead.cause != v1alpha1.CauseUnknown) || (!found && (c.settled() || c.drowsy())) {
		return ""
	}
	if culprit := model.SubjectOf(c.Record.Status.Culprit); culprit.Kind == model.KindOutage {
		return culprit.Name
	}
	for _, attempt := range journal.OpenAttempts(c.Record.Journal) {
		if attempt.Outage != "" {
			return attempt.Outage
		}
	}
	return ""
}

// gatherOutages gives each shared outage its members, and a chart of its own.
func (w *ward) gatherOutages() []*outage {
	waves := w.waves()
	if len(waves) == 0 {
		return nil
	}
	members := map[string][]*chart{}
	for _, wave := range waves {
		name := w.nameWave(wave)
		for _, c := range wave {
			if own := cmp.Or(c.rememberedOutage(), name); own != "" {
				members[own] = append(members[own], c)
			}
		}
	}
	var outages []*outage
	for _, name := range slices.Sorted(maps.Keys(members)) {
		o := &outage{cohort: cohort{key: model.Subject{Kind: model.KindOutage, Name: name}, cause: v1alpha1.CauseUnknown, now: w.now, members: members[name]}}
		o.began, o.own = outageBegan(name), w.bySubject[o.key]
		if o.unseen = w.unseen(o.own); len(o.members)+len(o.unseen) < policy.OutageFloor {
			continue
		}
		if o.own == nil {
			o.own = w.admit(&model.Patient{Workload: model.Workload{Ref: model.Ref{Subject: o.key}}, Presence: model.Watched, Record: model.Record{Subject: o.key}})
		}
		slices.SortFunc(o.members, func(a, b *chart) int { return a.Compare(b.Subject) })
		for _, c := range o.members {
			if c.outage = o; slices.ContainsFunc(c.ailments, func(a ailment) bool { return a.symptom == wedged }) {
				o.wedged = append(o.wedged, c)
			}
		}
		o.weigh()
		outages = append(outages, o)
	}
	return outages
}

func outageBegan(name string) time.Time {
	began, _ := time.Parse(outageLayout, name[:min(len(name), len(outageLayout))]) // one that a person has named began long ago
	return began
}

func (w *ward) scope(c *chart) string {
	if w.book.OutageScope == v1alpha1.PerNamespace {
		return "-" + c.Namespace
	}
	return ""
}

// waves groups the unexplained workloads so that each fell soon after the one before. Jobs fail every day, and are left out.
func (w *ward) waves() (waves [][]*chart) {
	fallen := slices.DeleteFunc(slices.Clone(w.charts), func(c *chart) bool {
		sure := c.Kind != model.KindJob && c.Wiring.Awaiting == model.Subject{} && !c.onset.at.IsZero()
		return c.rememberedOutage() == "" && (!sure || !c.unexplainedNow())
	})
	slices.SortStableFunc(fallen, func(a, b *chart) int {
		return cmp.Or(cmp.Compare(w.scope(a), w.scope(b)), a.onset.at.Compare(b.onset.at))
	})
	for i, c := range fallen {
		if i == 0 || w.scope(c) != w.scope(fallen[i-1]) || !c.onset.follows(fallen[i-1].onset.at, 0, policy.Together+fallen[i-1].onset.doubt) {
			waves = append(waves, nil)
		}
		waves[len(waves)-1] = append(waves[len(waves)-1], c)
	}
	return waves
}

// nameWave gives the outage that a wave belongs to: one that is known already or, once a pod is sick, a new one.
func (w *ward) nameWave(wave []*chart) string {
	for _, c := range wave {
		if name := c.rememberedOutage(); name != "" {
			return name
		}
	}
	first := wave[0]
	for _, known := range w.charts {
		if known.Kind != model.KindOutage || !known.state.Incident {
			continue
		}
		if began := outageBegan(known.Name); known.Name == began.Format(outageLayout)+w.scope(first) && first.onset.follows(began, policy.Together, policy.Together) {
			return known.Name
		}
	}
	sick := func(c *chart) bool {
		return c.state.Open > 0 || slices.ContainsFunc(c.ailments, func(a ailment) bool { return a.sick(w.now) })
	}
	if !slices.ContainsFunc(wave, sick) {
		return ""
	}
	return first.onset.at.UTC().Format(outageLayout) + w.scope(first)
}

func (w *ward) unseen(own *chart) (subjects []model.Subject) {
	if own == nil || len(w.snapshot.Namespaces) == 0 {
		return nil
	}
	for _, affected := range own.Record.Status.Affected {
		if !slices.Contains(w.snapshot.Namespaces, affected.Namespace) {
			subjects = append(subjects, model.SubjectOf(affected))
		}
	}
	return subjects
}

// adoptHint takes up the hint that most members share.
func (o *outage) adoptHint() {
	votes := map[model.Subject]int{}
	for _, c := range o.members {
		if c.hint != nil {
			if votes[c.hint.Subject]++; 2*votes[c.hint.Subject] > len(o.members) {
				o.hint = c.hint
			}
		}
	}
	if o.hint != nil {
		o.heed(o.hint.Dependency)
	}
	for _, e := range o.own.Record.Journal {
		if e.Action == model.StepOverride {
			o.signal = model.Later(o.signal, e.Time)
		}
	}
}

// suspects is true of a member that may be what the others need, until it has had a canary of its own:
// it is wedged, and either the only one that is or the one that timing points to.
func (o *outage) suspects(c *chart) bool {
	alone, hinted := len(o.wedged) == 1 && o.wedged[0] == c, o.hint != nil && slices.Contains(o.hint.Backers, c.Subject)
	return c.state.LastRemoval.Before(o.began) && (alone || (hinted && slices.Contains(o.wedged, c)))
}

func (o *outage) blame() (model.Subject, string) {
	return o.key, "It began to fail along with other workloads, so the fault is in something that they share."
}
