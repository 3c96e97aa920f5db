package admission_test

import (
	"testing"
	"testing/synctest"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/pulse/admission"
)

// edit is an action on shop/web, and the review that the API server makes of it.
type edit struct {
	op                model.Op
	operation         admissionv1.Operation
	apiVersion, group string
	model.Edit
}

func (e edit) action() model.Action {
	return model.Action{Op: e.op, As: web.Namespace, Edit: &e.Edit, Target: model.Ref{Subject: web, APIVersion: e.apiVersion, UID: "web-uid"}}
}

func (e edit) review(r *replica) *admissionv1.AdmissionRequest {
	q := &admissionv1.AdmissionRequest{
		Operation: e.operation, Resource: metav1.GroupVersionResource{Group: e.group, Resource: e.Resource}, SubResource: e.Subresource,
		Namespace: web.Namespace, Name: web.Name,
	}
	if e.op != model.Create {
		q.OldObject = r.raw(metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Name: web.Name, UID: "web-uid"}})
	}
	return q
}

var edits = map[string]edit{
	"patch deployments.apps shop/web with UID web-uid":       {model.Patch, admissionv1.Update, "apps/v1", "apps", model.Edit{Resource: "deployments"}},
	"patch deployments.apps/scale shop/web with UID web-uid": {model.Patch, admissionv1.Update, "apps/v1", "apps", model.Edit{Resource: "deployments", Subresource: "scale"}},
	"patch deployments.a.test shop/web with UID web-uid":     {model.Patch, admissionv1.Update, "a.test/v1", "a.test", model.Edit{Resource: "deployments"}},
	"patch pods shop/web with UID web-uid":                   {model.Patch, admissionv1.Update, "v1", "", model.Edit{Resource: "pods"}},
	"delete shop/web with UID web-uid":                       {model.Delete, admissionv1.Delete, "v1", "", model.Edit{Resource: "pods"}},
	"delete jobs.batch shop/web with UID web-uid":            {model.Delete, admissionv1.Delete, "batch/v1", "batch", model.Edit{Resource: "jobs"}},
	"create jobs.batch shop/web":                             {model.Create, admissionv1.Create, "batch/v1", "batch", model.Edit{Resource: "jobs"}},
}

func TestLeaveForOneEditIsLeaveForNoOther(t *testing.T) {
	for listed, e := range edits {
		synctest.Test(t, func(t *testing.T) {
			r := newReplica(t)
			r.post(nil, e.action())
			for asked, other := range edits {
				got := r.ask(admission.RuleWindow, other.review(r))
				if got.Allowed != (asked == listed) || got.Allowed && got.Message != "window 1.1.1 gives leave to "+listed {
					t.Errorf("with leave to %s, asked to %s: %+v", listed, asked, got.Review)
				}
			}
		})
	}
}

func TestAnEditIsRefusedOutsideItsWindow(t *testing.T) {
	for name, before := range map[string]func(*replica, model.Action){
		"another name":      func(r *replica, a model.Action) { a.Target.Name = "other"; r.post(nil, a) },
		"another namespace": func(r *replica, a model.Action) { a.Target.Namespace = "other"; r.post(nil, a) },
		"for a dry run":     func(r *replica, a model.Action) { a.DryRun = true; r.post(nil, a) },
		"expired":           func(r *replica, a model.Action) { r.post(nil, a); time.Sleep(policy.WindowLength) },
		"an earlier leader": func(r *replica, a model.Action) { r.post(nil, a); r.elect(2) },
	} {
		for _, e := range edits {
			synctest.Test(t, func(t *testing.T) {
				r := newReplica(t)
				before(r, e.action())
				if got := r.ask(admission.RuleWindow, e.review(r)); got.Allowed {
					t.Errorf("%s: %+v", name, got.Review)
				}
			})
		}
	}
}

func TestOnlyWhatIsCreatedIsKnownByItsNameAlone(t *testing.T) {
	for _, e := range edits {
		synctest.Test(t, func(t *testing.T) {
			r, namesake := newReplica(t), e.action()
			namesake.Target.UID = "other"
			r.post(nil, namesake)
			if got := r.ask(admission.RuleWindow, e.review(r)); got.Allowed != (e.op == model.Create) {
				t.Errorf("%+v", got.Review)
			}
		})
	}
}
