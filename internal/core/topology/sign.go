package topology

import (
	"cmp"
	"fmt"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/core/score"
)

// faultSignals are the dimensions that a node may be blamed on. Throttling comes of a pod's own limit.
var faultSignals = []model.Dimension{model.MemoryStall, model.InodeExhaustion, model.TransmitDrops, model.TCPRetransmits}

// spell is a run of bad readings. An unknown one does not end it: a node in trouble is the one whose scrapes time out.
type spell struct{ first, last time.Time }

func (n *node) measure(signals model.Signals, now time.Time) (urgent bool) {
	n.signals = signals
	for _, d := range faultSignals {
		r := signals.Readings[d]
		if r.Known && !score.Bad(d, r) || now.Sub(n.bad[d].last) > policy.ReadingLasts {
			delete(n.bad, d)
		}
		if score.Bad(d, r) {
			n.bad[d] = spell{cmp.Or(n.bad[d].first, now), now}
		}
	}
	switch pressure := score.Pressure(signals.Of); {
	case score.High(pressure):
		n.pressured, n.eased = true, time.Time{}
	case n.pressured && pressure.Known:
		n.pressured, n.eased = false, now
		return true
	}
	return false
}

// signs gives the faults that a node shows now, in words that do not change while they last.
func (c *census) signs(n *node) (signs []model.Sign) {
	if c.selected[n.object.Name] == nil {
		return nil
	}
	for _, condition := range n.object.Conditions {
		if c.rules.Faulty(condition) {
			signs = append(signs, model.Sign{Ground: model.ConditionGround(condition.Type), Words: condition.Words, Since: condition.Since})
		}
	}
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
