package doctor

import (
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/install/chart"
	"suture.dev/suture/internal/kube/translate"
)

// withSleep gives the facts a SleepInfo in shop that a leader with sleep on keeps, with one object asleep.
func (f *facts) withSleep() *model.Dormitory {
	f.answer.value.Setup.Sleep, f.sleep.crd.value = true, f.wanted.sleepInfos
	for _, g := range f.grants.value {
		if g.Role.Part == chart.SleepPart {
			f.sleep.grants.value = append(f.sleep.grants.value, g)
		}
	}
	info := translate.SleepInfo(&kubegreen.SleepInfo{
		ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "nights"}, Spec: kubegreen.SleepInfoSpec{Weekdays: intstr.FromString("*"), SleepAt: "20:00"},
		Status: kubegreen.SleepInfoStatus{Conditions: []metav1.Condition{{Type: v1alpha1.ConditionReady, Status: metav1.ConditionTrue}}},
	})
	web := &appsv1.Deployment{Spec: appsv1.DeploymentSpec{Replicas: new(int32)}, ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "web", Annotations: map[string]string{
		v1alpha1.SavedAnnotation: `{"v":1,"sleepInfo":"nights","kind":"Deployment","at":"2030-01-07T19:00:00Z","fields":[{"path":"/spec/replicas","awake":3,"asleep":0}]}`,
	}}}
	f.sleep.value.Dormitories = []model.Dormitory{{Subject: model.DormitoryOf("shop"), SleepInfos: []model.SleepInfo{info}, Sleepers: []*model.Sleeper{translate.Sleeper(web).Sleeper}}}
	return &f.sleep.value.Dormitories[0]
}

func inShop(happen func(*facts, *model.Dormitory)) func(*facts) {
	return func(f *facts) { happen(f, f.withSleep()) }
}

var theirs = model.Subject{Kind: model.KindDeployment, Namespace: "kube-green", Name: "kube-green-controller-manager"}

func TestEachFaultOfSleepShowsInItsOwnCheck(t *testing.T) {
	type dormitory = model.Dormitory
	checkFaults(t, map[string]fault{
		"none": {inShop(func(*facts, *dormitory) {}), "", "1 SleepInfo is served"},
		"sleep turned off": {inShop(func(f *facts, _ *dormitory) { f.answer.value.Setup.Sleep = false }),
			"sleepinfos warning, sleepers failed", "--set sleep.enabled=true"},
		"a namespace out of sight": {inShop(func(f *facts, _ *dormitory) { f.answer.value.Setup.Namespaces = []string{"other"} }),
			"sleepinfos warning, sleepers failed", "in shop: deployment/web. Suture does not watch namespace shop."},
		"a user who may not list workloads": {inShop(func(f *facts, d *dormitory) { f.sleep.err, d.Sleepers = errRBAC, nil }),
			"sleepinfos notChecked, sleepers notChecked", "you may not"},
		"the same, with sleep off beside a kube-green": {inShop(func(f *facts, d *dormitory) {
			f.answer.value.Setup.Sleep, f.sleep.err, d.Sleepers = false, errRBAC, nil
		}), "sleepinfos notChecked, sleepers notChecked", "you may not"},
		"never seen": {inShop(func(_ *facts, d *dormitory) { d.SleepInfos[0].Status.Conditions = nil }), "sleepinfos warning", "has seen it yet"},
		"left behind": {inShop(func(f *facts, d *dormitory) { d.SleepInfos[0].Status.NextAt = metav1.NewTime(f.now.Add(-time.Hour)) }),
			"sleepinfos warning", "has kept its status since"},
		"stalled": {inShop(func(_ *facts, d *dormitory) {
			d.SleepInfos[0].Status.Conditions = []metav1.Condition{{Type: v1alpha1.ConditionStalled, Status: metav1.ConditionTrue, Message: "It lacks a Role.\x1b[2J"}}
		}), "sleepinfos warning", "suture sleep status -n shop"},
		"a stray that cannot be woken": {inShop(func(_ *facts, d *dormitory) {
			d.Record.Spec.Notes = []kubegreen.Note{{Object: "deployment/old", Message: "It cannot be read."}}
		}), "sleepers failed", "in shop, deployment/old: It cannot be read."},
		"kube-green's CRD": {inShop(func(f *facts, d *dormitory) {
			f.sleep.crd.value, d.SleepInfos[0].Status = definition{}, kubegreen.SleepInfoStatus{}
			d.Record.Spec.Schedules = []v1alpha1.ScheduleMemory{{Name: "nights"}}
		}), "sleep-crd warning", "do not delete it"},
		"no CRD":          {inShop(func(f *facts, _ *dormitory) { f.sleep.crd.err = errNotFound }), "sleep-crd failed", "suture install --crds-only --sleep"},
		"a permission":    {inShop(func(f *facts, _ *dormitory) { f.sleep.grants.value[0].allowed = false }), "sleep-permissions failed", "get sleepinfos"},
		"kube-green runs": {inShop(func(f *facts, _ *dormitory) { f.sleep.value.KubeGreen = theirs }), "kube-green warning", "--replicas=0"},
		"its dead webhook": {inShop(func(f *facts, _ *dormitory) { f.sleep.webhooks.value = []theirWebhook{{"theirs", true}} }),
			"kube-green failed", "kubectl delete validatingwebhookconfiguration theirs"},
		"patches with no leave to impersonate": {inShop(func(f *facts, d *dormitory) {
			d.SleepInfos[0].Spec.Patches = []kubegreen.Patch{{}}
			f.deny("serviceaccounts")
		}), "optional-permissions warning", "rbac.runbooks=true"},
	})
}

func TestNothingIsSaidOfSleepWhereItIsNotInUse(t *testing.T) {
	for name, happen := range map[string]func(*facts){
		"no SleepInfo":     func(*facts) {},
		"no leave to look": func(f *facts) { f.sleep.err, f.sleep.webhooks.err = errRBAC, errRBAC },
		"beside kube-green": inShop(func(f *facts, d *model.Dormitory) {
			f.answer.value.Setup.Sleep, f.sleep.value.KubeGreen, f.sleep.crd, d.Sleepers = false, theirs, fact[definition]{}, nil
			f.sleep.grants.value[0].allowed = false
		}),
	} {
		f := sound(t)
		happen(f)
		if text := strings.ToLower(f.checkup().Text()); strings.Contains(text, "sleep") || strings.Contains(text, "kube-green") {
			t.Errorf("%s:\n%s", name, text)
		}
	}
}

func TestTheDeploymentSaysThatSleepIsOnWhileNoReplicaLeads(t *testing.T) {
	f := sound(t)
	f.answer.value.Setup = model.Setup{}
	f.deployment.value.Spec.Template.Spec.Containers[0].Args = []string{"run", "--sleep", "--namespaces=shop"}
	if !f.sleepOn() || f.keeper().Lacks("shop") != "" || f.keeper().Lacks("other") == "" {
		t.Errorf("the keeper is %+v", f.keeper())
	}
}
