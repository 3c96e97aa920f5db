package simulation

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

var seeds = flag.Uint64("seeds", 16, "how many random histories to play")

// A failure prints its history. To play it alone: go test ./internal/simulation -seeds 1000 -run 'Random/seed=7$'
func TestRandomHistoriesKeepThePromises(t *testing.T) {
	t.Parallel()
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			simulate(t, func(w *world) { randomHistory(w, rand.New(rand.NewPCG(seed, 0))) })
		})
	}
}

func excluded(p *corev1.Pod) { p.Annotations = map[string]string{v1alpha1.ExcludeMark: "true"} }

func randomHistory(w *world, dice *rand.Rand) {
	if w.policy(allowProbes); dice.IntN(2) == 0 {
		w.policy(healWorkloads + "nodes: {mode: Enforce, clearAfter: 2m, rackLabel: " + rackLabel + "}\nracks: {mode: Enforce}\nprobes: {allowedHosts: [pg.example.test]}")
		w.build(9, 3)
	}
	db := w.database("db")
	db.unprobed, db.warmUp = dice.IntN(2) == 0, seconds(dice, 0, 40)
	for i := range 4 {
		a := w.deploy("shop", fmt.Sprint("app", i), pick(dice, []int{1, 1, 2, 3, 8}))
		a.warmUp, a.lateness, a.goesStale = seconds(dice, 0, 20), seconds(dice, 0, 15), dice.IntN(4) == 0
		a.needs = pick(dice, [][]server{nil, {db}, {w.outside}, {db, w.outside}})
		declaring(pick(dice, []string{"", "", "db", "tcp://" + outsideAddress}))(a)
	}
	w.deploy("shop", "excluded", 2).template = excluded
	odds := pick(dice, []int{5, 20, 100})
	w.downtime = func() time.Duration { return seconds(dice, 1, 90) }
	w.crash = func() crashPoint {
		if dice.IntN(odds) > 0 {
			return survives
		}
		return pick(dice, []crashPoint{diesBefore, diesAfter, losesReply})
	}
	w.pass(2 * time.Minute)
	for range 20 {
		fault, a := pick(dice, faults), pick(dice, w.apps[1:])
		if len(w.nodes) > 0 && dice.IntN(2) == 0 {
			fault, n := pick(dice, nodeFaults), pick(dice, w.nodes[:4])
			w.note("%s: %s", n.Name, fault.name)
			fault.strike(w, n)
		} else if len(a.pods) > 0 {
			w.note("%s: %s", a, fault.name)
			fault.strike(w, a, dice)
		}
		w.pass(seconds(dice, 1, 150))
	}

	w.note("the faults end")
	w.crash = func() crashPoint { return survives }
	w.pause(false)
	db.replicas, w.outside.down = 1, false
	for _, a := range w.apps {
		a.lifetime = 0
	}
	for _, n := range w.nodes {
		n.mend()
	}
	w.pass(20 * time.Minute)
	w.checkAtRest()
}

// eachCrash plays a story once for each write that Suture makes in it, and each way of failing at that write.
func eachCrash(t *testing.T, story func(*world)) {
	t.Helper()
	writes := 0
	simulate(t, func(w *world) {
		w.crash = func() crashPoint { writes++; return survives }
		story(w)
	})
	if writes == 0 {
		t.Fatal("the story has no write")
	}
	for fatal := range writes {
		for name, point := range map[string]crashPoint{"dies before": diesBefore, "dies after": diesAfter, "loses the reply to": losesReply} {
			t.Run(fmt.Sprint(name, " write ", fatal), func(t *testing.T) {
				t.Parallel()
				simulate(t, func(w *world) {
					write := -1
					w.crash = func() crashPoint {
						if write++; write == fatal {
							return point
						}
						return survives
					}
					story(w)
				})
			})
		}
	}
}

func TestWhereverSutureCrashesAWedgedPodIsEvictedOnce(t *testing.T) {
	t.Parallel()
	eachCrash(t, func(w *world) {
		web := w.steady("web", 3)
		first := w.suture
		web.pods[0].wedged = true
		w.pass(4 * time.Minute)
		w.expect(web, v1alpha1.Healthy, model.ReasonHealthy, 1)
		w.expectOutcomes(web, model.Succeeded, 1)

		// A replica that lives tells each turn once, whichever reply it loses.
		told := slices.DeleteFunc(first.told, func(r model.Reason) bool { return r == model.ReasonNotDone })
		if w.suture == first && !slices.Equal(told, []model.Reason{model.ReasonEvicted, model.ReasonRepairSucceeded, model.ReasonHealed}) {
			w.t.Errorf("Suture told of %v", told)
		}
	})
}

func TestWhereverSutureCrashesTheLatchComesAfterThreeAndHolds(t *testing.T) {
	t.Parallel()
	eachCrash(t, func(w *world) {
		web := w.steady("web", 1)
		web.lifetime = 12 * time.Second
		w.pass(6 * time.Minute)
		w.expect(web, v1alpha1.DegradedStabilized, model.ReasonLatched, 3)

		w.override(web.Subject)
		w.pass(2 * time.Minute)
		w.expect(web, v1alpha1.DegradedStabilized, model.ReasonLatched, 4)
	})
}
