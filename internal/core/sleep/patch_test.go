package sleep_test

import (
	"strings"
	"testing"
	"time"

	"suture.dev/suture/internal/core/sleep"
)

func patching(kind, operations string) string {
	group := map[string]string{"Deployment": "apps"}[kind]
	if group == "" {
		group = queues.Group
	}
	return nights + ", patches: [{target: {group: " + group + ", kind: " + kind + "}, patch: '[" + operations + "]'}]"
}

const parks = `{op: add, path: /metadata/annotations/example.test~1parked, value: "yes"}, {op: add, path: /spec/park/until, value: dawn}, {op: remove, path: /spec/absent}, {op: add, path: /spec/list/-, value: 1}`

func TestAPatchedKindWakesExactlyThoughItsPatchOrItsScheduleHasGone(t *testing.T) {
	for name, end := range map[string]func(*rig){
		"morning":      func(b *rig) { b.skipTo("08:00") },
		"no patch":     func(b *rig) { b.schedule("nights", nights) },
		"no SleepInfo": func(b *rig) { b.unschedule("nights") },
	} {
		t.Run(name, func(t *testing.T) {
			b := newRig(t)
			b.put(queues, "mail", "spec: {list: []}")
			b.schedule("nights", patching("Queue", parks))
			b.at("20:00")
			b.at("21:00")
			if got := b.get("mail", "/spec"); got != `{"list":[1],"park":{"until":"dawn"}}` {
				t.Fatalf("asleep, it is %s", got)
			}
			end(b)
			b.restart()
			b.settle()
			if got := b.get("mail", "/spec") + b.get("mail", "/metadata/annotations"); got != `{"list":[]}` {
				t.Errorf("awake, it is %s", got)
			}
			if b.after(time.Minute); b.record != nil && (len(b.record.Spec.Kinds) > 0 || b.record.Spec.Asleep) {
				t.Errorf("the record still has %+v", b.record.Spec)
			}
		})
	}
}

func TestAPatchReplacesTheBuiltInWayAndNeedsItsAccount(t *testing.T) {
	b := newRig(t)
	b.deploy("api", 3)
	b.deploy("idle", 0)
	b.unfit = "the account may not list them"
	b.schedule("nights", patching("Deployment", "{op: replace, path: /spec/replicas, value: 1}"))
	b.settle()
	b.says("nights", "Stalled MissingPermission")
	if role := b.infos["nights"].Status.Role; !strings.Contains(role, "- deployments\n") || !strings.Contains(role, "kind: RoleBinding") {
		t.Errorf("the Role is:\n%s", role)
	}
	b.at("20:00")
	b.expect("api=3 idle=0")
	b.unfit = ""
	b.settle()
	b.expect("api=1* idle=0")

	b.unfit = "the account may not list them"
	b.at("08:00")
	b.expect("api=1* idle=0")
	if b.says("nights", "Stalled MissingPermission"); b.plan.Sleep[0].Overdue != 1 {
		t.Errorf("%d are overdue", b.plan.Sleep[0].Overdue)
	}
	b.unfit = ""
	b.settle()
	b.expect("api=3 idle=0")
}

func TestWhatAPatchMayNotOrCannotDoIsNotDone(t *testing.T) {
	for spec, want := range map[string]string{
		patching("Queue", "{op: replace, path: /spec/absent, value: 0}"):                                              "Stalled PatchFailed",
		patching("Queue", "{op: add, path: /metadata/finalizers, value: [a]}"):                                        "Stalled PatchFailed",
		patching("Queue", "{op: add, path: /status/x, value: 1}"):                                                     "Stalled PatchFailed",
		patching("Queue", "{op: test, path: /spec/size, value: 9}, {op: replace, path: /spec/size, value: 0}"):        "Ready Asleep",
		patching("Queue", "{op: jump, path: /spec/size}"):                                                             "Stalled InvalidSleepInfo",
		patching("Queue", "{op: add, path: spec.size, value: 0}"):                                                     "Stalled InvalidSleepInfo",
		patching("Queue", "{op: add, path: /spec/a, value: [a]}, {op: test, path: /spec/a, value: [null]}"):           "Stalled PatchFailed",
		patching("Queue", "{op: add, path: /spec/new/100000/x, value: 0}"):                                            "Stalled PatchFailed",
		patching("Queue", "{op: add, path: /spec/new/99999999999999/x, value: 0}"):                                    "Stalled PatchFailed",
		patching("Queue", "{op: remove, path: /spec}, {op: add, path: /spec/999999999/x, value: 0}"):                  "Stalled PatchFailed",
		patching("Queue", "{op: move, from: /spec, path: /a}, {op: add, path: /spec/999999999, value: 0}"):            "Stalled PatchFailed",
		patching("Queue", "{op: add, path: /a, value: [0]}"+strings.Repeat(", {op: copy, from: /a, path: /a/-}", 40)): "Stalled PatchFailed",
		patching("Queue", "{op: add, path: "+strings.Repeat("/a", 40)+", value: 0}"):                                  "Stalled InvalidSleepInfo",
		patching("Absent", "{op: add, path: /spec/size, value: 0}"):                                                   "Ready NothingSelected",
	} {
		b := newRig(t)
		b.put(queues, "mail", "spec: {size: 2}")
		b.schedule("nights", spec)
		b.at("20:00")
		if b.says("nights", want); b.count("sleep mail") > 0 {
			t.Errorf("%s: it was patched", spec)
		}
	}
}

