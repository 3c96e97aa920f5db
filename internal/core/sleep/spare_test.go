package sleep_test

import (
	"testing"

	"suture.dev/suture/internal/kube"
)

func TestAWipedAnnotationIsPutBackWhileTheZeroIsStillSleeps(t *testing.T) {
	b := asleep(t)
	b.put(kube.CronJobs, "job", "spec: {suspend: false}")
	b.schedule("nights", nights+", suspendCronJobs: true")
	b.settle()
	for name := range b.objects {
		b.set(name, "/metadata/annotations", "")
	}
	b.set("web", "/spec/replicas", "1")
	b.set("web", "/spec/replicas", "0")
	b.restart()
	b.at("08:00")
	if b.expect("api=3 web=0"); b.get("job", "/spec/suspend") != "false" || len(b.record.Spec.Spares) > 0 {
		t.Errorf("the CronJob is %s, and the record %+v", b.get("job", "/spec"), b.record.Spec)
	}

}

func TestAPatchsWipedAnnotationIsReported(t *testing.T) {
	b := newRig(t)
	b.deploy("api", 3)
	b.schedule("nights", patching("Deployment", "{op: replace, path: /spec/replicas, value: 0}"))
	b.at("20:00")
	b.set("api", "/metadata/annotations", "")
	b.at("08:00")
	b.says("nights", "Stalled SavedStateLost")
	b.set("api", "/spec/replicas", "3")
	b.settle()
	b.says("nights", "Ready Awake")
}

func TestAnEarlierNightsAnnotationGivesWayToTheSpare(t *testing.T) {
	patched := patching("Deployment", "{op: replace, path: /spec/replicas, value: 0}")
	for name, c := range map[string]struct{ first, second, want, says string }{
		"built in":          {nights, nights, "api=5", "Ready Awake"},
		"patched, then not": {patched, nights, "api=5", "Ready Awake"},
		"patched":           {patched, patched, "api=0*", "Stalled SavedStateLost"},
		"only then patched": {nights, patched, "api=0*", "Stalled SavedStateLost"},
	} {
		t.Run(name, func(t *testing.T) {
			b := newRig(t)
			b.deploy("api", 3)
			b.schedule("nights", c.first)
			b.at("20:00")
			earlier := b.get("api", "/metadata/annotations")
			b.at("08:00")
			b.set("api", "/spec/replicas", "5")
			b.schedule("nights", c.second)
			b.at("20:00")
			b.set("api", "/metadata/annotations", earlier) // as kubectl rollout undo does
			b.restart()
			b.at("22:00")
			b.at("08:00")
			b.expect(c.want)
			b.says("nights", c.says)

			b.set("api", "/spec/replicas", "4")
			b.at("09:00")
			b.at("09:01") // a patched kind's listing may have been older than that
			b.expect("api=4")
		})
	}
}

func TestAnEarlierAnnotationOfAScheduleThatNeverWakesStrandsNothing(t *testing.T) {
	b := newRig(t)
	b.deploy("api", 3)
	b.schedule("sweep", sweep)
	b.at("23:00")
	earlier := b.get("api", "/metadata/annotations")
	b.at("09:00")
	b.set("api", "/spec/replicas", "5")
	b.schedule("nights", nights)
	b.at("10:00")
	b.at("20:00")
	b.set("api", "/metadata/annotations", earlier)
	b.at("23:00")
	b.at("08:00")
	b.expect("api=5")
}
