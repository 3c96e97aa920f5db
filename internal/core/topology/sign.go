package topology

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/core/score"
)

// faultSignals are the dimensions that a node may be blamed on. Throttling comes of a pod's own limit.
var faultSignals = []model.Dimension{model.MemoryStall, model.InodeExhaustion, model.TransmitDrops, model.TCPRetransmits}

// spell is a run of bad readings. An unknown one does not end it: a node in trouble is the one whose scrapes time out.
type spell struct{ first, last time.Time }

func (g *Graph) measure(n *node, signals model.Signals, now time.Time) (urgent bool) {
	n.signals, n.shown = signals, nil
	for _, d := range faultSignals {
		r := signals.Readings[d]
		if r.Known && !score.Bad(d, r) || now.Sub(n.bad[d].last) > policy.ReadingLasts {
			delete(n.bad, d)
		}
		if score.Bad(d, r) {
			if n.bad == nil {
				n.bad = map[model.Dimension]spell{}
			}
			n.bad[d] = spell{cmp.Or(n.bad[d].first, now), now}
			g.watch(n)
		}
	}
	switch pressure := score.Pressure(signals.Of); {
	case score.High(pressure):
		n.pressured, n.eased = true, time.Time{}
	case n.pressured && pressure.Known:
		n.pressured, n.eased, g.roster.eased = false, now, now
		return true
	}
	return false
}

// shownSignals are a node's as a Snapshot has them, until the first of them is too old to go by.
type shownSignals struct {
	model.Signals
	until time.Time
}

func (n *node) show(now time.Time) model.Signals {
	if n.shown != nil && !now.After(n.shown.until) {
		return n.shown.Signals
	}
	s := &shownSignals{model.Signals{Readings: map[model.Dimension]model.Reading{}, Throttling: n.signals.Throttling}, now.Add(policy.ReadingLasts)}
	maps.Copy(s.Readings, n.signals.Readings)
	for _, d := range append([]model.Dimension{model.BlastRadius}, model.NodeDimensions...) {
		s.Readings[d] = s.take(s.Readings[d], now)
	}
	for _, r := range s.Throttling {
		if r.Known && !current(r, now).Known {
			s.Throttling = maps.Clone(s.Throttling)
			maps.DeleteFunc(s.Throttling, func(_ string, r model.Reading) bool { return r.Known && !s.take(r, now).Known })
			break
		}
		s.take(r, now)
	}
	n.shown = s
	return s.Signals
}

// take gives a reading as it is now, and notes when that will change.
func (s *shownSignals) take(r model.Reading, now time.Time) model.Reading {
	if r = current(r, now); r.Known && r.At.Add(policy.ReadingLasts).Before(s.until) {
		s.until = r.At.Add(policy.ReadingLasts)
	}
	return r
}

func conditionSigns(n *model.Node, rules policy.Nodes) (signs []model.Sign) {
	for _, condition := range n.Conditions {
		if rules.Faulty(condition) {
			signs = append(signs, model.Sign{Ground: model.ConditionGround(condition.Type), Words: condition.Words, Since: condition.Since})
		}
	}
	return signs
}

// signs gives the faults that a node shows now, in words that do not change while they last.
func (c *census) signs(n *node) (signs []model.Sign) {
	if !n.selected || !c.roster.watched[n] {
		return nil
	}
	signs = slices.Clip(n.faults)
	for _, d := range faultSignals {
		if s := n.bad[d]; c.now.Sub(s.last) <= policy.ReadingLasts {
			sign := model.Sign{Ground: model.SignalGround(d), Words: fmt.Sprintf("its %s is over %.0f%%", d, 100*score.Threshold(d)), Since: s.first}
			if !n.signals.Readings[d].Known {
				sign.Until = s.last
			}
			signs = append(signs, sign)
		}
	}
	if sign, failing := c.volumeSign(n); failing {
		signs = append(signs, sign)
	}
	return signs
}
