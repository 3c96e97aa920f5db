package simnode

import (
	"slices"
	"strconv"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"suture.dev/suture/internal/lab/fault"
)

const (
	always   = corev1.RestartPolicyAlways
	creating = "0 Pending ContainerCreating/0"
)

func TestBackOffDoublesToFiveMinutes(t *testing.T) {
	var b backOff
	for _, want := range []int32{0, 10, 20, 40, 80, 160, 300, 300} {
		if got := b.take(); got != seconds(want) {
			t.Fatalf("got %s, want %d s", got, want)
		}
	}
}

func TestLateRestartsWaitForTheKubeletsNextLook(t *testing.T) {
	lateness := func(uid int) (late []time.Duration) {
		b := newBench(always, command("false"))
		b.object.UID = types.UID(strconv.Itoa(uid))
		b.machine = newPod(b.object, "127.0.0.1", "198.18.0.1")
		b.machine.restartLate()
		var wait backOff
		for range 700 {
			b.run(1)
			if c := b.object.Status.ContainerStatuses[0]; c.State.Running != nil && c.RestartCount > 0 {
				late = append(late, c.State.Running.StartedAt.Sub(c.LastTerminationState.Terminated.FinishedAt.Time)-wait.take())
			}
		}
		return late
	}
	var all []time.Duration
	for uid := range 12 {
		late := lateness(uid)
		if len(late) != 7 || late[0] != relist || !slices.Equal(late, lateness(uid)) {
			t.Fatalf("pod %d is late by %v, and then by %v: want seven restarts, the first at once, and the same again", uid, late, lateness(uid))
		}
		all = append(all, late[1:]...)
	}
	if least, most := slices.Min(all), slices.Max(all); least < 0 || least > 2*time.Second || most < 12*time.Second || most > 15*time.Second {
		t.Errorf("restarts are late by %s to %s, want them to span about 1 to 15 s", least, most)
	}
}

func TestAContainerWithNoProbeIsReadyWhileItRuns(t *testing.T) {
	b := newBench(always, command("sh", "-c", "sleep 3; exit 2"))
	expect(t, b.run(42), creating,
		"1 Running running/0 Ready", "4 Running Error/0",
		"5 Running running/1 Ready", "8 Running Error/1",
		"18 Running running/2 Ready", "21 Running Error/2", "31 Running CrashLoopBackOff/2",
		"41 Running running/3 Ready")
	if last := b.object.Status.ContainerStatuses[0].LastTerminationState.Terminated; last.ExitCode != 2 || last.FinishedAt.Sub(epoch) != 21*time.Second {
		t.Errorf("lastState is %v, want the exit at 21 s", last)
	}
}

func TestALongRunResetsTheBackOff(t *testing.T) {
	b := newBench(always, application())
	b.faults = fault.Faults{Mortal: true}
	b.run(30)
	b.faults = fault.Faults{}
	b.run(670)
	b.faults.Ailment = fault.Crash
	expect(t, b.run(2), "700 Running Error/3", "701 Running running/4")
}

func TestAWedgedPodRunsOnUnready(t *testing.T) {
	b := newBench(always, application())
	expect(t, b.run(10), creating, "1 Running running/0", "2 Running running/0 Ready")
	b.faults.Ailment = fault.Wedge
	expect(t, b.run(1000), "10 Running running/0")
	for kind, want := range map[corev1.PodConditionType]int32{corev1.PodInitialized: 0, corev1.PodReadyToStartContainers: 1, corev1.PodReady: 10} {
		if got := findCondition(b.object.Status.Conditions, kind).LastTransitionTime.Sub(epoch); got != seconds(want) {
			t.Errorf("%s last changed at %s, want %d s", kind, got, want)
		}
	}
	b.faults.Ailment = ""
	expect(t, b.run(10), "1010 Running running/0 Ready")
}

