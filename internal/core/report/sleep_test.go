package report_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/decide"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/report"
	"suture.dev/suture/internal/core/sleep"
	"suture.dev/suture/internal/kube/translate"
)

// fridayNight is two days before Europe's clocks go forward.
var fridayNight = report.NewHeader(time.Date(2030, 3, 29, 21, 10, 0, 0, time.UTC), nil)

const weeknights = `weekdays: Mon-Fri, sleepAt: "20:00", wakeUpAt: "07:45", timeZone: Europe/Rome, suspendCronJobs: true`

func decoded[T any](t *testing.T, format string, args ...any) *T {
	t.Helper()
	var object T
	if err := yaml.UnmarshalStrict(fmt.Appendf(nil, format, args...), &object); err != nil {
		t.Fatal(err)
	}
	return &object
}

func sleepInfo(t *testing.T, name, annotations, spec, status string) model.SleepInfo {
	t.Helper()
	return translate.SleepInfo(decoded[kubegreen.SleepInfo](t, `{metadata: {namespace: shop, name: %s, annotations: {%s}}, spec: {%s}, status: {%s}}`, name, annotations, spec, status))
}

func saved(by, kind, rest string) string {
	return fmt.Sprintf(`{%s: '{"v":1,"sleepInfo":%q,"kind":%q,"at":"2030-03-29T19:00:00Z",%s}'}`, v1alpha1.SavedAnnotation, by, kind, rest)
}

func scaled(t *testing.T, name string, replicas int, annotations string) *appsv1.Deployment {
	t.Helper()
	return decoded[appsv1.Deployment](t, `{metadata: {namespace: shop, name: %s, annotations: %s},
		spec: {replicas: %d, template: {spec: {containers: [{resources: {requests: {cpu: 250m, memory: 512Mi}}}]}}}}`, name, annotations, replicas)
}

// decided answers every inquiry with nothing.
func decided(infos []model.SleepInfo, record v1alpha1.SleepRecordSpec, objects ...metav1.Object) []model.SleepDecision {
	d := model.Dormitory{Subject: model.DormitoryOf("shop"), SleepInfos: infos, Record: model.SleepRecord{Spec: record}, Answers: map[model.Topic]*model.Answer{}}
	for _, o := range objects {
		d.Sleepers = append(d.Sleepers, translate.Sleeper(o).Sleeper)
	}
	snapshot := &model.Snapshot{Time: fridayNight.Time, Sleep: model.Sleep{Dormitories: []model.Dormitory{d}}}
	for _, q := range decide.Decide(snapshot).Inquiries {
		d.Answers[q.Topic] = &model.Answer{Of: q.Of}
	}
	return decide.Decide(snapshot).Sleep
}

func TestPreviewsAreAsRecorded(t *testing.T) {
	nights := sleepInfo(t, "nights", "", weeknights+`, excludeRef: [{apiVersion: apps/v1, kind: Deployment, name: gatway}]`, "")
	rehearsed := decided([]model.SleepInfo{sleep.Rehearsal(nights)}, v1alpha1.SleepRecordSpec{},
		scaled(t, "gateway", 2, "{}"), scaled(t, "pinned", 1, `{suture.dev/exclude: "true"}`))
	compareBoth(t, "sleep-preview", report.NewSleepPreview(fridayNight, []model.SleepInfo{nights}, rehearsed))

	autumn := report.NewHeader(time.Date(2030, 10, 26, 12, 0, 0, 0, time.UTC), []string{"what is selected: no cluster is configured"})
	compare(t, "testdata/sleep-preview-several.txt", report.NewSleepPreview(autumn, []model.SleepInfo{
		sleepInfo(t, "steps", "", `weekdays: "6-7", sleepAt: "9-17:*/20", wakeUpAt: "9-17:5-59/20", timeZone: Europe/Rome`, ""),
		sleepInfo(t, "overridden", `suture.dev/awake-until: "2030-10-26T14:30:00Z"`, weeknights, ""),
		sleepInfo(t, "paused", `suture.dev/sleep-paused: "true"`, `weekdays: Fri, sleepAt: "18:00"`, ""),
		sleepInfo(t, "invalid", "", `weekdays: "*", sleepAt: "25:00"`, ""),
	}, nil).Text())
}

