package sleep_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/sleep"
	"suture.dev/suture/internal/kube"
)

const threeOfAPI = `{"Deployment.apps": {"api": "{\"spec\":{\"replicas\":3}}"}}`

// inherited has a Deployment that kube-green put to sleep at 20:00, before Suture ran.
func inherited(t *testing.T, spec, originals string) *rig {
	b := newRig(t)
	b.deploy("api", 0)
	b.schedule("nights", spec)
	b.skipTo("20:00")
	b.kubeGreenSlept("nights", originals)
	return b
}

func TestWhatKubeGreenLeftAsleepIsTakenOverOnce(t *testing.T) {
	b := inherited(t, nights, threeOfAPI)
	b.at("22:00")
	b.expect("api=0*")
	b.says("nights", "Ready Asleep")
	b.at("08:00")
	b.expect("api=3")
	b.set("api", "/spec/replicas", "0")
	b.restart()
	b.at("09:00")
	b.expect("api=0")

	b = inherited(t, nights, threeOfAPI)
	b.at("11:00")
	b.expect("api=3")
}

func TestAPatchedKindIsTakenOver(t *testing.T) {
	b := inherited(t, patching("Queue", parks), `{"Queue.example.test": {"mail": "{\"metadata\":{\"annotations\":null},\"spec\":{\"park\":null,\"list\":[]}}"}}`)
	b.put(queues, "mail", `metadata: {annotations: {example.test/parked: "yes"}}, spec: {list: [1], park: {until: dawn}}`)
	b.at("22:00")
	b.at("08:00")
	if got := b.get("mail", "/spec") + b.get("mail", "/metadata/annotations"); got != `{"list":[]}` || slices.Contains(b.news, "SecretOverreaches") {
		t.Errorf("it woke as %s, with the news %v", got, b.news)
	}
}

func TestTheSecretIsTrustedOnlyWithWhatTheSleepInfoCouldHaveChanged(t *testing.T) {
	for _, c := range []struct{ spec, patch, want string }{
		{nights, `{\"spec\":{\"replicas\":3,\"template\":{\"spec\":{\"serviceAccountName\":\"admin\"}}}}`, "api=3"},
		{nights, `{\"spec\":{\"replicas\":-3}}`, "api=0"},
		{nights, `{\"spec\":{\"replicas\":\"3\"}}`, "api=0"},
		{nights, `{\"spec\":null}`, "api=0"},
		{nights + ", suspendDeployments: false", `{\"spec\":{\"replicas\":3}}`, "api=0"},
	} {
		b := inherited(t, c.spec, `{"Deployment.apps": {"api": "`+c.patch+`"}}`)
		b.at("11:00")
		if b.expect(c.want); b.get("api", "/spec/template") != "" || !slices.Contains(b.news, "SecretOverreaches") {
			t.Errorf("%s: it is %s, with the news %v", c.patch, b.get("api", "/spec"), b.news)
		}
	}
}

func TestASecretThatCannotBeUsedIsReported(t *testing.T) {
	b := inherited(t, nights, "{")
	b.at("11:00")
	b.says("nights", "Stalled SecretUnreadable")

	b.secrets["nights"] = sleep.ReadLegacy(namespace, map[string][]byte{"operation-type": []byte("SLEEP"), "deployment-replicas": []byte(`[{"name":"api","replicas":3}]`)})
	b.settle()
	b.says("nights", "Stalled SecretUnreadable")
	b.expect("api=0")

	b = inherited(t, nights, threeOfAPI)
	readable := b.secrets["nights"]
	b.secrets["nights"] = model.Legacy{Forbidden: true}
	b.at("11:00")
	b.restart()
	b.at("12:00")
	if b.says("nights", "Stalled MissingPermission"); !strings.Contains(b.infos["nights"].Status.Role, "- sleepinfo-nights\n") {
		t.Errorf("the Role is:\n%s", b.infos["nights"].Status.Role)
	}
	b.secrets["nights"] = readable
	b.settle()
	b.expect("api=3")
}

func TestAFiringThatKubeGreenHasDoneIsNotDoneAgain(t *testing.T) {
	b := inherited(t, `weekdays: "*", sleepAt: "20:00"`, threeOfAPI)
	b.deploy("api", 2)
	b.deploy("web", 1)
	b.at("11:00")
	b.expect("api=2 web=1")
	b.at("20:00")
	b.expect("api=0* web=0*")
}

func TestSutureHoldsBackWhileKubeGreenRunsAndStillWakesItsOwn(t *testing.T) {
	b := asleep(t)
	b.put(kube.Deployments, "green", "metadata: {labels: {app.kubernetes.io/name: kube-green}}, spec: {replicas: 1}")
	b.at("08:00")
	b.at("20:00")
	b.expect("api=3 green=1 web=2")
	b.says("nights", "Stalled KubeGreenActs")

	b.deploy("api", 0)
	b.kubeGreenSlept("nights", threeOfAPI)
	b.at("22:00")
	b.expect("api=0 green=1 web=2")
	b.set("green", "/spec/replicas", "0")
	b.settle()
	b.expect("api=0* green=0 web=0*")
}

func TestAKubeGreenThatIsOutOfSightIsKnownByItsWritesUntilItMissesATurn(t *testing.T) {
	b := newRig(t)
	b.deploy("api", 0)
	b.schedule("nights", nights)
	b.settle()
	b.skipTo("20:00")
	b.kubeGreenSlept("nights", threeOfAPI)
	b.at("08:01")
	b.expect("api=0")
	b.says("nights", "Stalled KubeGreenActs")
	b.after(time.Minute)
	b.expect("api=3")
}

func TestAPatchedKindThatCannotBeListedMayStillBeKubeGreens(t *testing.T) {
	b := inherited(t, patching("Queue", "{op: add, path: /spec/paused, value: true}"), "{}")
	b.deploy("api", 2)
	b.put(queues, "mail", "spec: {paused: true}")
	b.secrets["nights"], b.unfit = model.Legacy{Forbidden: true}, "it may not list them"
	b.at("08:00")
	b.unfit = ""
	b.at("09:00")
	b.says("nights", "Stalled MissingPermission")
}

func TestWhatKubeGreenRaisedFromZeroGoesBackThere(t *testing.T) {
	b := inherited(t, patching("Deployment", "{op: replace, path: /spec/replicas, value: 1}"), `{"Deployment.apps": {"api": "{\"spec\":{\"replicas\":0}}"}}`)
	b.deploy("api", 1)
	b.at("22:00")
	b.at("08:00")
	b.expect("api=0")
	b.says("nights", "Ready Awake")
}

func TestADeepOrHugeEntryIsNotWorkedThrough(t *testing.T) {
	for _, patch := range []string{strings.Repeat(`{"a":`, 40) + "1" + strings.Repeat("}", 40), `{"spec":{"replicas":3},"a":"` + strings.Repeat("a", 2000) + `"}`} {
		b := inherited(t, nights, `{"Deployment.apps": {"api": `+strconv.Quote(patch)+`}}`)
		b.at("11:00")
		if b.expect("api=0"); len(b.infos["nights"].Status.Notes) != 1 {
			t.Errorf("the notes are %v", b.infos["nights"].Status.Notes)
		}
	}
}
