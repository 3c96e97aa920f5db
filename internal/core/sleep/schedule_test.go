package sleep_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube"
)

// asleep has two Deployments that the SleepInfo nights has put to sleep.
func asleep(t *testing.T) *rig {
	b := newRig(t)
	b.deploy("api", 3)
	b.deploy("web", 2)
	b.schedule("nights", nights)
	b.at("20:04")
	b.expect("api=0* web=0*")
	return b
}

func TestANightIsTwoWritesToEachObjectAndQuietBetween(t *testing.T) {
	b := newRig(t)
	b.put(kube.Deployments, "api", "spec: {replicas: 3, template: {spec: {containers: [{name: a, resources: {requests: {cpu: 250m, memory: 1Ki}}}]}}}")
	b.deploy("idle", 0)
	b.put(kube.Deployments, "owned", "metadata: {ownerReferences: [{apiVersion: a/v1, kind: A, name: a, uid: a, controller: true}]}, spec: {replicas: 1}")
	b.put(kube.CronJobs, "job", "spec: {suspend: false}")
	b.schedule("nights", nights+", suspendCronJobs: true")
	b.settle()
	b.says("nights", "Ready Awake")

	b.at("20:00")
	b.expect("api=0* idle=0 owned=1")
	b.says("nights", "Ready Asleep")
	if s := b.infos["nights"].Status; b.get("job", "/spec/suspend") != "true" || s.Selected != 3 || s.Asleep != 2 || s.Operation != kubegreen.Sleep || s.NextAt.Hour() != 8 {
		t.Errorf("the status is %+v", s)
	}
	if got := b.plan.Sleep[0].Saving; got != (model.Saving{Replicas: 3, MilliCPU: 750, MemoryBytes: 3072}) {
		t.Errorf("it saves %+v", got)
	}
	before := len(b.writes)
	b.restart()
	if b.at("03:00"); len(b.writes) > before {
		t.Errorf("a new leader wrote %v in the night", b.writes[before:])
	}

	b.at("13:37") // however late
	b.expect("api=3 idle=0 owned=1")
	b.says("nights", "Ready Awake")
	if b.get("job", "/spec/suspend") != "false" || b.record.Spec.Asleep || b.infos["nights"].Status.Operation != kubegreen.WakeUp || b.count("sleep api")+b.count("wake api") != 2 {
		t.Errorf("the record is %+v, after %v", b.record.Spec, b.writes)
	}
	if want := []string{"Awake", "Asleep", "Awake"}; !slices.Equal(b.news, want) {
		t.Errorf("it told %v, want %v", b.news, want)
	}
}

func TestWhatOthersWakeStaysUpUntilTheNextSpell(t *testing.T) {
	for name, wake := range map[string]func(*rig){
		"scaled":     func(b *rig) { b.set("api", "/spec/replicas", "1") },
		"made again": func(b *rig) { b.deploy("api", 1) },
	} {
		t.Run(name, func(t *testing.T) {
			b := asleep(t)
			wake(b)
			b.restart()
			b.settle()
			b.deploy("new", 4)
			b.restart()
			b.at("23:00")
			b.expect("api=1 new=0* web=0*")
			b.says("nights", "Ready WokenByOthers")
			b.at("08:00")
			b.expect("api=1 new=4 web=2")
			b.at("20:00")
			b.expect("api=0* new=0* web=0*")
		})
	}
}

func TestWhatIsPutBackBeforeSutureSeesItAsleepStartsNoWar(t *testing.T) {
	b := newRig(t)
	b.deploy("api", 3)
	b.schedule("nights", nights)
	for b.skipTo("20:00"); b.count("sleep api") == 0; {
		b.evaluate()
	}
	b.deploy("api", 3)
	b.settle()
	b.at("23:00")
	b.expect("api=3")
}

