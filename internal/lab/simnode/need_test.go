package simnode

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"suture.dev/suture/internal/lab/fault"
	"suture.dev/suture/internal/lab/image"
)

func (b *bench) need(reaction fault.Reaction, met bool) {
	b.faults.Needs = []fault.Need{{On: "shop/cache", Reaction: fault.Exits, Met: true}, {On: "shop/db", Reaction: reaction, Met: met}}
}

func (b *bench) expectServing(t *testing.T, want bool) {
	t.Helper()
	if got := len(b.machine.serving()) > 0; got != want {
		t.Errorf("at %s serving is %t, want %t", b.now.Sub(epoch), got, want)
	}
}

func TestAClientThatExitsIsNeverReadyWithoutItsDependency(t *testing.T) {
	b := newBench(always, application())
	b.need(fault.Exits, false)
	if changes := strings.Join(b.run(20), "\n"); strings.Contains(changes, "Ready") {
		t.Errorf("it turned Ready:\n%s", changes)
	}
	const want = "back-off 20s restarting failed container="
	if b.run(10); !strings.HasPrefix(b.object.Status.ContainerStatuses[0].State.Waiting.Message, want) {
		t.Errorf("its state is %v, want %q", b.object.Status.ContainerStatuses[0].State, want)
	}
	b.need(fault.Exits, true)
	expect(t, b.run(10), "35 Running running/3", "36 Running running/3 Ready")
	b.need(fault.Exits, false)
	expect(t, b.run(1), "40 Running Error/3")
	b.expectServing(t, false)
}

func TestOnlyAClientThatWasConnectedGoesStale(t *testing.T) {
	b := newBench(always, application())
	b.need(fault.GoesStale, false)
	expect(t, b.run(10), creating, "1 Running running/0")
	b.need(fault.GoesStale, true)
	expect(t, b.run(10), "10 Running running/0 Ready")
	b.need(fault.GoesStale, false)
	expect(t, b.run(10), "20 Running running/0")
	b.need(fault.GoesStale, true)
	expect(t, b.run(100))
	b.expectServing(t, false)
}

func TestADatabaseWithNoProbeIsReadyBeforeItServes(t *testing.T) {
	b := newBench(always, command(image.Serve))
	b.faults.Delay = 40 * time.Second
	expect(t, b.run(41), creating, "1 Running running/0 Ready")
	b.expectServing(t, false)
	b.run(1)
	b.expectServing(t, true)
	b.deleted = true
	b.run(1)
	b.expectServing(t, false)
}

func TestASidecarHasFaultsOfItsOwn(t *testing.T) {
	main, proxy := application(), application()
	main.Name, proxy.Name = "app", "proxy"
	b := newBench(always, main)
	b.object.Spec.Containers = []corev1.Container{main, proxy}
	b.machine, b.healthy = newPod(b.object, "127.0.0.1", "198.18.0.1"), "app"
	b.run(5)
	b.faults.Mortal = true
	expect(t, b.run(1), "5 Running running/0 Error/0")
	expect(t, b.machine.serving(), "app")
}
