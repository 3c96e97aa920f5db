//go:build e2e && linux

package ring_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/lab/app"
	"suture.dev/suture/internal/lab/audit"
	"suture.dev/suture/test/story"
)

func TestARepairHoldsOffOtherAutomationAndNobodyElse(t *testing.T) {
	p := beside(t)
	web := p.launch("web", 8)
	script, trusted := p.automation("restarter"), p.automation(exemptAccount)
	pods := p.awaitSteady(web)
	// The repair lasts until its replacement is judged, and this one does not start.
	p.Must(web.SlowStart(time.Hour))
	p.Must(web.Wedge(pods[0]))
	p.Journal("deployment-web", 1, model.Replacing)
	slow := p.onlyUnready(web, pods[0])
	p.Must(web.Mend())
	evict := func(pod *corev1.Pod) error { return p.evict(script, pod, "") }

	p.held("an eviction", web, evict)
	p.held("a delete", web, func(pod *corev1.Pod) error { return p.delete(script, pod) })
	p.Must(p.evict(p.person(), p.aReadyPod(web), ""))
	p.Must(p.evict(trusted, p.aReadyPod(web), ""))
	drained := p.aReadyPod(web)
	p.Kubectl("cordon", drained.Spec.NodeName)
	err := evict(drained)
	p.Kubectl("uncordon", drained.Spec.NodeName)
	p.Must(err)
	p.held("an eviction after those that passed", web, evict)

	p.Must(p.delete(p.person(), slow))
	p.Until("the hold to end", func() bool {
		err := evict(p.aReadyPod(web))
		if !apierrors.IsTooManyRequests(err) {
			p.Must(err)
		}
		return err == nil
	})
}

// onlyUnready waits for the replacement of a pod to be running, and so to have read its faults.
func (p play) onlyUnready(a story.App, replaced *corev1.Pod) *corev1.Pod {
	p.T.Helper()
	starting := func(pod *corev1.Pod) bool {
		return pod.UID != replaced.UID && !app.Ready(pod) && pod.Status.Phase == corev1.PodRunning
	}
	pods, err := a.Await(p.Context(), "the replacement", func(pods []*corev1.Pod) bool { return slices.ContainsFunc(pods, starting) })
	p.Must(err)
	return pods[slices.IndexFunc(pods, starting)]
}

func (p play) aReadyPod(a story.App) *corev1.Pod {
	p.T.Helper()
	pods, err := a.Await(p.Context(), "a Ready pod", func(pods []*corev1.Pod) bool { return slices.ContainsFunc(pods, app.Ready) })
	p.Must(err)
	return pods[slices.IndexFunc(pods, app.Ready)]
}

// held checks that the removal of a pod gets a refusal that can be retried. The rule fails open, as it may through an
// election or a stall, so it has a few tries.
func (p play) held(what string, a story.App, remove func(*corev1.Pod) error) {
	p.T.Helper()
	const tries = 3
	for range tries {
		if err := remove(p.aReadyPod(a)); err != nil {
			if !apierrors.IsTooManyRequests(err) {
				p.T.Errorf("the refusal of %s is not one to retry: %v", what, err)
			}
			p.refused(what, err, "Suture is repairing")
			return
		}
		p.T.Logf("%s passed", what)
		p.whole()
	}
	p.T.Fatalf("%s passed %d times in the middle of a repair", what, tries)
}

func TestAScaleUpThatCannotHelpIsReportedAndByOptInHeld(t *testing.T) {
	p := beside(t)
	p.Given(`{apiVersion: suture.dev/v1alpha1, kind: HealingPolicy, metadata: {name: opt-in, namespace: NAMESPACE},
  spec: {selector: {matchLabels: {app: held}}, mode: Enforce, scaleUp: Hold, thresholds: {` + quick + `}}}`)
	db := p.Server("db", onUnjudgedNodes)
	held := p.launch("held", 1, p.Needing(db, app.Exits), story.Declaring("db"))
	free := p.launch("free", 1, p.Needing(db, app.Exits), story.Declaring("db"))
	p.awaitSteady(held)
	p.awaitSteady(free)

	p.Must(db.Scale(p.Context(), 0))
	for _, client := range []story.App{held, free} {
		p.Blames(client, v1alpha1.CauseDependency, "db")
		// A minimum makes the autoscaler add replicas with no metrics to go by.
		p.Given(`{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: ` + client.Name + `, namespace: NAMESPACE},
  spec: {minReplicas: 2, maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: ` + client.Name + `}}}`)
	}

	if call := p.firstScaleUp(free); !call.Succeeded() {
		t.Errorf("with no opt-in there was %s", call)
	}
	p.Until("the scale-up to be reported", func() bool { return strings.Contains(p.CLI("explain", "free"), "has scaled it up from 1 to 2") })
	if call := p.firstScaleUp(held); call.Code != http.StatusTooManyRequests && !call.FailedOpen {
		t.Errorf("with the opt-in there was %s", call)
	}
	p.Until("the hold to be reported", func() bool {
		return strings.Contains(p.CLI("explain", "held"), "wants to scale it up from 1 to 2")
	})

	p.Must(db.Scale(p.Context(), 1))
	p.Ready(held, 2, 0)
}

// firstScaleUp waits for the autoscaler's first call that was no conflict.
func (p play) firstScaleUp(a story.App) audit.Entry {
	p.T.Helper()
	var calls audit.Log
	p.Until("the autoscaler to scale "+a.Name, func() bool {
		log, err := p.Audit()
		p.Must(err)
		calls = log.Writes(audit.ServiceAccount("kube-system", "horizontal-pod-autoscaler"), time.Time{}).Where(func(e audit.Entry) bool {
			return e.Subresource == "scale" && e.Namespace == a.Namespace && e.Name == a.Name && e.Code != http.StatusConflict
		})
		return len(calls) > 0
	})
	return calls[0]
}
