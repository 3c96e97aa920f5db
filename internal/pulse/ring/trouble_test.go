package ring

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	leasev1 "k8s.io/api/coordination/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"suture.dev/suture/internal/kube/ctxwait"
	"suture.dev/suture/internal/pulse/lease"
)

func TestARingOfThreeThatLosesOneKeepsOneVoter(t *testing.T) {
	w := newWorld(t)
	w.leave(w.besides(w.form(3))[0])
	w.await("the other stands by", func() bool { return len(w.holder().Roll.Members) == 2 && w.awaitLeader().Standing().Voters == 1 })
}

func TestASlowAPIServerStillLetsALeaderAct(t *testing.T) {
	w := newWorld(t)
	var slow atomic.Bool
	lag := func(ctx context.Context) error {
		if slow.Load() {
			_ = ctxwait.For(ctx, callTimeout*3/8) // so that three calls take longer than one may
		}
		return ctx.Err()
	}
	w.api = interceptor.NewClient(w.api, interceptor.Funcs{
		Get: func(ctx context.Context, c client.WithWatch, key client.ObjectKey, o client.Object, _ ...client.GetOption) error {
			return cmp.Or(lag(ctx), c.Get(ctx, key, o))
		},
		Update: func(ctx context.Context, c client.WithWatch, o client.Object, _ ...client.UpdateOption) error {
			return cmp.Or(lag(ctx), c.Update(ctx, o))
		},
	})
	reign := w.form(1).member.Load().reign.Load()
	slow.Store(true)
	since := time.Now()
	w.await("a slow renewal", func() bool { return reign.tenure.Load().renewed.After(since.Add(time.Second)) })
}

func TestALeaderThatCanReadAndNotWriteDoesNotPassTheLeadRound(t *testing.T) {
	w := newWorld(t)
	var full atomic.Bool
	w.api = interceptor.NewClient(w.api, interceptor.Funcs{Update: func(ctx context.Context, c client.WithWatch, o client.Object, _ ...client.UpdateOption) error {
		if full.Load() {
			return errors.New("database space exceeded")
		}
		return c.Update(ctx, o)
	}})
	leader := w.form(3)
	full.Store(true)
	began := time.Now()
	w.await("it has stopped acting", func() bool { return leader.Standing().Unready != "" && w.told("database space exceeded") })
	if time.Since(began) < refusedFor-2*renewEvery && w.told("handing over") {
		t.Error("it handed over to a peer that can do no better")
	}
}

func TestANewcomerFoundsNoRingJustBecauseTheLeaseWasDeleted(t *testing.T) {
	w := newWorld(t)
	leader := w.form(1)
	leader.cut.Store(true) // so that it does not yet know
	w.await("it has tried to renew", func() bool { return w.told(errCutOff.Error()) })
	succeed(w.api.Delete(w.Context(), &leasev1.Lease{ObjectMeta: named("suture")}))
	began, newcomer := time.Now(), w.start()
	w.await("the newcomer founds a ring", func() bool { return newcomer.id() != "" })
	if waited := time.Since(began); waited < lease.Duration {
		t.Errorf("it waited only %v", waited)
	}
}

func TestALoneVoterWhoseDiskKeepsFailingFreesTheLeaseAndRests(t *testing.T) {
	w := newWorld(t)
	r := w.form(1)
	fail := func() {
		wiped := r.wiped.Load()
		succeed(os.Truncate(r.db(), 0))
		w.await("it is thrown away", func() bool { w.grant(); return r.wiped.Load() > wiped })
	}
	fail()
	w.awaitLeader()
	failed := time.Now()
	fail()
	w.await("the Lease is free or taken anew", func() bool { h := w.holder(); return h.Identity == "" || h.Roll.Epoch > 2 })
	w.awaitLeader()
	if rested := time.Since(failed); rested < 2*lookEvery || strings.Count(w.logged(), "founding a ring") != 3 {
		t.Errorf("it was back after %v", rested)
	}
}

func TestAReplicaThatIsStoppedAsItFoundsFreesTheLease(t *testing.T) {
	w := newWorld(t)
	landed := make(chan struct{})
	w.api = interceptor.NewClient(w.api, interceptor.Funcs{Create: func(ctx context.Context, c client.WithWatch, o client.Object, _ ...client.CreateOption) error {
		err := c.Create(ctx, o)
		if _, is := o.(*leasev1.Lease); !is {
			return err
		}
		close(landed)
		<-ctx.Done()
		return ctx.Err()
	}})
	r := w.start()
	<-landed
	if w.leave(r); w.holder().Identity != "" {
		t.Errorf("the Lease is held by %s", w.holder().Identity)
	}
}
