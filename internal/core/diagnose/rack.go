package diagnose

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"gonum.org/v1/gonum/stat"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// rack is the nodes that have one value of the rack label, examined at one time.
type rack struct {
	dossier
	// members are all its nodes if it has a record or may be at fault. faulty are the blamed ones that have yet to clear.
	members, faulty []*host
	blamed          bool
	// cordoned is true if its record, as it was found, has it tainted.
	cordoned bool
}

// judgeRacks builds on the judgement of the nodes.
func (w *ward) judgeRacks() (racks []*rack) {
	members := map[string][]*host{}
	for subject := range w.infrastructure {
		if subject.Kind == model.KindRack {
			members[subject.Name] = nil
		}
	}
	for _, h := range w.hosts { // there is nothing to say of a rack with no record and no blamed node
		if h.Rack != "" && h.blamed {
			members[h.Rack] = nil
		}
	}
	for _, h := range w.hosts {
		if _, listed := members[h.Rack]; listed {
			members[h.Rack] = append(members[h.Rack], h)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		r := &rack{dossier: w.dossierOf(model.Ref{Subject: model.Subject{Kind: model.KindRack, Name: name}}, ""), members: members[name]}
		for _, h := range r.members {
			if h.rack = r; h.blamed && !h.quiet() {
				r.faulty = append(r.faulty, h)
			}
		}
		r.blamed = len(r.faulty) >= policy.RackNodes && (r.state.Cordon.Blamed() || r.correlation() >= policy.RackCorrelation)
		racks = append(racks, r)
	}
	return racks
}

// correlation is Pearson's r, over all nodes, between being in the rack and blast radius. It is NaN where either does not vary.
func (r *rack) correlation() float64 {
	// The nodes that the Snapshot leaves out are in other racks and have no sick pod, so one weighted point stands for them.
	membership, blast, weights := []float64{0}, []float64{0}, []float64{float64(r.ward.snapshot.Fleet.Nodes)}
	for _, h := range r.ward.hosts {
		if h.Ignored || h.gone {
			continue
		}
		member := 0.0
		if h.Rack == r.patient.Name {
			member = 1
		}
		membership, blast, weights = append(membership, member), append(blast, h.peak()), append(weights, 1)
		weights[0]--
	}
	return stat.Correlation(membership, blast, weights)
}

// holds is true while the rack's taints are to stay. It goes by the stored record, so that none is lifted before the rack's end is written down.
func (r *rack) holds() bool {
	return r != nil && (r.cordoned || r.underWay())
}

// chronicle brings the rack's journal up to date with its judgement.
func (r *rack) chronicle() {
	r.closeIntents()
	r.cordoned = len(r.state.Cordon.Tainted) > 0
	if r.cordoned {
		r.reconcile(model.StepCordonRack, r.members...)
	}
	switch {
	case !r.blamed && !slices.ContainsFunc(r.members, r.unsureOf):
		r.resolve(v1alpha1.CauseRack, model.Verdict{Reason: model.ReasonCleared, Message: fmt.Sprintf("Fewer than %d of its nodes are still blamed.", policy.RackNodes)})
	case r.blamed && !r.state.Cordon.Blamed():
		r.note(model.Entry{Action: model.StepCordonRack, Outcome: model.Noted, Cause: v1alpha1.CauseRack, Reason: model.ReasonBlamed, Message: fmt.Sprintf(
			"%s Being in the rack correlates with blast radius, at r = %.2f.", r.summary(), r.correlation())})
	}
	if a := r.patient.Record.Approval; a != nil {
		r.note(r.approval(a))
	}
}

// propose is false for a rack of which there is nothing to say.
func (r *rack) propose() (model.Proposal, bool) {
	if !r.blamed && !r.admitted {
		return model.Proposal{}, false
	}
	p := model.Proposal{Patient: r.patient, Journal: r.journal, Next: r.next, Vector: r.vector(), Charged: r.holds(), Undoing: r.cordoned && !r.blamed}
	p.Standing = model.Verdict{Reason: model.ReasonHealthy, Message: "The failures do not follow this rack."}
	for _, h := range r.members {
		if r.underWay() {
			p.Leaving = append(p.Leaving, h.Host)
		}
	}
	if !r.blamed {
		return p, true
	}
	p.Finding, p.Since = r.finding(), cmp.Or(r.state.Cordon.Blame.Time, r.ward.now)
	p.Standing = model.Verdict{Reason: model.ReasonTainted, Message: fmt.Sprintf("Its nodes are tainted. The healthy ones are freed once fewer than %d are blamed.", policy.RackNodes)}
	// A rack whose nodes have recovered while it was held back is not tainted after the fact.
	if len(slices.DeleteFunc(slices.Clone(r.faulty), func(h *host) bool { return !h.Tainted && !h.goodSince.IsZero() })) < policy.RackNodes && !r.cordoned {
		p.Standing = model.Verdict{Reason: model.ReasonClearing, Message: "Its nodes' signals are good again. It stays blamed for as long as they do."}
		return p, true
	}
	for _, h := range r.members {
		if h.lacksTaint() && !h.Cordoned && len(p.Actions) < policy.MaxPace {
			p.Actions = append(p.Actions, r.taint(h))
		}
	}
	return p, true
}

func (r *rack) summary() string {
	return fmt.Sprintf("%d of its %d nodes are blamed, and the failures follow the rack.", len(r.faulty), len(r.members))
}

func (r *rack) finding() *model.Finding {
	f := &model.Finding{Cause: v1alpha1.CauseRack, Culprit: r.patient.Subject, Sick: true, Step: model.StepCordonRack, Summary: r.summary()}
	for _, h := range r.faulty {
		f.Evidence = append(f.Evidence, fmt.Sprintf("node %s: %s", h.Name, h.summary()))
	}
	for _, h := range r.members {
		if !h.Tainted || len(r.members) <= v1alpha1.MaxListed { // an approval names those that are listed, so a large rack takes several
			f.Affected = append(f.Affected, h.Subject)
		}
	}
	return f
}
