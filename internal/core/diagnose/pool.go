package diagnose

import "suture.dev/suture/internal/core/policy"

// pool is the failures against which a node's are weighed. The wide one has them all. The narrow one has only those beside a
// steady sibling, so that a workload that fails everywhere, or an outage, does not hide a bad node.
type pool struct {
	narrow bool
	// loose counts those on nodes that were not blamed as the evaluation began.
	loose int
}

func (p *pool) has(f *failure) bool { return !p.narrow || f.of.steady > 0 }

// hears is true of a failure that may speak against its node. The front of an outage is beside steady siblings too, so
// in the narrow pool a failure waits until an outage would have reached those.
func (p *pool) hears(f failure) bool {
	if !p.narrow || !f.ripe() {
		return f.ripe()
	}
	outlasts := f.began.Add(policy.FrontPasses)
	f.of.wakeAt(outlasts)
	return f.of.steadyBeyond(f.pod.Node) && !f.of.now.Before(outlasts)
}

// accuseNodes gives each node the failures that single it out, in either pool.
func (w *ward) accuseNodes() {
	wide, narrow := &pool{}, &pool{narrow: true}
	for _, h := range w.ailingHosts {
		if !h.wasBlamed {
			wide.loose, narrow.loose = wide.loose+len(h.failures), narrow.loose+h.count(narrow.has)
		}
	}
	if w.accuseAmong(wide); narrow.loose < wide.loose {
		w.accuseAmong(narrow)
	}
}

func (w *ward) accuseAmong(p *pool) {
	for _, h := range w.ailingHosts {
		h.accuse(h.accusers(p))
	}
	w.accuseTogether(p)
}

// accuse keeps the fullest evidence that has been found.
func (h *host) accuse(witnesses []failure) {
	if len(witnesses) > len(h.accusing) {
		h.accusing = witnesses
	}
}
