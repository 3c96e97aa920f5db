package ring

import (
	"os"
	"testing"
	"time"

	leasev1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/pulse/certs"
	"suture.dev/suture/internal/pulse/fence"
	"suture.dev/suture/internal/pulse/lease"
	"suture.dev/suture/internal/pulse/window"
)

func TestAStandstillCountsOnlyTheTimeThatWasWatched(t *testing.T) {
	var still standstill
	now := time.Now()
	for i, look := range []struct {
		after   time.Duration
		version string
		want    time.Duration
	}{
		{0, "", 0}, {time.Second, "", time.Second}, {time.Second, "1", 0}, {time.Second, "1", time.Second},
		{time.Hour, "1", time.Second + 2*lookEvery}, {time.Second, "2", 0},
	} {
		now = now.Add(look.after)
		if got := still.observe(look.version, now); got != look.want {
			t.Errorf("look %d gave %v, not %v", i, got, look.want)
		}
	}
}

// lookAfterStandstill has a replica that is not running look at a Lease that it has long seen stand still.
func (w *world) lookAfterStandstill(r *replica) {
	s := &seeker{Ring: r.Ring, still: standstill{version: w.holder().Version(), seen: time.Now(), lasted: lease.Duration}}
	succeed(s.look(w.Context()))
}

func (w *world) giveLease(to string, roll model.Roll) {
	w.await("the Lease is written", func() bool {
		return lease.Lease{Client: w.api, Replica: to}.Take(w.Context(), w.holder(), roll) == nil
	})
}

func TestAHolderThatLeadsNoRingIsLeftToActUntilItStops(t *testing.T) {
	w := newWorld(t)
	w.giveLease("old", model.Roll{})
	r := w.prepare(w.listen(), w.TempDir())
	if err := (&seeker{Ring: r.Ring}).look(t.Context()); err == nil || r.id() != "" || w.holder().Identity != "old" {
		t.Fatalf("a look gave %v, and left the Lease with %q", err, w.holder().Identity)
	}
	w.lookAfterStandstill(r)
	w.awaitLeader()
}

func TestARingThatIsBehindItsOwnLeaseFormsAnew(t *testing.T) {
	w := newWorld(t)
	r := w.form(1)
	r.stop()
	roll := w.holder().Roll
	roll.Term += 100 // as if its disk had been put back from a copy
	w.giveLease("earlier", roll)
	w.await("it stops acting", func() bool { return !r.member.Load().acting() })
	if w.lookAfterStandstill(r); r.Standing().Epoch != roll.Epoch+1 {
		t.Fatalf("it stands as %+v", r.Standing())
	}
	w.awaitLeader()
}

func TestARestartResumesTheMemberOnlyWithItsDiskAndItsAddress(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ moved, damaged bool }{"as it was": {}, "moved": {moved: true}, "damaged": {damaged: true}} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			before := w.form(1)
			id, port := before.id(), before.Port
			w.kill(before)
			if c.moved {
				port = w.listen()
			}
			if c.damaged {
				succeed(os.Truncate(before.db(), 9000))
			}
			after := w.prepare(port, before.path)
			(&seeker{Ring: after.Ring}).resume()
			resumes := !c.moved && !c.damaged
			if (after.id() == id) != resumes || (after.wiped.Load() == 0) != resumes {
				t.Fatalf("member %s came back as %q, after %d wipes", id, after.id(), after.wiped.Load())
			}
			if !resumes {
				w.lookAfterStandstill(after)
			}
			if w.awaitLeader(); (after.Standing().Epoch == 1) != resumes {
				t.Errorf("it stands as %+v", after.Standing())
			}
		})
	}
}

func TestAMemberWhoseDiskIsDamagedComesBackAsAnother(t *testing.T) {
	w := newWorld(t)
	r := w.besides(w.form(3))[0]
	id := r.id()
	succeed(os.Truncate(r.db(), 0))
	w.await("it is another member", func() bool { w.grant(); return r.id() != id && r.id() != "" })
	w.awaitVoters(3)
}

func named(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: v1alpha1.SystemNamespace, Name: name}
}

func TestTheRingOutlivesMeddlingWithItsObjects(t *testing.T) {
	t.Parallel()
	for name, meddle := range map[string]func(*world){
		"the Lease is deleted": func(w *world) { succeed(w.api.Delete(w.Context(), &leasev1.Lease{ObjectMeta: named("suture")})) },
		"the fence is deleted": func(w *world) {
			succeed(w.api.Delete(w.Context(), &corev1.Secret{ObjectMeta: named(fence.SecretName)}))
		},
		"the fence is raised": func(w *world) {
			key := window.NewSigner("stranger", window.Fence{Epoch: 50, Term: 1}).Key
			w.await("it is raised", func() bool { return fence.Secret{Client: w.api}.Raise(w.Context(), key) == nil })
			w.await("a later ring has the Lease", func() bool { return w.holder().Roll.Epoch > 50 })
		},
		"the authority is deleted": func(w *world) {
			old := string(w.replicas[0].Certs.Bundle())
			succeed(w.api.Delete(w.Context(), &corev1.Secret{ObjectMeta: named(certs.SecretName)}))
			for _, r := range w.replicas {
				w.await("it is no longer trusted", func() bool { return string(r.Certs.Bundle()) != old })
			}
			w.awaitReady(w.start())
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.form(3)
			meddle(w)
			w.awaitVoters(len(w.replicas))
		})
	}
}
