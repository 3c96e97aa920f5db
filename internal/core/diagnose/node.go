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
	// trying and scouting go into its Site.
	trying, scouting bool
}

// judgeNodes decides which nodes are at fault, and gives them the pods that fail on them.
func (w *ward) judgeNodes() {
	w.gatherHosts()
	w.accuseNodes()
	for _, h := range w.hosts {
		if h.fresh = h.freshGrounds(); h.plain() && len(h.fresh)+len(h.signs) > 0 {
			h.open()
		}
		if h.wasBlamed || (len(h.fresh) > 0 && !h.carried()) {
			h.review()
			h.blamed = !h.acquittal.Holds()
		}
		if h.blamed && w.judged(h.Name) != nil {
			w.blamed[h.Name] = h
		}
	}
	for _, c := range w.charts {
		if c.onBlamedHost() {
			c.noteStarters()
			c.explainAnew()
		}
	}
}

func (c *chart) onBlamedHost() bool {
	for i := range c.Pods {
		if c.ward.blamedHost(c.Pods[i].Node) != nil {
			return true
		}
	}
	return false
}

func (h *host) open() {
	next := h.next
	h.dossier = h.ward.dossierOf(h.Ref, h.UID)
	h.next = next
}

func (w *ward) gatherHosts() {
	admit := func(facts *model.Host) *host {
		h := &host{Host: facts, dossier: dossier{ward: w, patient: &w.nobody, state: &w.noHistory}, signs: slices.Clone(facts.Signs)}
		if h.Tainted || w.infrastructure[h.Subject] != nil {
			h.open()
		}
		h.wasBlamed = h.state.Cordon.Blamed() || h.state.Latched || (h.patient.Record.Unreadable != "" && h.Tainted)
		w.hosts, w.hostByName[h.Name] = append(w.hosts, h), h
		return h
	}
	for i := range w.snapshot.Hosts {
		admit(&w.snapshot.Hosts[i])
	}
	for i := range w.snapshot.Patients {
		if p := &w.snapshot.Patients[i]; p.Kind == model.KindNode && w.hostByName[p.Name] == nil {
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
			h.signs = append(h.signs, model.Sign{Ground: model.GroundCNI, Words: "its network plugin keeps restarting: " + a.headline(), Since: a.loop[0].At})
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

func (w *ward) blamedHost(node string) *host { return w.blamed[node] }
