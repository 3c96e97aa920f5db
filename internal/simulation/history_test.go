package simulation

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// history is a cluster and all that happens to it. It is plain data, so that it can be printed and shrunk.
type history struct {
	layout
	blows []blow
}

// blow is one fault, or one thing that a person does.
type blow struct {
	*fault
	at, lasts time.Duration
	// flaps is how many times it comes back, each after a calm as long as itself.
	flaps int
	// app and node are the places of its targets in the layout. Any other choice is left to its dice.
	app, node int
	dice      uint64
}

// warmUp lets every pod turn steady before the first blow.
const warmUp = 3 * time.Minute

func drawHistory(seed uint64) history {
	dice := rand.New(rand.NewPCG(seed, 0))
	h := history{layout: drawLayout(dice)}
	blows, pace := 4+dice.IntN(12), 100
	if dice.IntN(50) == 0 { // long enough for what Suture remembers for an hour
		blows, pace = 40, 400
	}
	// Most blows fall on a few neighbours, or on a large cluster none would meet another.
	for at := warmUp; len(h.blows) < blows; at += pick(dice, []time.Duration{0, seconds(dice, 1, 10), seconds(dice, 10, pace), seconds(dice, 10, pace)}) {
		b := blow{
			fault: drawFault(dice), at: at, lasts: pick(dice, []time.Duration{seconds(dice, 1, 20), seconds(dice, 20, 150), seconds(dice, 100, 420)}),
			app: dice.IntN(min(len(h.apps), 8)), node: dice.IntN(min(h.nodes, 2*h.rackSize)), dice: dice.Uint64(),
		}
		if b.lasts < time.Minute && dice.IntN(4) == 0 {
			b.flaps = 1 + dice.IntN(5)
		}
		h.blows = append(h.blows, b)
	}
	return h
}

func (h history) tell(b blow) string {
	return strings.NewReplacer("APP", h.apps[b.app].name, "NODE", fmt.Sprint("node-", b.node+1)).Replace(b.name)
}

func (h history) String() string {
	lines := []string{h.layout.String()}
	for _, b := range h.blows {
		line := fmt.Sprintf("%8s %s", b.at, h.tell(b))
		if !b.brief {
			line += fmt.Sprint(", for ", b.lasts)
		}
		if b.flaps > 0 {
			line += fmt.Sprintf(", %d times", b.flaps+1)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

// cue is something that a history has happen at a time.
type cue struct {
	at time.Duration
	do func()
}

// performance is one playing of a history.
type performance struct {
	*world
	history history
	cast    cast
	cues    []cue
	// jump is how far Suture's clock is to be set forward, or back.
	jump time.Duration
	// traps has what is to go wrong with each of Suture's next writes, and ambushes with its next to users' objects.
	traps, ambushes []mishap
}

// play gives the world as a history leaves it. A bubble's clock cannot go back, so each jump of Suture's begins a new bubble.
func (h history) play(t *testing.T) *world {
	p, resumeAt := &performance{history: h}, time.Date(2000, 1, 10, 12, 0, 0, 0, time.UTC)
	for over := false; !over; {
		synctest.Test(t, func(t *testing.T) {
			defer func() {
				if fault := recover(); fault != nil {
					p.breach, over = &breach{"it does not panic", fmt.Sprintf("%v\n%s", fault, debug.Stack())}, true
				}
			}()
			time.Sleep(time.Until(resumeAt))
			p.resume(t)
			for p.breach == nil && p.jump == 0 && len(p.cues) > 0 {
				p.pass(time.Second)
			}
			if resumeAt, over = time.Now().Add(p.jump), p.breach != nil || p.jump == 0; over {
				p.calm()
				p.lasted = p.since(p.began)
			}
		})
	}
	return p.world
}

func (p *performance) resume(t *testing.T) {
	if p.world != nil {
		p.t, p.skew, p.jump = t, p.skew+p.jump, 0
		p.note("the replicas start again, with clocks that are %s ahead", p.skew)
		p.suture, p.restartAt, p.windows = nil, p.now(), nil
		p.startFollowers(len(p.followers))
		p.distrustClocks()
		return
	}
	p.world = newWorld(t)
	p.cast, p.script, p.mishap = p.history.build(p.world), p.direct, p.spring
	for _, b := range p.history.blows {
		for flap := range b.flaps + 1 {
			at := b.at + 2*b.lasts*time.Duration(flap)
			p.cue(at, func() { p.strike(b, at) })
		}
	}
}

func (p *performance) cue(at time.Duration, do func()) {
	i, _ := slices.BinarySearchFunc(p.cues, at+1, func(c cue, at time.Duration) int { return cmp.Compare(c.at, at) })
	p.cues = slices.Insert(p.cues, i, cue{at, do})
}

// direct has all happen that is due. It is called each second, even in the middle of one of Suture's calls.
func (p *performance) direct() {
	for len(p.cues) > 0 && p.cues[0].at <= p.since(p.began) {
		next := p.cues[0]
		p.cues = p.cues[1:]
		next.do()
	}
	p.examine()
}

func (p *performance) strike(b blow, at time.Duration) {
	s := strike{performance: p, a: p.cast.apps[b.app], dice: rand.New(rand.NewPCG(b.dice, 0))}
	if b.node < len(p.cast.nodes) {
		s.n = p.cast.nodes[b.node]
	}
	switch {
	case strings.Contains(b.name, "APP") && s.a == nil, strings.Contains(b.name, "NODE") && !slices.Contains(p.nodes, s.n):
		return
	case p.etcdStopped && strings.HasPrefix(b.name, "a person"): // who gets no answer either
		return
	}
	what := p.history.tell(b)
	p.note("* %s", what)
	end := b.strike(s)
	p.cue(at+b.lasts, func() {
		if end != nil {
			p.note("* no longer: %s", what)
			end()
		}
	})
}

func (p *performance) spring() (m mishap) {
	switch {
	case p.acting && len(p.ambushes) > 0:
		m, p.ambushes = p.ambushes[0], p.ambushes[1:]
	case len(p.traps) > 0:
		m, p.traps = p.traps[0], p.traps[1:]
	}
	return m
}

// calm ends a history. Each fault has ended by now, but for pods that stay wedged until they are replaced. Those are
// cured where nothing shows it, or where their clients would go on failing.
func (p *performance) calm() {
	if p.breach != nil {
		return
	}
	p.note("* the faults end")
	for _, pod := range p.pods {
		pod.wedged = pod.wedged && !pod.app.unprobed && pod.app != p.db()
	}
	p.traps, p.ambushes, p.interval = nil, nil, time.Minute // the longest, so that only what Suture asks to be woken for happens soon
	p.rest()
}

func pick[T any](dice *rand.Rand, from []T) T { return from[dice.IntN(len(from))] }

func seconds(dice *rand.Rand, least, most int) time.Duration {
	return time.Duration(least+dice.IntN(most-least+1)) * time.Second
}
