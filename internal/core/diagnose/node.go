package diagnose

import (
	"slices"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// host is one node, examined at one time.
type host struct {
	*model.Host
	dossier
	rack *rack
	// gone is true of a node of which only the record is left.
	gone bool

	signs    []model.Sign
	failures []failure
	// accusing are the failures that single it out now.
	accusing []failure

	// wasBlamed is what its record says, and blamed what this evaluation finds.
	wasBlamed, blamed bool
	// latches is true if it has relapsed once too often.
	latches bool
	// grounds are all that it has been blamed on in this incident, and fresh those that would begin one now.
	grounds, fresh []model.Ground
	// goodSince is zero while any of its live signals is bad.
	goodSince time.Time
	// acquittal says why its blame ends now, if it does.
	acquittal model.Verdict
	cohort    *cohort
}

// judgeNodes decides which nodes are at fault, and gives them the pods that fail on them.
func (w *ward) judgeNodes() {
	w.gatherHosts()
	for _, h := range w.ailingHosts {
		h.accusing = h.accusers()
	}
	w.accuseTogether()
	for _, h := range w.hosts {
		h.fresh = h.freshGrounds()
		if h.wasBlamed || (len(h.fresh) > 0 && !h.carried()) {
			h.review()
			h.blamed = !h.acquittal.Holds()
		}
	}
	for _, c := range w.charts {
		if slices.ContainsFunc(c.Pods, func(p model.Pod) bool { return w.blamedHost(p.Node) != nil }) {
			c.noteStarters()
			c.explainAnew()
		}
	}
}

func (w *ward) gatherHosts() {
	admit := func(facts *model.Host) *host {
		h := &host{Host: facts, dossier: w.dossierOf(facts.Ref, facts.UID), signs: slices.Clone(facts.Signs)}
		h.wasBlamed = h.state.Cordon.Blamed() || h.state.Latched || (h.patient.Record.Unreadable != "" && h.Tainted)
		w.hosts, w.hostByName[h.Name] = append(w.hosts, h), h
		return h
	}
	for i := range w.snapshot.Hosts {
		admit(&w.snapshot.Hosts[i])
	}
	for _, p := range w.snapshot.Patients {
		if p.Kind == model.KindNode && w.hostByName[p.Name] == nil {
			admit(&model.Host{Node: model.Node{Ref: p.Ref}}).gone = true
		}
	}
	for _, c := range w.charts {
		for _, f := range c.failures() {
			if h := w.judged(f.pod.Node); h != nil {
				h.failures, c.failsOn = append(h.failures, f), append(c.failsOn, h)
				w.registryFails = w.registryFails || (f.followed && f.pod.ImageRuns)
				c.wakeAt(f.countsAt)
			}
		}
		w.noteNetworkPlugin(c)
	}
	for _, h := range w.hosts {
		if len(h.failures) > 0 {
			w.ailingHosts = append(w.ailingHosts, h)
		}
		if !h.wasBlamed {
			w.loose += len(h.failures)
		}
		for _, sign := range h.signs {
			w.showing[sign.Ground]++
		}
	}
}

// noteNetworkPlugin takes a crash loop of a node's CNI for a sign. One that is merely rolled out never crashes.
func (w *ward) noteNetworkPlugin(c *chart) {
	if !policy.NetworkPlugin(c.Subject) {
		return
	}
	for _, a := range c.ailments {
		h := w.judged(a.pod.Node)
		if h != nil && a.inLoop() && !slices.ContainsFunc(h.signs, func(s model.Sign) bool { return s.Ground == model.GroundCNI }) {
			h.signs = append(h.signs, model.Sign{Ground: model.GroundCNI, Words: "its network plugin keeps restarting: " + a.describe()[0], Since: a.loop[0].At})
		}
	}
}

// judged is nil for a node that Suture does not see, or that the policy does not select.
func (w *ward) judged(node string) *host {
	if h := w.hostByName[node]; h != nil && !h.Ignored && !h.gone {
		return h
	}
	return nil
}

func (w *ward) blamedHost(node string) *host {
	if h := w.judged(node); h != nil && h.blamed {
		return h
	}
	return nil
}
