package simulation

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

// eachCrash plays a story once for each write that Suture makes in it, and each way of failing at that write.
func eachCrash(t *testing.T, story func(*world)) {
	t.Helper()
	writes := 0
	simulate(t, func(w *world) {
		w.mishap = func() mishap { writes++; return goesWell }
		story(w)
	})
	if writes == 0 {
		t.Fatal("the story has no write")
	}
	for fatal := range writes {
		for name, point := range map[string]mishap{"dies before": diesBefore, "dies after": diesAfter, "loses the reply to": losesReply} {
			t.Run(fmt.Sprint(name, " write ", fatal), func(t *testing.T) {
				t.Parallel()
				simulate(t, func(w *world) {
					write := -1
					w.mishap = func() mishap {
						if write++; write == fatal {
							return point
						}
						return goesWell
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
