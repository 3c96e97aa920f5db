//go:build e2e && linux

package ring_test

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/lab/audit"
	"suture.dev/suture/internal/pulse/window"
)

// judge waits until the workload is healed, and holds every eviction in the audit log to Suture's promises.
func (r *repair) judge() audit.Log {
	r.T.Helper()
	pods := r.Ready(r.web, webReplicas, 0)
	r.Record("deployment-web", func(h *v1alpha1.WorkloadHealth) bool { return h.Status.Phase == v1alpha1.Healthy })
	evictions := r.Evictions()
	r.eachWedgedPodWentOnce(evictions)
	r.eachWasInItsWindow(evictions)
	r.fencesNeverWentBack(evictions)
	r.theBudgetHeld(evictions, pods)
	r.T.Logf("the calls were:\n%s", r.Calls(audit.Entry.RemovesPod))
	return evictions
}

func (r *repair) eachWedgedPodWentOnce(evictions audit.Log) {
	r.T.Helper()
	var want, got []string
	for _, pod := range r.pods[:wedged] {
		want = append(want, string(pod.UID))
	}
	for _, e := range evictions {
		got = append(got, e.UID)
	}
	slices.Sort(want)
	if slices.Sort(got); !slices.Equal(got, want) {
		r.T.Errorf("the pods evicted are %v, and the wedged ones %v", got, want)
	}
}

func (r *repair) eachWasInItsWindow(evictions audit.Log) {
	r.T.Helper()
	for _, e := range evictions {
		landed := e.Finished
		if !e.Succeeded() { // it timed out, which is logged only after the deadline
			landed = e.Time
		}
		if e.Window == "" || !landed.Before(e.WindowEnd) {
			r.T.Errorf("%s landed at %v, and its window closed at %v", e, landed, e.WindowEnd)
		}
	}
}

func (r *repair) fencesNeverWentBack(evictions audit.Log) {
	r.T.Helper()
	if !slices.IsSortedFunc(evictions, func(a, b audit.Entry) int { return r.fenceOf(a.Window).Compare(r.fenceOf(b.Window)) }) {
		r.T.Error("an eviction landed after one of a later leader")
	}
}

func (p play) fenceOf(windowID string) (fence window.Fence) {
	p.T.Helper()
	if _, err := fmt.Sscanf(windowID, "%d.%d.", &fence.Epoch, &fence.Term); err != nil {
		p.T.Errorf("%q is no window's ID: %v", windowID, err)
	}
	return fence
}

// theBudgetHeld counts, as each eviction landed, those so far less the replacements that had turned Ready.
func (r *repair) theBudgetHeld(evictions audit.Log, pods []*corev1.Pod) {
	r.T.Helper()
	for i, e := range evictions {
		if inFlight := i + 1 - r.replacementsReady(pods, e.Finished); inFlight > budget {
			r.T.Errorf("%d replacements were in flight after %s, and the budget is %d", inFlight, e, budget)
		}
	}
}

func (r *repair) replacementsReady(pods []*corev1.Pod, at time.Time) (ready int) {
	for _, pod := range pods {
		if !r.original(pod) && !readySince(pod).After(at) {
			ready++
		}
	}
	return ready
}

func (r *repair) original(pod *corev1.Pod) bool {
	return slices.ContainsFunc(r.pods, func(first *corev1.Pod) bool { return first.UID == pod.UID })
}

// judgeSuccessors also checks that the leader whose call was held evicted nothing.
func (r *repair) judgeSuccessors() {
	r.T.Helper()
	if stale := r.judge().Where(func(e audit.Entry) bool { return r.fenceOf(e.Window).Compare(r.fence) <= 0 }); len(stale) > 0 {
		r.T.Errorf("the leader of %s had been deposed, and evicted:\n%s", r.fence, stale)
	}
}
