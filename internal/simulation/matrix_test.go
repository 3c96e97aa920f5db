package simulation

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"suture.dev/suture/api/v1alpha1"
)

// tally adds up what the examiners of many histories have found.
type tally struct {
	mu      sync.Mutex
	answers map[answer]int
	// Of the histories in which Suture may taint, some had a node tainted that had never had a fault, some one that had
	// been mended, and some one that only Suture could not reach.
	mayTaint, neverFaulty, mended, hidden                          int
	took                                                           time.Duration
	histories, evaluations, evictions, taints, actsAstray, dropped int
}

func (t *tally) add(w *world) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for a, n := range w.answers {
		t.answers[a] += n
	}
	t.histories++
	t.evaluations += w.evaluations
	t.took += w.lasted
	t.neverFaulty += min(1, w.neverFaulty)
	t.hidden += min(1, w.hidden)
	t.actsAstray += w.actsAstray
	t.dropped += w.dropped
	if w.rules.Nodes.Mode == v1alpha1.Enforce {
		t.mayTaint++
	}
	t.mended += min(1, w.mended)
	t.evictions += len(w.removed)
	for _, times := range w.taints {
		t.taints += len(times)
	}
}

// right gives how many of the questions about some injuries had the right answer, and how many there were.
func (t *tally) right(of ...injury) (right, all int) {
	for a, n := range t.answers {
		if slices.Contains(of, a.injury) {
			if all += n; a.named == a.cause {
				right += n
			}
		}
	}
	return right, all
}

// String gives the confusion matrix, in Markdown.
func (t *tally) String() string {
	var causes []v1alpha1.Cause
	for _, i := range injuries {
		causes = append(causes, i.cause)
	}
	causes = append(slices.Compact(causes), "")
	var text strings.Builder
	text.WriteString("| Injected | Cause | Right |")
	for _, c := range causes {
		fmt.Fprintf(&text, " %s |", cmp.Or(c, "None"))
	}
	text.WriteString("\n|---|---|--:|" + strings.Repeat("--:|", len(causes)) + "\n")
	for _, i := range injuries {
		right, all := t.right(i)
		fmt.Fprintf(&text, "| %s | %s | %.1f%% |", i.kind, i.cause, 100*float64(right)/float64(max(all, 1)))
		for _, c := range causes {
			fmt.Fprintf(&text, " %s |", strings.TrimPrefix(fmt.Sprint(t.answers[answer{i, c}]), "0"))
		}
		text.WriteString("\n")
	}
	fmt.Fprintf(&text, "\n%d histories lasted %.0f hours, with %d evaluations, %d evictions and %d taints. %d writes to users' objects met a mishap. %d questions were dropped.\n",
		t.histories, t.took.Hours(), t.evaluations, t.evictions, t.taints, t.actsAstray, t.dropped)
	fmt.Fprintf(&text, "Suture may taint in %d. In %d it tainted a node that had never had a fault, in %d one that had had none for a minute, and in %d one that only it could not reach.\n",
		t.mayTaint, t.neverFaulty, t.mended, t.hidden)
	return text.String()
}
