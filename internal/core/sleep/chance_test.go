package sleep_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/field"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube"
)

var seeds = flag.Uint64("seeds", 40, "how many seeded histories to run")

var specs = []string{
	nights, nights + ", suspendCronJobs: true", `weekdays: "*", sleepAt: "*:*/20", wakeUpAt: "*:*/45"`, `weekdays: "1-5", sleepAt: "*:10"`,
	nights + ", excludeRef: [{apiVersion: apps/v1, kind: Deployment, name: app-0}]", `weekdays: "*", sleepAt: "9-3:00"`,
	patching("Queue", parks), patching("Deployment", "{op: replace, path: /spec/replicas, value: 1}, {op: add, path: /spec/paused, value: true}"),
}

func TestWhateverHappensInTheNightAllWakesAsItWas(t *testing.T) {
	slept := 0
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			b, r := newRig(t), rand.New(rand.NewPCG(seed, 0))
			for i := range 4 {
				b.deploy(fmt.Sprint("app-", i), 2*i)
			}
			b.put(kube.CronJobs, "job", "spec: {suspend: false}")
			b.put(queues, "mail", "spec: {list: []}")
			was := map[string]string{}
			for name := range b.objects {
				was[name] = b.get(name, "/spec")
			}
			b.dies = func() bool { return r.IntN(8) == 0 }
			b.refuses = func(model.Move) string { return map[int]string{0: "not now"}[r.IntN(6)] }
			for range 60 {
				b.meddle(r, was)
				for range r.IntN(5) {
					b.evaluate()
				}
			}
			b.dies, b.refuses, b.lags, b.unfit = func() bool { return false }, func(model.Move) string { return "" }, false, ""
			for name := range b.infos {
				b.unschedule(name)
			}
			b.after(time.Hour)
			b.after(time.Minute)
			for name, o := range b.objects {
				if got := b.get(name, "/spec"); got != was[name] || len(o.GetAnnotations()) > 0 {
					t.Errorf("%s is %s with %v, and was %s", name, got, o.GetAnnotations(), was[name])
				}
			}
			if slept += b.count("sleep app-1") + b.count("sleep mail"); b.record != nil {
				t.Errorf("the record is left: %+v", b.record.Spec)
			}
		})
	}
	if slept < 2*int(*seeds) {
		t.Errorf("the histories have only %d sleeps, which shows little", slept)
	}
}

func (b *rig) meddle(r *rand.Rand, was map[string]string) {
	name := fmt.Sprint("schedule-", r.IntN(2))
	switch exists := b.infos[name] != nil; r.IntN(12) {
	case 0, 1:
		b.schedule(name, specs[r.IntN(len(specs))])
	case 2:
		if exists {
			b.unschedule(name)
		}
	case 3:
		if key := []string{v1alpha1.AwakeUntilAnnotation, v1alpha1.SleepPausedAnnotation}[r.IntN(2)]; exists {
			b.annotate(name, key, b.now.Add(time.Hour).Format(time.RFC3339))
		}
	case 4: // a person's count is the one to end with
		app, count := fmt.Sprint("app-", r.IntN(4)), fmt.Sprint(2+r.IntN(9))
		b.set(app, "/spec/replicas", count)
		was[app] = field.Text(map[string]any{"replicas": b.objects[app].Object["spec"].(map[string]any)["replicas"]})
	case 5:
		b.lags = !b.lags
		b.catchUp()
	case 6:
		b.unfit = map[int]string{0: "the account has gone"}[r.IntN(3)]
	case 8: // only what has a spare, and only once the record has it
		if app := fmt.Sprint("app-", r.IntN(4)); b.record != nil && b.hasSpare(app) {
			b.set(app, "/metadata/annotations", "")
		}
	case 7:
		b.store(b.objects[slices.Sorted(maps.Keys(b.objects))[r.IntN(len(b.objects))]].DeepCopy())
	default:
		b.now = b.now.Add(time.Duration(r.Int64N(int64(8 * time.Hour))))
	}
}

func (b *rig) hasSpare(name string) bool {
	s := b.seen(b.objects[name]).(topology.Several)[0].(topology.SleeperSeen).Sleeper
	spare := b.record.Spec.Spares[s.Digest]
	return s.Saved != nil && !s.Saved.Patched && spare.Replicas > 0 && spare.At.Time.Equal(s.Saved.At)
}
