package runbook_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"suture.dev/suture/internal/core/model"
)

// web is the rig's one workload. A test plays its controller.
type web struct {
	*rig
	*model.Patient
	book *model.Runbook
}

func restarting(t *testing.T, replicas int, evict string) web {
	b := newRig(t)
	b.Patients = []model.Patient{{Presence: model.Watched, Workload: model.Workload{
		Ref: model.Ref{Subject: model.Subject{Kind: model.KindDeployment, Namespace: "shop", Name: "web"}}, Desired: replicas,
	}}}
	w := web{b, &b.Patients[0], b.apply("shop", "fix", "mode: Enforce\nsteps: [{name: restart, target: {kind: Deployment, name: web}, evict: "+evict+"}]")}
	w.add(replicas, true)
	b.byHand(w.book)
	return w
}

func (w web) add(n int, ready bool) {
	for range n {
		name := "p" + strconv.Itoa(len(w.Pods)+len(w.patches))
		w.Pods = append(w.Pods, model.Pod{Ref: model.Ref{Subject: model.Subject{Kind: model.KindPod, Namespace: "shop", Name: name}, UID: name}, Ready: ready})
	}
}

func (b *rig) evict(a model.Action) {
	b.Patients[0].Pods = slices.DeleteFunc(b.Patients[0].Pods, func(p model.Pod) bool { return p.UID == a.Target.UID })
	b.patches = append(b.patches, a.Target.Name)
}

func (w web) expectEvicted(phase, pods string) {
	w.Helper()
	w.pass(30 * time.Second)
	if got := strings.Join(w.patches, " "); got != pods || string(w.book.Runs[0].Status.Phase) != phase {
		w.Fatalf("%s are evicted, and the run is %s: %s", got, w.book.Runs[0].Status.Phase, w.book.Runs[0].Status.Message)
	}
}

func TestEvictionsKeepToTheWorkloadsBudgetAndSpareReplacements(t *testing.T) {
	w := restarting(t, 4, "{atOnce: 4}")
	w.expectEvicted("Running", "p0 p1")
	w.add(2, true)
	w.expectEvicted("Running", "p0 p1 p2 p3")
	w.add(2, true)
	w.expectEvicted("Succeeded", "p0 p1 p2 p3")
}

func TestTheSurgePodOfAStuckRolloutGoesFirstAndTheGoodOneNever(t *testing.T) {
	w := restarting(t, 1, "{}")
	w.add(1, false)
	w.Rollout = model.RolloutProgressing
	w.expectEvicted("Running", "")
	w.Rollout = model.RolloutStalled
	w.expectEvicted("Running", "p1")
	w.add(1, false)
	w.pass(10 * time.Minute)
	w.expectEvicted("Failed", "p1")
}

func TestAScaleUpReplacesNoPodAndAScaleDownNeedsNoReplacement(t *testing.T) {
	w := restarting(t, 3, "{}")
	w.expectEvicted("Running", "p0")
	w.Desired = 6
	w.add(3, true)
	w.expectEvicted("Running", "p0")
	w.Desired = 5
	w.expectEvicted("Running", "p0 p1")
}

func TestAnEvictionWhoseReplyIsLostIsNotRepeated(t *testing.T) {
	w := restarting(t, 2, "{}")
	w.fate = func() int { return 2 }
	w.expectEvicted("Running", "p0")
	w.add(1, true)
	w.expectEvicted("Running", "p0 p1")
	w.add(1, true)
	w.expectEvicted("Succeeded", "p0 p1")
}

func TestAProtectedPodFailsTheRun(t *testing.T) {
	w := restarting(t, 1, "{}")
	w.Pods[0].Critical = true
	w.expectEvicted("Failed", "")
}
