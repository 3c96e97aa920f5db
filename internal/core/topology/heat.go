package topology

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// maxWarm bounds the subjects whose changes are counted, since Jobs and bare pods come under ever new names.
const maxWarm = 1024

// heat is a count of changes that fade, as it stood at one time.
type heat struct {
	changes float64
	at      time.Time
}

func (h heat) left(now time.Time) float64 {
	return h.changes * math.Exp(-max(0, now.Sub(h.at).Seconds())/policy.CoolsIn.Seconds())
}

// stir counts a change. What the cold start finds is none.
func (g *Graph) stir(subject model.Subject, now time.Time) {
	if !g.warm {
		return
	}
	if _, known := g.heat[subject]; !known && len(g.heat) >= maxWarm {
		coldestFirst := func(a, b model.Subject) int {
			return cmp.Or(cmp.Compare(g.heat[a].left(now), g.heat[b].left(now)), a.Compare(b))
		}
		for _, cold := range slices.SortedFunc(maps.Keys(g.heat), coldestFirst)[:maxWarm/2] {
			delete(g.heat, cold)
		}
	}
	g.heat[subject] = heat{g.heat[subject].left(now) + 1, now}
}

// stirPod counts a pod's coming, going, turn or crash against its workload.
func (g *Graph) stirPod(p *pod, now time.Time) {
	if w := p.workload(); w != nil {
		g.stir(w.Subject, now)
	}
}

// Hot gives the subjects that have changed most of late, hottest first.
func (g *Graph) Hot(now time.Time) []model.HotKey {
	var hot []model.HotKey
	for subject, h := range g.heat {
		if changes := int(math.Round(h.left(now))); changes >= policy.HotFrom {
			hot = append(hot, model.HotKey{Subject: subject, Changes: changes})
		} else if changes == 0 {
			delete(g.heat, subject)
		}
	}
	slices.SortFunc(hot, func(a, b model.HotKey) int { return cmp.Or(cmp.Compare(b.Changes, a.Changes), a.Compare(b.Subject)) })
	return hot[:min(len(hot), policy.HotKeys)]
}
