package admission_test

import (
	"fmt"
	"maps"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/pulse/admission"
	"suture.dev/suture/internal/pulse/fence"
	"suture.dev/suture/internal/pulse/window"
)

func TestOurEvictionNeedsAPassForThatVeryPod(t *testing.T) {
	good := func(r *replica) string { return r.pass(evict) }
	passFor := func(edit func(*model.Action)) func(*replica) string {
		other := evict
		edit(&other)
		return func(r *replica) string { return r.pass(other) }
	}
	then := func(happen func(*replica)) func(*replica) string {
		return func(r *replica) string { defer happen(r); return good(r) }
	}
	for name, c := range map[string]struct {
		pass func(*replica) string
		want admission.Verdict
		says string
	}{
		"its own":            {good, admission.Permitted, "gives leave to evict shop/web-1"},
		"a newer is out":     {then(func(r *replica) { r.post(nil) }), admission.Permitted, "window 1.1.1"},
		"none":               {func(r *replica) string { r.post(nil, evict); return "" }, admission.NoWindow, "no window"},
		"expired":            {then(func(*replica) { time.Sleep(policy.WindowLength) }), admission.Expired, "expired"},
		"expires meanwhile":  {then(func(r *replica) { time.Sleep(policy.WindowLength - time.Second); r.readTakes = time.Second }), admission.Expired, "expired"},
		"an earlier leader":  {then(func(r *replica) { r.elect(2) }), admission.OtherLeader, "not the present leader's"},
		"the fence is gone":  {then(func(r *replica) { r.secret = nil }), admission.OtherLeader, "not the present leader's"},
		"the fence is away":  {then(func(r *replica) { r.unreadable = fence.SecretName }), admission.FailedClosed, "read the fence"},
		"the fence is slow":  {then(func(r *replica) { r.readTakes = time.Minute }), admission.FailedClosed, "read the fence"},
		"forged":             {func(r *replica) string { r.leader = window.NewSigner("x", r.leader.Fence); return good(r) }, admission.Forged, "forged"},
		"another UID":        {passFor(func(a *model.Action) { a.Target.UID = "other" }), admission.NotListed, "with UID pod-uid"},
		"another name":       {passFor(func(a *model.Action) { a.Target.Name = "other" }), admission.NotListed, "does not list"},
		"another namespace":  {passFor(func(a *model.Action) { a.Target.Namespace = "other" }), admission.NotListed, "does not list"},
		"for a delete":       {passFor(func(a *model.Action) { a.Op = model.Delete }), admission.NotListed, "does not list"},
		"only for a dry run": {passFor(func(a *model.Action) { a.DryRun = true }), admission.NotListed, "does not list"},
		"too large":          {func(r *replica) string { return good(r) + strings.Repeat("A", window.MaxPassBytes) }, admission.TooLarge, "too large"},
		"malformed":          {func(r *replica) string { return good(r)[:100] }, admission.Malformed, "malformed"},
	} {
		synctest.Test(t, func(t *testing.T) {
			r := newReplica(t)
			pass := c.pass(r)
			got := r.ask(admission.RuleWindow, r.eviction(webPod.UID, pass))
			if got.Verdict != c.want || !strings.Contains(got.Message, c.says) || got.Target != "shop/pods/web-1" {
				t.Errorf("%s: %+v", name, got.Review)
			}
			if !got.Allowed && (got.Result.Code != http.StatusForbidden || got.Result.Message != got.Message) {
				t.Errorf("%s: the refusal is %v", name, got.Result)
			}
			if pass != "" && strings.Contains(fmt.Sprint(got), pass[:30]) {
				t.Errorf("%s: the pass is quoted in %+v", name, got)
			}
		})
	}
}

func TestAPermittedCallLeavesItsWindowInTheAuditLog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newReplica(t)
		got := r.ask(admission.RuleWindow, r.eviction(webPod.UID, r.pass(evict)))
		if want := map[string]string{"window": "1.1.1", "expires": "2000-01-01T00:00:08Z"}; !maps.Equal(got.AuditAnnotations, want) || got.Window != "1.1.1" {
			t.Errorf("%v, and %+v", got.AuditAnnotations, got.Review)
		}
	})
}