func TestASavedStateThatKeepsComingBackIsWokenEverMoreRarely(t *testing.T) {
	b := asleep(t)
	manifest := b.objects["api"]
	for b.skipTo("08:00"); b.now.Hour() < 9; b.after(5 * time.Second) {
		b.store(manifest.DeepCopy())
	}
	if b.says("nights", "Stalled NotDone"); b.count("wake api") > 12 {
		t.Errorf("it woke it %d times in an hour", b.count("wake api"))
	}
}

func TestWhatLeavesItsScheduleWakes(t *testing.T) {
	for name, leave := range map[string]func(*rig){
		"excluded": func(b *rig) {
			b.schedule("nights", nights+", excludeRef: [{apiVersion: apps/v9, kind: Deployment, name: api}]")
		},
		"relabelled": func(b *rig) {
			b.schedule("nights", nights+", excludeRef: [{matchLabels: {keep: up, other: pair}}]")
			b.set("api", "/metadata/labels/keep", `"up"`)
		},
		"not included": func(b *rig) {
			b.schedule("nights", nights+", includeRef: [{apiVersion: apps/v1, kind: Deployment, name: web}, {apiVersion: apps/v1, kind: Deployment, name: other}]")
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := asleep(t)
			leave(b)
			b.settle()
			b.expect("api=3 web=0*")
			b.schedule("nights", nights)
			b.settle()
			b.expect("api=0* web=0*")
		})
	}
	b := asleep(t)
	b.schedule("nights", `weekdays: "*", sleepAt: "22-2:00"`)
	b.settle()
	b.expect("api=3 web=2")
	b.says("nights", "Stalled InvalidSleepInfo")

	b = asleep(t)
	b.unschedule("nights")
	b.restart()
	b.settle()
	if b.expect("api=3 web=2"); b.record != nil {
		t.Errorf("the record is left: %+v", b.record.Spec)
	}
}

func TestASlipInASelectionIsReported(t *testing.T) {
	for filters, want := range map[string]string{
		"includeRef: [{matchLabels: {tier: a}}, {matchLabels: {tier: b}}]":   "Ready NothingSelected",
		"suspendDeployments: false, suspendStatefulSets: false":              "Ready NothingSelected",
		"excludeRef: [{apiVersion: apps, kind: Deployment, name: api}]":      "Ready NameUnmatched",
		"excludeRef: [{apiVersion: apps/v1, kind: deployment, name: api}]":   "Ready NameUnmatched",
		"includeRef: [{apiVersion: batch/v1, kind: CronJob, name: nothing}]": "Ready Awake", // a name limits only its own kind
	} {
		b := newRig(t)
		b.put(kube.Deployments, "api", "metadata: {labels: {tier: a}}, spec: {replicas: 1}")
		b.schedule("nights", nights+", "+filters)
		b.settle()
		b.says("nights", want)
	}
}

func TestTwoSchedulesKeepItAsleepWhileEitherIs(t *testing.T) {
	b := asleep(t)
	b.schedule("late", `weekdays: "*", sleepAt: "22:00", wakeUpAt: "10:00"`)
	b.schedule("sweep", `weekdays: "*", sleepAt: "23:00"`)
	b.at("23:00")
	b.at("09:00")
	b.expect("api=0* web=0*")
	b.at("10:00")
	if b.expect("api=3 web=2"); b.count("sleep api") != 1 {
		t.Errorf("it was put to sleep more than once: %v", b.writes)
	}
}

func TestAnOverrideExpiresAndAPauseKeepsWhatIsSaved(t *testing.T) {
	b := asleep(t)
	b.schedule("other", nights)
	b.annotate("other", v1alpha1.AwakeUntilAnnotation, b.now.Add(2*time.Hour).Format(time.RFC3339))
	b.settle()
	b.expect("api=3 web=2")
	b.says("other", "Ready KeptAwake")
	b.at("22:04")
	b.expect("api=0* web=0*")

	b.unschedule("other")
	b.annotate("nights", v1alpha1.SleepPausedAnnotation, b.now.Add(26*time.Hour).Format(time.RFC3339))
	b.at("07:59")
	b.expect("api=0* web=0*")
	b.at("08:00")
	b.at("23:59")
	b.expect("api=3 web=2")
	b.says("nights", "Ready Paused")
	b.at("00:05")
	b.expect("api=0* web=0*")
}