func TestAPatchThatRelabelsItsObjectDoesNotWakeIt(t *testing.T) {
	b := newRig(t)
	b.put(queues, "mail", "metadata: {labels: {example.test/state: up}}, spec: {}")
	b.schedule("nights", patching("Queue", "{op: replace, path: /metadata/labels/example.test~1state, value: down}")+", includeRef: [{matchLabels: {example.test/state: up}}]")
	b.at("20:00")
	if got := b.get("mail", "/metadata/labels"); got != `{"example.test/state":"down"}` {
		t.Errorf("its labels are %s, after %v", got, b.writes)
	}
}

func TestAnUninstallWakesWhateverTheScheduleSays(t *testing.T) {
	b := newRig(t)
	b.deploy("api", 3)
	b.put(queues, "mail", "spec: {list: []}")
	b.schedule("nights", patching("Queue", parks))
	b.at("20:00")
	d := b.graph.Snapshot(b.now).Sleep.Dormitories[0]
	q, asks := sleep.InquiryToWake(&d)
	if !asks {
		t.Fatal("it would not look for Queues")
	}
	d.Answers[q.Topic] = b.answer(q)
	moves, stuck := sleep.Wakes(&d)
	for _, m := range moves {
		b.amend(m)
	}
	if b.expect("api=3"); len(stuck) > 0 || b.get("mail", "/spec") != `{"list":[]}` {
		t.Errorf("the Queue is %s, and these are stuck: %v", b.get("mail", "/spec"), stuck)
	}
	b.unfit = "there is no account"
	d.Answers[q.Topic] = b.answer(q)
	if _, stuck := sleep.Wakes(&d); len(stuck) != 1 || !strings.Contains(stuck[0].Message, "get, list and patch") {
		t.Errorf("with no account, these are stuck: %v", stuck)
	}
}

func TestAPatchThatIsCorrectedAtNightIsMadeAtOnce(t *testing.T) {
	b := newRig(t)
	b.put(queues, "mail", "spec: {size: 2}")
	b.schedule("nights", patching("Queue", "{op: test, path: /spec/size, value: 3}, {op: replace, path: /spec/size, value: 0}"))
	b.at("20:00")
	b.schedule("nights", patching("Queue", "{op: replace, path: /spec/size, value: 0}"))
	if b.settle(); b.get("mail", "/spec/size") != "0" {
		t.Errorf("it is %s, and the status %+v", b.get("mail", "/spec"), b.infos["nights"].Status)
	}
}

func TestWhatAPatchAddedToAListIsTakenOutThoughTheListHasChanged(t *testing.T) {
	b := newRig(t)
	b.put(queues, "mail", "spec: {args: [serve, quiet], ports: {}}")
	b.schedule("nights", patching("Queue", `{op: add, path: /spec/args/-, value: quiet}, {op: add, path: /spec/ports/8080, value: shut}`))
	b.at("20:00")
	b.set("mail", "/spec/args/0", `"serve-2"`)
	b.at("22:00")
	b.at("08:00")
	if got := b.get("mail", "/spec"); got != `{"args":["serve-2","quiet"],"ports":{}}` {
		t.Errorf("it woke as %s", got)
	}
}

func TestAKindThatCannotBeListedInTheMorningIsOverdue(t *testing.T) {
	b := newRig(t)
	b.put(queues, "mail", "spec: {list: []}")
	b.schedule("nights", patching("Queue", parks))
	b.at("20:00")
	b.unfit = "the account may not list them"
	for _, c := range []struct {
		clock   string
		overdue int
	}{{"07:00", 0}, {"08:00", 1}} {
		if b.at(c.clock); b.plan.Sleep[0].Overdue != c.overdue {
			t.Errorf("at %s, %d are overdue", c.clock, b.plan.Sleep[0].Overdue)
		}
	}
}

func TestAPatchThatIsTakenOutAndPutBackInOneNightIsMadeAgain(t *testing.T) {
	b, spec := newRig(t), patching("Queue", "{op: replace, path: /spec/size, value: 0}")
	b.put(queues, "mail", "spec: {size: 2}")
	b.schedule("nights", spec)
	b.at("20:00")
	b.schedule("nights", nights)
	b.at("21:00")
	b.schedule("nights", spec)
	if b.at("22:00"); b.count("wake mail") != 1 || b.get("mail", "/spec/size") != "0" {
		t.Errorf("it is %s after %v", b.get("mail", "/spec"), b.writes)
	}
}
