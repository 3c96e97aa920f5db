//go:build e2e

package sleep_test

import (
	"testing"
	"time"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/lab/audit"
	"suture.dev/suture/internal/lab/stage"
	"suture.dev/suture/test/story"
)

// whileDown stops Suture, and starts a replica that remembers nothing once something has been done. Its story must not be parallel.
func whileDown(s *story.Story, do func()) {
	s.T.Helper()
	s.Must(s.Replica.Terminate(s.Context()))
	defer func() { s.Must(s.StartLeader(s.Context())) }()
	do()
}

// neighbour is another namespace of the same story.
func neighbour(s *story.Story, name string) *story.Story {
	s.T.Helper()
	other := s.In(s.Namespace + "-" + name)
	s.Must(s.EnsureNamespace(s.Context(), other.Namespace))
	return other
}

func TestDownAtTheWakeTimeAnd92SecondsLateSutureStillWakes(t *testing.T) {
	slow(t)
	s := suite.Begin(t)
	before, wakeUpAt := furnish(s), comingMinute()
	sleepInfo(s, nights, daily(wakeUpAt.Add(-time.Hour), wakeUpAt)+", "+everything)
	becomes(s, allAsleep)

	whileDown(s, func() {
		time.Sleep(time.Until(wakeUpAt.Add(92 * time.Second)))
		story.Same(s, "the objects", roll(s), allAsleep)
	})
	restored(s, before)
	await(s, nights, model.ReasonAwake)
}

// The three share one absence, as no other story can run beside it.
func TestWhatWasLetGoWhileSutureWasDownIsRestored(t *testing.T) {
	late := suite.Begin(t)
	deleted, unpatched := neighbour(late, "deleted"), neighbour(late, "unpatched")
	before := map[*story.Story]string{}
	for _, s := range []*story.Story{late, deleted, unpatched} {
		before[s] = furnish(s)
		schedule(s, nights, kubegreen.Asleep, everything)
	}
	for s := range before {
		becomes(s, allAsleep)
	}

	whileDown(late, func() {
		turn(late, nights, kubegreen.Awake) // so it is six hours late
		deleted.Kubectl("delete", "sleepinfo", nights)
		schedule(unpatched, nights, kubegreen.Asleep, "suspendCronJobs: true")
	})
	restored(late, before[late])
	restored(deleted, before[deleted])
	becomes(unpatched, "api=0z db=0z kiln=900 report=truez web=0z")
	turn(unpatched, nights, kubegreen.Awake)
	restored(unpatched, before[unpatched])
}

func TestNoFinalizerBlocksTheDeletionOfASleepingNamespaceWithSutureDown(t *testing.T) {
	slow(t) // Kubernetes takes its time over a namespace
	s := suite.Begin(t)
	furnish(s)
	schedule(s, nights, kubegreen.Asleep, everything)
	await(s, nights, model.ReasonAsleep)

	var gone time.Time
	whileDown(s, func() {
		s.Leave()
		gone = time.Now()
	})
	s.Evaluations(2)
	if writes := s.Calls(func(e audit.Entry) bool { return e.IsWrite() && e.Time.After(gone) }); len(writes) > 0 {
		t.Errorf("Suture wrote to a namespace that is gone:\n%s", writes)
	}
}

func TestWithoutItsFlagSleepIsOff(t *testing.T) {
	s := suite.Begin(t)
	deployments(s, 2, "web")
	whileDown(s, func() {
		schedule(s, nights, kubegreen.Asleep, "")
		began := time.Now()
		s.Sleep = false
		defer func() { s.Sleep = true }()
		s.Must(s.StartLeader(s.Context()))
		defer func() { s.Must(s.Replica.Terminate(s.Context())) }()
		s.Policy("mode: Enforce") // which shows that it is at work
		s.Evaluations(1)

		story.Same(s, "the objects", roll(s), "web=2")
		log, err := s.Audit()
		s.Must(err)
		if calls := log.Where(func(e audit.Entry) bool {
			return e.User == stage.User && e.Time.After(began) && (e.Resource == "sleepinfos" || e.Resource == "sleeprecords")
		}); len(calls) > 0 {
			t.Errorf("it made these calls:\n%s", calls)
		}
	})
	becomes(s, "web=0z")
}
