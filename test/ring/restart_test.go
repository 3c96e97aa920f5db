//go:build e2e && linux

package ring_test

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/lab/cluster"
	"suture.dev/suture/test/story"
)

func TestEveryReplicaRestartsEmptyAtANewAddress(t *testing.T) {
	p := alone(t)
	latched := play{suite.Begin(t), p.ring}
	latched.latch()
	tried := len(latched.Evictions())
	r := p.midRepair(story.Rehearsals)

	r.ring.Kill(r.ring.Members()...)
	r.resume()
	r.Must(r.ring.Fill(r.Context()))

	r.judgeSuccessors()
	if epoch := r.whole().Epoch; epoch <= r.fence.Epoch {
		t.Errorf("the new ring has epoch %d, and the old one had %d", epoch, r.fence.Epoch)
	}
	latched.Record("deployment-broken", isLatched)
	if evictions := latched.Evictions(); len(evictions) != tried {
		t.Errorf("the workload was latched after %d evictions, and there are now:\n%s", tried, evictions)
	}
}

// latch returns when Suture has given up on the Deployment broken, whose pods all crash.
func (p play) latch() {
	p.T.Helper()
	p.Policy("mode: Enforce, thresholds: {failuresToLatch: 1, " + quick + "}")
	broken := p.launch("broken", 1)
	p.awaitSteady(broken)
	p.Must(broken.CrashAll())
	p.Record("deployment-broken", isLatched)
}

func isLatched(h *v1alpha1.WorkloadHealth) bool { return h.Status.Phase == v1alpha1.DegradedStabilized }

func TestARollingUpgrade(t *testing.T) {
	r := alone(t).midRepair(story.Rehearsals)
	leader := r.leader()
	followers := r.ring.Others(leader)

	r.Must(r.ring.Replace(r.Context(), leader))
	r.resume()
	r.Must(r.ring.Replace(r.Context(), followers...))

	r.judge()
	if epoch := r.whole().Epoch; epoch != r.fence.Epoch {
		t.Errorf("the ring lost its quorum on the way: the epoch was %d, and is %d", r.fence.Epoch, epoch)
	}
}

func TestWithEveryReplicaDeadOnlySutureIsBlockedAndItsUndoIsNot(t *testing.T) {
	p := alone(t)
	_, pods := p.takeWeb()
	own, node := p.clientOf(p.OwnKubeconfig), cluster.NodeName(1)

	p.ring.Kill(p.ring.Members()...)

	p.refused("an eviction", p.evict(own, pods[0], ""), `failed calling webhook "window.suture.dev"`)
	p.refused("a taint", p.setTaint(own, node, true), `failed calling webhook "window.suture.dev"`)
	p.Must(p.setTaint(p.person(), node, true))
	p.Must(p.setTaint(own, node, false))
	p.Must(p.AwaitTainted(p.Context()))
	p.Must(p.evict(p.automation("restarter"), pods[0], ""))
	p.Must(p.evict(p.person(), pods[1], ""))
}

// setTaint adds or lifts Suture's taint, on a node that has no other.
func (p play) setTaint(as kubernetes.Interface, node string, tainted bool) error {
	var taint string
	if tainted {
		taint = fmt.Sprintf(`{"key":%q,"effect":%q}`, v1alpha1.TaintKey, corev1.TaintEffectNoSchedule)
	}
	_, err := as.CoreV1().Nodes().Patch(p.Context(), node, types.MergePatchType, []byte(`{"spec":{"taints":[`+taint+`]}}`), metav1.PatchOptions{})
	return err
}