func TestGatesHoldSleepAndNeverAWake(t *testing.T) {
	pause := model.Directive{Subject: model.Subject{Kind: model.KindPause, Name: "cluster"}, Generation: 1, Pause: &v1alpha1.PauseSpec{}}
	policy := func(window v1alpha1.MaintenanceWindow) topology.Event {
		return topology.DirectiveSeen{Directive: model.Directive{Subject: model.Subject{Kind: model.KindPolicy, Namespace: namespace, Name: "all"}, Generation: 1, Policy: &v1alpha1.HealingPolicySpec{
			Selector: &v1alpha1.Selector{}, Rules: v1alpha1.Rules{MaintenanceWindows: []v1alpha1.MaintenanceWindow{window}},
		}}}
	}
	allDay := v1alpha1.MaintenanceWindow{Start: "00:00"}
	allDay.Duration.Duration = 24 * time.Hour
	for gate, hold := range map[string]func(*rig){
		"pause":              func(b *rig) { b.stand(topology.DirectiveSeen{Directive: pause}) },
		"maintenance_window": func(b *rig) { b.stand(policy(allDay)) },
		"valid_policy":       func(b *rig) { b.stand(policy(v1alpha1.MaintenanceWindow{Start: "never"})) },
		"control_plane":      func(b *rig) { b.stand(topology.APIStrained{Words: "it throttles"}) },
		"protected_target": func(b *rig) {
			b.set("api", "/metadata/labels/suture.dev~1exclude", `"true"`)
			b.set("web", "/metadata/labels/suture.dev~1exclude", `"true"`)
		},
	} {
		t.Run(gate, func(t *testing.T) {
			b := asleep(t)
			hold(b)
			b.at("08:00")
			b.expect("api=3 web=2")
			b.at("20:00")
			b.expect("api=3 web=2")
		})
	}
}

func TestOneFailureStopsNoOtherAndIsTriedAgain(t *testing.T) {
	b := newRig(t)
	for i := range 25 {
		b.deploy(fmt.Sprint("app-", i), 1)
	}
	b.schedule("nights", nights)
	b.at("20:00")
	b.refuses = func(m model.Move) string {
		return map[bool]string{true: "a policy forbids it"}[m.Target.Name < "app-20"]
	}
	b.at("08:00")
	b.says("nights", "Stalled Refused")
	if got := b.infos["nights"].Status.Asleep; got != 13 || b.plan.Sleep[0].Overdue != 13 {
		t.Fatalf("%d are asleep and %d overdue, want the 13 that are refused", got, b.plan.Sleep[0].Overdue)
	}
	for range 120 {
		b.after(5 * time.Second)
	}
	if tries := b.count("wake app-0"); tries < 10 || tries > 15 {
		t.Errorf("it tried %d times in ten minutes", tries)
	}
	b.refuses = func(model.Move) string { return "" }
	b.after(time.Minute)
	b.says("nights", "Ready Awake")
}

func TestASavedValueThatCannotBeReadIsLeftInPlace(t *testing.T) {
	for _, text := range []string{
		"three", "", `{"v":1,"kind":"Deployment","patched":true,"fields":[{"awake":1,"path":"` + strings.Repeat("/a", 4000) + `"}]}`, `{"v":9}`, `{"v":1,"kind":"Deployment","fields":[{"path":"/spec/replicas","awake":-1,"asleep":0}]}`,
		`{"v":1,"kind":"Deployment","fields":[{"path":"/spec/paused","awake":true}]}`, `{"v":1,"kind":"Job","fields":[{"path":"/spec/replicas","awake":1,"asleep":0}]}`,
	} {
		b := asleep(t)
		o := b.objects["api"].DeepCopy()
		o.SetAnnotations(map[string]string{v1alpha1.SavedAnnotation: text})
		b.store(o)
		b.at("08:00")
		b.says("nights", "Stalled SavedStateUnreadable")
		b.unschedule("nights")
		if b.settle(); b.objects["api"] != o || b.get("web", "/spec/replicas") != "2" || len(b.record.Spec.Notes) != 1 {
			t.Errorf("%q: it wrote %v, and the record is %+v", text, b.writes, b.record.Spec)
		}
	}
}

