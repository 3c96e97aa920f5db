package journal_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
)

var epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// attempt adds an attempt on some pods, and closes it with an outcome.
func attempt(j model.Journal, outcome model.Outcome, now time.Time, pods ...string) model.Journal {
	e := model.Entry{Action: model.StepRestartPod, Outcome: model.Intended, Revision: "r1"}
	for _, pod := range pods {
		e.Targets = append(e.Targets, model.Target{Placement: model.Placement{Name: pod, UID: pod}, Op: model.Evict, Outcome: model.Intended})
	}
	j = journal.Append(j, e, now)
	e = journal.OpenAttempts(j[len(j)-1:])[0]
	for i := range e.Targets {
		e.Targets[i].Conclude(outcome, model.Reason(outcome), "")
	}
	return journal.Amend(j, e, now)
}

// The files are journals as releases have stored them. Every later release must open them whole.
func TestVersion1OpensWhole(t *testing.T) {
	for file, readsRight := range map[string]func(journal.State) bool{
		"v1.json": func(s journal.State) bool {
			return s.Latched && s.Open == 1 && s.InFlight == 1 && s.Revision == "web-5d9c"
		},
		"v1-outage.json": func(s journal.State) bool {
			return len(s.Failures) == 0 && len(s.Fruitless()) == 1 && !s.Premature.IsZero() && s.Revision == "web-5d9c"
		},
		"v1-node.json": func(s journal.State) bool {
			return s.Cordon.Blame.ID == 5 && s.Cordon.Relapses == 1 && len(s.Cordon.Tainted) == 0 && s.Cordon.Removed["node-1"].Equal(epoch.Add(40*time.Minute))
		},
		"v1-rack.json": func(s journal.State) bool {
			return s.Cordon.Blamed() && len(s.Cordon.Tainted) == 1 && len(s.Cordon.Approval.Nodes) == 2
		},
	} {
		stored, err := os.ReadFile("testdata/" + file)
		if err != nil {
			t.Fatal(err)
		}
		j, err := journal.Decode(string(stored))
		if err != nil {
			t.Fatal(err)
		}
		if s := journal.Read(j, epoch.Add(time.Hour)); !readsRight(s) {
			t.Errorf("%s reads as %+v", file, s)
		}
		again, err := journal.Encode(j)
		if want := strings.ReplaceAll(string(stored), "\n", ""); err != nil || again != want {
			t.Errorf("written back, %s is not the same (%v):\n%s\n%s", file, err, again, want)
		}
	}
}

func TestWhatIsNotWhollyUnderstoodIsRefused(t *testing.T) {
	const at = `"time":"2030-01-01T00:00:00Z"`
	for text, words := range map[string]string{
		``:        "not a JSON array",
		`null`:    "null",
		`{}`:      "not a JSON array",
		`[{"v":1`: "not a JSON array",
		`[] []`:   "not a JSON array",
		`[{}]`:    "version 0",
		`[{"v":2,` + at + `,"action":"LATCH","outcome":"Latched"}]`:                                           "version 2",
		`[{"v":1,"action":"LATCH","outcome":"Latched"}]`:                                                      "no time",
		`[{"v":1,` + at + `,"action":"REBOOT","outcome":"Succeeded"}]`:                                        "REBOOT",
		`[{"v":1,` + at + `,"action":"LATCH","outcome":"Intended"}]`:                                          "Intended",
		`[{"v":1,` + at + `,"action":"RESTART_POD","outcome":"Intended"}]`:                                    "targets",
		`[{"v":1,` + at + `,"action":"RESTART_POD","outcome":"Intended","targets":[{"outcome":"Intended"}]}]`: "no UID",
	} {
		if _, err := journal.Decode(text); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("%s gives %v, which lacks %q", text, err, words)
		}
	}
}

func TestDeferralsFold(t *testing.T) {
	var j model.Journal
	for i, reason := range []model.Reason{model.ReasonPaused, model.ReasonPaused, model.ReasonBackOff, model.ReasonPaused} {
		j = journal.Defer(j, model.Entry{Action: model.StepRestartPod, Reason: reason}, epoch.Add(time.Duration(i)*time.Minute))
	}
	if len(j) != 2 || j[1].Reason != model.ReasonPaused || j[1].Repeats != 1 || !j[1].Time.Equal(epoch) {
		t.Errorf("the journal is %+v", j)
	}
}

func TestAnAttemptIsAmendedByItsID(t *testing.T) {
	j := attempt(attempt(nil, model.Replacing, epoch, "canary"), model.Blocked, epoch, "second", "third")
	if j[0].Outcome != model.Replacing || j[1].Outcome != model.Blocked {
		t.Errorf("the journal is %+v", j)
	}
}

func TestFailuresCountInARowAndWithinAnHour(t *testing.T) {
	var j model.Journal
	for minute, outcome := range []model.Outcome{model.Failed, model.Succeeded, model.Failed, model.Blocked, model.Failed} {
		j = attempt(j, outcome, epoch.Add(time.Duration(minute)*time.Minute), fmt.Sprint(minute))
	}
	for minute, want := range map[time.Duration]int{5: 2, 63: 1, 65: 0} {
		if got := len(journal.Read(j, epoch.Add(minute*time.Minute)).Failures); got != want {
			t.Errorf("at minute %d there are %d failures, not %d", minute, got, want)
		}
	}
}

func TestARunOfDryRunsOnChangingPodsStaysBounded(t *testing.T) {
	var j model.Journal
	for i := range 3 * journal.MaxEntries {
		j = attempt(j, model.Observed, epoch.Add(time.Duration(i)*time.Minute), fmt.Sprint("pod-", i%3))
	}
	if len(j) > journal.MaxEntries {
		t.Errorf("the journal has %d entries", len(j))
	}
}

func TestTrimmingKeepsTheBoundsAndTheMeaning(t *testing.T) {
	for seed := range uint64(8) {
		dice, now := rand.New(rand.NewPCG(seed, 0)), epoch
		var trimmed, whole model.Journal
		for range 90 {
			now = now.Add(time.Duration(1+dice.IntN(600)) * time.Second)
			trimmed = randomTurn(trimmed, dice, now)
			whole = append(whole, trimmed[len(trimmed)-1])
			got, want := journal.Read(trimmed, now), journal.Read(whole, now)
			text, _ := journal.Encode(trimmed)
			if len(trimmed) > journal.MaxEntries || len(text) > journal.MaxBytes || !reflect.DeepEqual(got, want) {
				t.Fatalf("seed %d: %d entries in %d bytes read as\n%+v, and the whole as\n%+v", seed, len(trimmed), len(text), got, want)
			}
		}
	}
}

func randomTurn(j model.Journal, dice *rand.Rand, now time.Time) model.Journal {
	switch roll := dice.IntN(40); {
	case roll == 0:
		return journal.Append(j, model.Entry{Action: model.StepLatch, Outcome: model.Latched}, now)
	case roll == 1:
		return journal.Append(j, model.Entry{Action: model.StepOverride, Outcome: model.Reset}, now)
	case roll < 6:
		return journal.Append(j, model.Entry{Action: model.StepResolve, Outcome: model.Healed}, now)
	case roll < 10:
		return attempt(j, model.Succeeded, now, slices.Repeat([]string{strings.Repeat("x", 250)}, 40)...)
	default:
		return attempt(j, []model.Outcome{model.Failed, model.Succeeded, model.Blocked}[roll%3], now, fmt.Sprint(dice.Int()))
	}
}
