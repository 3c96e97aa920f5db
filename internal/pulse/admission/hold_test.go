package admission_test

import (
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/pulse/admission"
	"suture.dev/suture/internal/pulse/fence"
)

func hold(workload model.Subject, on model.HoldKind, length time.Duration) []model.Hold {
	return []model.Hold{{Workload: workload, On: on, Until: time.Now().Add(length)}}
}

func TestOthersWaitOnlyWhileTheLatestWindowHoldsTheWorkload(t *testing.T) {
	drained := func(key string) func(*replica) {
		return func(r *replica) {
			r.node.Spec.Taints = []corev1.Taint{{Key: key, Effect: corev1.TaintEffectNoSchedule}}
		}
	}
	for name, c := range map[string]struct {
		then func(*replica)
		want admission.Verdict
	}{
		"held":                 {func(*replica) {}, admission.Held},
		"on no node":           {func(r *replica) { r.pod.Spec.NodeName = "" }, admission.Held},
		"under our own taint":  {drained(ownTaint.Key), admission.Held},
		"an older comes late":  {func(r *replica) { r.serial = 0; r.post(nil) }, admission.Held},
		"no longer listed":     {func(r *replica) { r.post(nil) }, admission.NotHeld},
		"only its scale-up":    {func(r *replica) { r.post(hold(web, model.HoldScaleUp, time.Minute)) }, admission.NotHeld},
		"another workload":     {func(r *replica) { r.post(hold(model.Subject{Name: "db"}, model.HoldPods, time.Minute)) }, admission.NotHeld},
		"past its time":        {func(r *replica) { r.post(hold(web, model.HoldPods, 0)) }, admission.NotHeld},
		"the leader is silent": {func(*replica) { time.Sleep(policy.WindowLength) }, admission.NotHeld},
		"a new leader":         {func(r *replica) { r.elect(2) }, admission.NotHeld},
		"an unknown pod":       {func(r *replica) { r.pod.Name = "other" }, admission.NotHeld},
		"terminating":          {func(r *replica) { r.pod.DeletionTimestamp = new(metav1.Now()) }, admission.Leaving},
		"cordoned":             {func(r *replica) { r.node.Spec.Unschedulable = true }, admission.Leaving},
		"cluster-autoscaler":   {drained("ToBeDeletedByClusterAutoscaler"), admission.Leaving},
		"Karpenter":            {drained("karpenter.sh/disrupted"), admission.Leaving},
		"the fence is away":    {func(r *replica) { r.unreadable = fence.SecretName }, admission.FailedOpen},
		"the node is away":     {func(r *replica) { r.unreadable = r.node.Name }, admission.FailedOpen},
		"reads are slow":       {func(r *replica) { r.readTakes = time.Second }, admission.FailedOpen},
	} {
		synctest.Test(t, func(t *testing.T) {
			r := newReplica(t)
			r.serial = 10
			r.post(hold(web, model.HoldPods, time.Minute))
			c.then(r)
			for _, q := range []*admissionv1.AdmissionRequest{r.eviction("", ""), r.deletion()} {
				if got := r.ask(admission.RuleHold, q); got.Verdict != c.want {
					t.Errorf("%s, %s: %+v", q.Operation, name, got.Review)
				}
			}
		})
	}
}

func TestAHoldIsARetryableRefusalThatSaysUntilWhen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newReplica(t)
		r.post(append(hold(web, model.HoldPods, time.Minute), hold(web, model.HoldScaleUp, time.Minute)...))
		for rule, q := range map[admission.Rule]*admissionv1.AdmissionRequest{
			admission.RuleHold: r.eviction("", ""), admission.RuleScale: r.scaling("apps", "deployments", 1, 2),
		} {
			got := r.ask(rule, q).Result
			if got.Code != http.StatusTooManyRequests || got.Details != nil ||
				!strings.Contains(got.Message, "shop/deployment/web") || !strings.Contains(got.Message, "until 2000-01-01T00:01:00Z") {
				t.Errorf("%s: %v", rule, got)
			}
			q.UserInfo.Username = exemptUser
			if got := r.ask(rule, q); got.Verdict != admission.Exempt {
				t.Errorf("%s, for an exempt user: %+v", rule, got.Review)
			}
			if got := r.ask(rule, r.tainting()); got.Verdict != admission.FailedOpen {
				t.Errorf("%s, for a request that is none of its business: %+v", rule, got.Review)
			}
		}
	})
}

func TestARequestThatNothingHoldsCostsNoRead(t *testing.T) {
	r := newReplica(t)
	r.post(hold(model.Subject{Name: "db"}, model.HoldPods, time.Minute))
	if got := r.ask(admission.RuleHold, r.eviction("", "")); !got.Allowed || r.reads > 0 {
		t.Errorf("%+v after %d reads", got.Review, r.reads)
	}
}

func TestOnlyAScaleUpOfTheHeldWorkloadWaits(t *testing.T) {
	for _, c := range []struct {
		kind            model.Kind
		on              model.HoldKind
		group, resource string
		from, to        int32
		want            admission.Verdict
	}{
		{model.KindDeployment, model.HoldScaleUp, "apps", "deployments", 2, 3, admission.Held},
		{model.KindStatefulSet, model.HoldScaleUp, "apps", "statefulsets", 0, 1, admission.Held},
		{model.KindRollout, model.HoldScaleUp, "argoproj.io", "rollouts", 2, 3, admission.Held},
		{model.KindDeployment, model.HoldScaleUp, "apps", "deployments", 3, 2, admission.NotHeld},
		{model.KindDeployment, model.HoldScaleUp, "apps", "deployments", 2, 2, admission.NotHeld},
		{model.KindDeployment, model.HoldScaleUp, "apps", "statefulsets", 2, 3, admission.NotHeld},
		{model.KindStatefulSet, model.HoldScaleUp, "apps.kruise.io", "statefulsets", 2, 3, admission.NotHeld},
		{model.KindDeployment, model.HoldPods, "apps", "deployments", 2, 3, admission.NotHeld},
	} {
		r := newReplica(t)
		r.post(hold(model.Subject{Kind: c.kind, Namespace: web.Namespace, Name: web.Name}, c.on, time.Minute))
		if got := r.ask(admission.RuleScale, r.scaling(c.group, c.resource, c.from, c.to)); got.Verdict != c.want {
			t.Errorf("%+v: %+v", c, got.Review)
		}
	}
}