const (
	threeReplicas = `"fields":[{"path":"/spec/replicas","awake":3,"asleep":0}]`
	storedAsleep  = `state: Asleep, nextAt: "2030-04-01T05:45:00Z", conditions: [{type: Ready, status: "False", reason: MissingPermission, message: Stored.}, {type: Stalled, status: "True"}],
		notes: [{reason: MissingPermission, message: "It may not list scaledobjects.\e[2J"}], role: "---\nkind: Role\nrules:\n- verbs:\n  - list\e[2J\n"`
)

var leading = report.Keeper{Setup: model.Setup{Release: "1.2.3", Sleep: true}}

func TestASleepStatusIsAsRecorded(t *testing.T) {
	status := report.NewSleepStatus(fridayNight, decided(
		[]model.SleepInfo{sleepInfo(t, "new", `suture.dev/sleep-paused: "2030-04-05T00:00:00Z"`, `weekdays: Sun, sleepAt: "1:00", wakeUpAt: "2:00"`, ""), sleepInfo(t, "nights", "", weeknights, storedAsleep)},
		v1alpha1.SleepRecordSpec{},
		decoded[batchv1.CronJob](t, `{metadata: {namespace: shop, name: backup, annotations: %s}, spec: {suspend: true}}`, saved("nights", "CronJob", `"fields":[{"path":"/spec/suspend","awake":false,"asleep":true}]`)),
		scaled(t, "damaged", 0, `{suture.dev/asleep: hunter2}`),
		scaled(t, "left", 0, saved("gone", "Deployment", threeReplicas)),
		scaled(t, "patched", 1, saved("nights", "Deployment", `"patched":true,"fields":[{"path":"/metadata/annotations/token","awake":"hunter2","asleep":"hunter2-asleep"}]`)),
		scaled(t, "web", 0, saved("nights", "Deployment", threeReplicas)),
		scaled(t, "woken", 5, saved("nights", "Deployment", threeReplicas)),
	), leading, "")
	compareBoth(t, "sleep-status", status)
	if encoded, _ := json.Marshal(status); strings.Contains(string(encoded)+status.Text(), "hunter2") || strings.Contains(status.Text(), "\x1b") {
		t.Errorf("a saved value or an escape is shown in %s", encoded)
	}
}

func TestAStatusClaimsNoWorkThatNobodyDoes(t *testing.T) {
	remembered := v1alpha1.SleepRecordSpec{Schedules: []v1alpha1.ScheduleMemory{{Name: "nights"}}}
	for name, c := range map[string]struct {
		keeper           report.Keeper
		record           v1alpha1.SleepRecordSpec
		stored           string
		reason, unserved string
	}{
		"kept":                    {leading, remembered, storedAsleep, "MissingPermission", ""},
		"kept, of an older spec":  {leading, remembered, storedAsleep + ", observedGeneration: 7", "FallingAsleep", ""},
		"pruned":                  {leading, remembered, "operation: SLEEP", "FallingAsleep", ""},
		"never seen":              {report.Keeper{}, v1alpha1.SleepRecordSpec{}, "", "", "has seen it yet"},
		"nothing to go by":        {report.Keeper{NoRecords: true}, v1alpha1.SleepRecordSpec{}, "", "", "unless the CRD is kube-green's"},
		"no leader":               {report.Keeper{Leaderless: true}, remembered, storedAsleep, "", "No replica of Suture leads"},
		"sleep off":               {report.Keeper{Setup: model.Setup{Release: "1.2.3"}}, remembered, storedAsleep, "", "sleep off"},
		"a turn that nobody took": {report.Keeper{}, remembered, `state: Awake, nextAt: "2030-03-29T19:00:00Z", conditions: [{type: Ready}]`, "", "since its turn"},
	} {
		decisions := decided([]model.SleepInfo{sleepInfo(t, "nights", "", weeknights, c.stored)}, c.record, scaled(t, "web", 3, "{}"))
		status := report.NewSleepStatus(fridayNight, decisions, c.keeper, "nights")
		got := status.SleepInfos[0]
		if got.State != report.Asleep || got.Selected != 1 || got.Asleep != 0 || got.Reason != c.reason ||
			!strings.Contains(got.Unserved, c.unserved) || (got.Unserved == "") != (c.unserved == "") || (len(status.Unseen) > 0) != (name == "pruned") {
			t.Errorf("%s: %+v, without %q", name, got, status.Unseen)
		}
	}
}
