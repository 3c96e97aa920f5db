package gate_test

import (
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/decide"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/core/saved"
	"suture.dev/suture/internal/core/sleep"
)

const sleepWeb = "sleep web"

var ofSleep = append(directed(sleepWeb, func(w *world) { w.bedtime(awake("web")) }), []situation{
	{"protected_target", "the Deployment is marked", sleepWeb, func(w *world) {
		web := awake("web")
		web.OptOut = v1alpha1.ExcludeMark + "=true"
		w.bedtime(web)
	}},
	{"due", "its database has woken, and is still starting", "wake web", func(w *world) {
		web, db := asleep("web"), awake("db")
		w.schedule("08:00", "20:00", db, web)
		w.Sleep.Needs = map[model.Subject]model.SleeperNeeds{web.Subject: {Backers: []model.Backer{{Subject: db.Subject, ShortSince: now}}}}
	}},
	{"write_budget", "others fill the namespace's turn", sleepWeb, func(w *world) {
		var sleepers []*model.Sleeper
		for i := range policy.SleepBatch {
			sleepers = append(sleepers, awake(fmt.Sprintf("app-%02d", i)))
		}
		w.bedtime(append(sleepers, awake("web"))...)
	}},
}...)

func awake(name string) *model.Sleeper { return deployment(name, 2, nil) }

func asleep(name string) *model.Sleeper {
	return deployment(name, 0, map[string]string{v1alpha1.SavedAnnotation: saved.Encode(model.Saved{
		SleepInfo: "daily", Kind: model.KindDeployment, At: ago(12 * time.Hour), Changes: []v1alpha1.Change{{Path: "/spec/replicas", From: "2", To: "0"}},
	})})
}

func deployment(name string, replicas int64, annotations map[string]string) *model.Sleeper {
	s := &model.Sleeper{
		Ref: ref(model.KindDeployment, "shop", name), Resource: "deployments", Version: "1", Created: ago(48 * time.Hour),
		Document: model.Document{"spec": map[string]any{"replicas": replicas}},
	}
	s.APIVersion = "apps/v1"
	sleep.Observe(s, annotations, model.SleepInquiry{})
	return s
}

func (w *world) bedtime(sleepers ...*model.Sleeper) { w.schedule("20:00", "08:00", sleepers...) }

// schedule has its turn now. Its record has just been written, which comes before any sleep.
func (w *world) schedule(sleepAt, wakeUpAt kubegreen.TimeOfDay, sleepers ...*model.Sleeper) {
	spec := kubegreen.SleepInfoSpec{Weekdays: intstr.FromString("*"), SleepAt: sleepAt, WakeUpAt: wakeUpAt}
	timetable, err := sleep.Check(spec)
	if err != nil {
		panic(err)
	}
	w.Sleep.Dormitories = []model.Dormitory{{Subject: model.DormitoryOf("shop"), Sleepers: sleepers, SleepInfos: []model.SleepInfo{
		{Ref: ref(model.KindSleepInfo, "shop", "daily"), Version: "1", Generation: 1, Created: ago(48 * time.Hour), Spec: &spec, Timetable: timetable},
	}}}
	d := &w.Sleep.Dormitories[0]
	d.Answers = answers(decide.Decide(&w.Snapshot), d.Subject)
	d.Record = model.SleepRecord{Version: "1", Spec: *decide.Decide(&w.Snapshot).Sleep[0].Record}
}
