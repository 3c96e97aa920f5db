//go:build e2e

package sleep_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/internal/core/timetable"
	"suture.dev/suture/test/story"
)

// offered asks the API server, by a dry run, whether it would store a SleepInfo whose spec is in YAML's flow style.
func offered(s *story.Story, spec string) error {
	s.T.Helper()
	info := &unstructured.Unstructured{}
	s.Must(yaml.Unmarshal([]byte(`{apiVersion: kube-green.com/v1alpha1, kind: SleepInfo, metadata: {name: offered}, spec: {`+spec+`}}`), info))
	info.SetNamespace(s.Namespace)
	return s.Client().Create(s.Context(), info, client.DryRunAll, client.FieldValidation("Strict"))
}

func TestTheCRDTakesWhatPeopleWrite(t *testing.T) {
	s := begin(t)
	var specs []string
	for _, days := range []string{`7`, `"7"`, `0`, `6-7`, `5-1`, `Mon-Fri`, `"1, 3"`, `"*"`, `"sat,SUN"`, `"*/2"`, `1-5/2`} {
		specs = append(specs, `sleepAt: "20:00", weekdays: `+days, `weekdays: 5, sleepAt: "20:00", wakeUpAt: "8:00", wakeUpWeekdays: `+days)
	}
	for _, more := range []string{
		`wakeUpAt: ""`, `wakeUpAt: "7:5"`, `wakeUpAt: "*:*/5"`, `wakeUpAt: "6,13:00"`, `wakeUpAt: "9-17/2:0,30"`,
		`timeZone: ""`, `timeZone: UTC`, `timeZone: America/Argentina/Ushuaia`, `timeZone: Etc/GMT+3`,
		`suspendCronJobs: true, suspendDeployments: false, suspendStatefulSets: false`,
		`excludeRef: [{apiVersion: apps/v1, kind: Deployment, name: gateway}, {matchLabels: {keep: "true"}}]`,
		`includeRef: [{apiVersion: apps/v1, kind: StatefulSet, matchLabels: {team: a}}], excludeRef: []`,
		`patches: [{target: {kind: Service}, patch: "[{op: remove, path: /spec/selector}]"}]`,
	} {
		specs = append(specs, `weekdays: 1-5, sleepAt: "20:00", `+more)
	}
	for _, spec := range specs {
		if err := offered(s, spec); err != nil {
			t.Errorf("%s: %v", spec, err)
		}
	}
}

func TestTheCRDRefusesWithTheFieldAndTheReason(t *testing.T) {
	s := begin(t)
	const days, sound = `weekdays: "*", `, `weekdays: "*", sleepAt: "20:00", `
	for spec, want := range map[string][2]string{
		`sleepAt: "20:00"`:                                {"spec.weekdays", "Required"},
		`sleepAt: "20:00", weekdays: 8`:                   {"spec.weekdays", "from 0 to 7"},
		`sleepAt: "20:00", weekdays: Monday`:              {"spec.weekdays", "from Sun to Sat"},
		`sleepAt: "20:00", weekdays: ""`:                  {"spec.weekdays", "days as in cron"},
		`sleepAt: "20:00", weekdays: "1 3"`:               {"spec.weekdays", "days as in cron"},
		days:                                              {"spec.sleepAt", "Required"},
		days + `sleepAt: ""`:                              {"spec.sleepAt", "at least 1"},
		days + `sleepAt: "25:10"`:                         {"spec.sleepAt", "hours must be from 0 to 23"},
		days + `sleepAt: "19:60"`:                         {"spec.sleepAt", "minutes must be from 0 to 59"},
		days + `sleepAt: "19:30:15"`:                      {"spec.sleepAt", "no seconds"},
		days + `sleepAt: "22-2:00"`:                       {"spec.sleepAt", "backwards"},
		sound + `wakeUpAt: 8am`:                           {"spec.wakeUpAt", "a colon"},
		sound + `wakeUpWeekdays: Mon`:                     {"spec.wakeUpWeekdays", "needs a wakeUpAt"},
		sound + `timeZone: Mars/Olympus`:                  {"spec.timeZone", "IANA"},
		sound + `timeZone: Local`:                         {"spec.timeZone", "IANA"},
		sound + `timeZone: "+02:00"`:                      {"spec.timeZone", "IANA"},
		sound + `excludeRef: [{}]`:                        {"spec.excludeRef[0]", "or matchLabels"},
		sound + `includeRef: [{kind: A, name: a}]`:        {"spec.includeRef[0].apiVersion", "a name needs its apiVersion"},
		sound + `includeRef: [{apiVersion: v1, name: a}]`: {"spec.includeRef[0].kind", "a name needs its kind"},
		sound + `includeRef: [{matchLabels: {tier: 1}}]`:  {"spec.includeRef[0].matchLabels.tier", "type string"},
		sound + `patches: [{target: {kind: Service}}]`:    {"spec.patches[0].patch", "Required"},
		sound + `wakeAt: "8:00"`:                          {"spec.wakeAt", "unknown field"},
	} {
		s.Says(fmt.Sprint(offered(s, spec)), want[:]...)
	}
}

// cronField draws one from some words. Most are sound, and the rest are wrong in one way.
func cronField(r *rand.Rand, words ...string) string {
	pick := func(from ...string) string { return from[r.IntN(len(from))] }
	var items []string
	for range 1 + r.IntN(2) {
		item := pick(pick("*", "?"), pick(words...), pick(words...), pick(words...)+pick("-", "-", "-", "-", " - ", "--", " ")+pick(words...))
		items = append(items, item+pick("", "", "", "", "", "", "", pick("/2", "/15", "/01", "/0", "/", " / 2", "/2/2", "/x")))
	}
	return pick("", "", "", " ", ",") + strings.Join(items, pick(",", ",", ", ", " ,", ",,")) + pick("", "", "", " ", ",")
}

func TestTheCRDAndTheTimetableAgreeOnWhatIsASchedule(t *testing.T) {
	s := begin(t)
	r, verdicts := rand.New(rand.NewPCG(1, 6)), map[bool]int{}
	for i := range 600 {
		days, hours, minutes := "*", "20", "00"
		switch i % 3 {
		case 0:
			days = cronField(r, "0", "1", "05", "6", "7", "sun", "Mon", "FRI", "8", "11", "monday")
		case 1:
			hours = cronField(r, "0", "00", "7", "08", "19", "23", "023", "24", "h")
		case 2:
			minutes = cronField(r, "0", "00", "5", "09", "30", "59", "059", "60", "m")
		}
		text := fmt.Sprintf("weekdays: %q, sleepAt: %q", days, hours+":"+minutes)
		var spec kubegreen.SleepInfoSpec
		s.Must(yaml.Unmarshal([]byte("{"+text+"}"), &spec))
		_, unread := timetable.Parse(spec)
		if refused := offered(s, text); (refused == nil) != (unread == nil) {
			t.Errorf("of %s, the API server says %v, and the timetable %v", text, refused, unread)
		}
		verdicts[unread == nil]++
	}
	if min(verdicts[true], verdicts[false]) < 150 {
		t.Errorf("%d were sound and %d were not, which is too few of one", verdicts[true], verdicts[false])
	}
}