func TestLifetimeCountsFromServing(t *testing.T) {
	b := newBench(always, application())
	b.faults = fault.Faults{Delay: 5 * time.Second, Mortal: true, Lifetime: 12 * time.Second}
	expect(t, b.run(19), creating, "1 Running running/0", "6 Running running/0 Ready", "18 Running Error/0")
}

func TestReadinessWaitsForItsInitialDelay(t *testing.T) {
	c := application()
	c.ReadinessProbe.InitialDelaySeconds = 180
	expect(t, newBench(always, c).run(200), creating, "1 Running running/0", "181 Running running/0 Ready")
}

func TestAStartupProbeThatRunsOutRestartsTheContainer(t *testing.T) {
	c := application()
	c.StartupProbe = httpProbe(5)
	b := newBench(always, c)
	b.faults.Delay = time.Minute
	expect(t, b.run(9), creating, "1 Running running/0", "7 Running Completed/0", "8 Running running/1")
}

func TestAMissingCommandIsAStartError(t *testing.T) {
	b := newBench(always, command("no-such-command"))
	expect(t, b.run(30), creating, "1 Running RunContainerError/0", "2 Running RunContainerError/1",
		"12 Running RunContainerError/2", "22 Running CrashLoopBackOff/2")
	if last := b.object.Status.ContainerStatuses[0].LastTerminationState.Terminated; last.Reason != "StartError" || last.ExitCode != 128 {
		t.Errorf("lastState is %v, want StartError", last)
	}
}

func TestAnotherImageIsNeverPulled(t *testing.T) {
	expect(t, newBench(always, corev1.Container{Image: "127.0.0.1:1/none"}).run(32), creating,
		"1 Pending ErrImagePull/0", "21 Pending ImagePullBackOff/0", "31 Pending ErrImagePull/0")
}

func TestAFailingInitContainerKeepsThePodPending(t *testing.T) {
	changes := newBench(always, application(), command("false")).run(30)
	expect(t, changes[len(changes)-1:], "25 Pending CrashLoopBackOff/2 PodInitializing/0")
}

func TestASidecarThatFailsLaterLeavesThePodRunning(t *testing.T) {
	expect(t, newBench(always, command(), sidecar("sleep", "10"), command("sleep", "3")).run(12),
		"0 Pending PodInitializing/0 PodInitializing/0 PodInitializing/0",
		"1 Pending running/0 running/0 PodInitializing/0",
		"4 Running running/0 Completed/0 running/0 Ready",
		"11 Running Completed/0 Completed/0 running/0")
}

func TestPodsThatDoNotRestartEnd(t *testing.T) {
	for want, b := range map[string]*bench{
		"Succeeded Completed/0":            newBench(corev1.RestartPolicyOnFailure, command("true")),
		"Failed Error/0":                   newBench(corev1.RestartPolicyNever, command("false")),
		"Failed Error/0 PodInitializing/0": newBench(corev1.RestartPolicyNever, command("true"), command("false")),
		"Succeeded Error/0 Completed/0":    newBench(corev1.RestartPolicyNever, command("true"), sidecar()),
	} {
		if b.run(20); b.last != want {
			t.Errorf("got %s, want %s", b.last, want)
		}
	}
}

func TestDeletionWaitsOnlyForWhatIgnoresSIGTERM(t *testing.T) {
	for want, c := range map[string]corev1.Container{"6 Succeeded Completed/0": application(), "7 Failed Error/0": command()} {
		b := newBench(always, c)
		b.run(5)
		b.deleted = true
		expect(t, b.run(10), want)
	}
}

func TestOthersConditionsAreKept(t *testing.T) {
	b := newBench(always, application())
	theirs := corev1.PodCondition{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue}
	b.object.Status.Conditions = []corev1.PodCondition{theirs}
	if b.run(5); !slices.Contains(b.object.Status.Conditions, theirs) {
		t.Errorf("DisruptionTarget is gone from %v", b.object.Status.Conditions)
	}
}