func TestOurDeleteOrTaintNeedsAWindowOnTheBoard(t *testing.T) {
	for name, c := range map[string]struct {
		before func(*replica, model.Action)
		want   admission.Verdict
	}{
		"listed":            {func(r *replica, a model.Action) { r.post(nil, a) }, admission.Permitted},
		"a newer lacks it":  {func(r *replica, a model.Action) { r.post(nil, a); r.post(nil) }, admission.Permitted},
		"on its way":        {func(r *replica, a model.Action) { r.postIn(400*time.Millisecond, a) }, admission.Permitted},
		"behind an old one": {func(r *replica, a model.Action) { r.post(nil, a); r.elect(2); r.postIn(time.Millisecond, a) }, admission.Permitted},
		"too long on it":    {func(r *replica, a model.Action) { r.postIn(600*time.Millisecond, a) }, admission.NoWindow},
		"another UID":       {func(r *replica, a model.Action) { a.Target.UID = "other"; r.post(nil, a) }, admission.NoWindow},
		"for an eviction":   {func(r *replica, a model.Action) { a.Op = model.Evict; r.post(nil, a) }, admission.NoWindow},
		"for a dry run":     {func(r *replica, a model.Action) { a.DryRun = true; r.post(nil, a) }, admission.NoWindow},
		"expired":           {func(r *replica, a model.Action) { r.post(nil, a); time.Sleep(policy.WindowLength) }, admission.NoWindow},
		"an earlier leader": {func(r *replica, a model.Action) { r.post(nil, a); r.elect(2) }, admission.OtherLeader},
		"the fence is away": {func(r *replica, a model.Action) { r.post(nil, a); r.unreadable = fence.SecretName }, admission.FailedClosed},
	} {
		for _, action := range []model.Action{remove, taint} {
			synctest.Test(t, func(t *testing.T) {
				r := newReplica(t)
				c.before(r, action)
				got := r.ask(admission.RuleWindow, map[model.Op]*admissionv1.AdmissionRequest{model.Delete: r.deletion(), model.SetTaint: r.tainting(ownTaint)}[action.Op])
				invitesRetry := got.Result != nil && apierrors.HasStatusCause(&apierrors.StatusError{ErrStatus: *got.Result}, window.CauseUnseen)
				if got.Verdict != c.want || got.hungUp == got.Allowed || invitesRetry == got.Allowed {
					t.Errorf("%s, %s: %+v", action.Op, name, got)
				}
			})
		}
	}
}

func (r *replica) postIn(delay time.Duration, a model.Action) {
	w := r.grant(nil, a)
	time.AfterFunc(delay, func() { r.board.Post(w, "", 0) })
}

func TestWhatNoWindowCouldPermitIsRefusedWithoutARead(t *testing.T) {
	r := newReplica(t)
	r.post(nil, evict, remove, taint)
	bare := func(q *admissionv1.AdmissionRequest) *admissionv1.AdmissionRequest {
		q.Object.Raw, q.OldObject.Raw = nil, []byte(`[]`)
		return q
	}
	for name, q := range map[string]*admissionv1.AdmissionRequest{
		"no precondition": r.eviction("", r.pass(evict)),
		"no token":        r.eviction(webPod.UID, "a.b.c"),
		"no eviction":     bare(r.eviction("", "")),
		"no pod":          bare(r.deletion()),
		"no node":         bare(r.tainting()),
		"no taint":        r.tainting(),
		"another effect":  r.tainting(corev1.Taint{Key: ownTaint.Key, Effect: corev1.TaintEffectNoExecute}),
		"a second taint":  r.tainting(ownTaint, corev1.Taint{Key: "other"}),
		"no scale":        bare(r.scaling("apps", "deployments", 1, 0)),
		"an exec":         {Operation: admissionv1.Connect, Resource: r.deletion().Resource, SubResource: "exec"},
	} {
		if got := r.ask(admission.RuleWindow, q); got.Verdict != admission.Malformed || r.reads > 0 {
			t.Errorf("%s: %+v after %d reads", name, got.Review, r.reads)
		}
	}
}