func TestARecordOfALaterReleaseIsNeverOverwritten(t *testing.T) {
	b := asleep(t)
	later := b.record
	later.Spec.Format++
	b.restart()
	b.at("08:00")
	b.at("20:00")
	b.expect("api=3 web=2")
	if b.says("nights", "Stalled SavedStateUnreadable"); b.record != later {
		t.Error("it was overwritten")
	}
}

func TestAReleasedRecordStillSaysWhatHasRestedAndWhereToLook(t *testing.T) {
	b := newRig(t)
	b.schedule("nights", nights)
	b.deploy("api", 3) // which someone has woken
	b.deploy("new", 1)
	b.put(kube.Deployments, "wiped", `metadata: {managedFields: [{manager: suture-sleep, fieldsV1: {"f:spec": {"f:replicas": {}}}}]}, spec: {replicas: 0}`)
	b.put(queues, "mail", `metadata: {annotations: {suture.dev/asleep: '{"v":1,"sleepInfo":"nights","kind":"Queue.example.test","patched":true,"fields":[{"path":"/spec/size","awake":2,"asleep":0}]}'}}, spec: {size: 0}`)
	text, err := os.ReadFile("testdata/record-1.yaml")
	b.must(err)
	b.must(yaml.UnmarshalStrict(text, &b.record))
	b.stamp(b.record)
	b.restart()
	b.at("23:00")
	if b.expect("api=3 new=0* wiped=0*"); b.get("mail", "/spec/size") != "2" {
		t.Errorf("the Queue, which no patch names now, is %s", b.get("mail", "/spec"))
	}
	if got := b.record.Spec.Schedules[0].Timetable; !strings.Contains(string(text), "timetable: "+got) {
		t.Errorf("its timetable's hash is now %s", got)
	}
}

func TestWhatIsFarBeyondAnyRealUseDoesNoHarm(t *testing.T) {
	b := newRig(t)
	b.put(kube.Deployments, "api", "spec: {replicas: 2000000000, template: {spec: {containers: [{name: a, resources: {requests: {memory: 8Gi}}}]}}}")
	for i := range policy.MaxSleepInfos + 1 {
		b.schedule(fmt.Sprintf("schedule-%03d", i), nights)
	}
	b.annotate("schedule-000", v1alpha1.SleepPausedAnnotation, "9999-12-31T23:59:59Z")
	b.at("19:00")
	if next := b.infos["schedule-000"].Status.NextAt; !next.IsZero() {
		t.Errorf("its next turn is at %v, which no status can hold", next)
	}
	b.at("20:00")
	b.says(fmt.Sprint("schedule-", policy.MaxSleepInfos), "Stalled InvalidSleepInfo")
	if saving := b.plan.Sleep[0].Saving; saving.MemoryBytes <= 0 {
		t.Errorf("it saves %+v, and no counter can go down", saving)
	}
}

func TestWhatWasMadeAgainSleepsWithTheRestOnceTheTimesAreChangedAndPutBack(t *testing.T) {
	b := asleep(t)
	b.deploy("api", 3)
	b.settle()
	b.expect("api=3 web=0*")
	for _, spec := range []string{`weekdays: "*", sleepAt: "06:00", wakeUpAt: "08:00"`, nights} {
		b.schedule("nights", spec)
		b.settle()
	}
	b.expect("api=0* web=0*")
}

func TestWhatSutureWokeBeforeItCouldRecordThatIsNotTakenForWokenByOthers(t *testing.T) {
	b := asleep(t)
	b.schedule("nights", `weekdays: "*", sleepAt: "10:00", wakeUpAt: "11:00"`)
	b.evaluate()
	b.expect("api=3 web=2")
	b.schedule("nights", nights)
	b.settle()
	b.expect("api=0* web=0*")
}
