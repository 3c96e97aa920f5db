package repair_test

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/act/repair"
	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/pulse/window"
)

// door is a moment whose evictions go through the real client, to an API server that refuses the first few.
type door struct {
	moment
	api      repair.API
	refusal  metav1.Status
	refusals int
	// after happens with each call.
	after func(*moment)

	pass     string
	lastCall time.Time
}

func (d *door) Remove(ctx context.Context, a model.Action, leave repair.Leave) error {
	return d.api.Remove(ctx, a, leave)
}

func (d *door) Taint(ctx context.Context, a model.Action) error {
	a.Op = model.Evict // its answers are read in the same way
	return d.Remove(ctx, a, repair.Leave{})
}

func (d *door) RoundTrip(r *http.Request) (*http.Response, error) {
	var eviction policyv1.Eviction
	if err := json.NewDecoder(r.Body).Decode(&eviction); err != nil {
		return nil, err
	}
	d.pass, d.lastCall = eviction.Annotations[v1alpha1.WindowAnnotation], time.Now()
	status := metav1.Status{Code: http.StatusCreated, Status: metav1.StatusSuccess}
	if d.calls++; d.calls <= d.refusals {
		status, status.Status = d.refusal, metav1.StatusFailure
	}
	if d.after != nil {
		d.after(&d.moment)
	}
	status.APIVersion, status.Kind = "v1", "Status"
	body, err := json.Marshal(status)
	header := http.Header{"Content-Type": {"application/json"}, "Retry-After": {"1"}}
	return &http.Response{StatusCode: int(status.Code), Header: header, Body: io.NopCloser(strings.NewReader(string(body)))}, err
}

var leader = window.NewSigner("leader", window.Fence{Epoch: 1, Term: 1})

func (d *door) repair(t *testing.T, op model.Op) model.Entry {
	t.Helper()
	cluster, err := kube.Connect(&rest.Config{Host: "http://127.0.0.1", Transport: d})
	if err != nil {
		t.Fatal(err)
	}
	d.api.Cluster = cluster
	action := model.Action{Op: op, Target: model.Ref{Subject: model.Subject{Namespace: "shop", Name: "web-1"}, UID: "a"}}
	w, _, err := leader.Sign(window.For([]model.Action{action, {Op: model.Delete}}, nil, time.Now(), policy.WindowLength))
	if err != nil {
		t.Fatal(err)
	}
	intent := model.Entry{Action: action.Step(), Outcome: model.Intended, Targets: []model.Target{{Op: op, Outcome: model.Intended}}}
	decision := model.Decision{Actions: []model.Action{action}, Change: model.RecordChange{Journal: journal.Append(nil, intent, time.Now())}}
	record, err := (&repair.Repairer{Cluster: d, Records: d}).Repair(t.Context(), decision, w)
	if err != nil {
		t.Fatal(err)
	}
	return record.Journal[0]
}

func TestAnEvictionCarriesAPassForItselfAlone(t *testing.T) {
	d := &door{}
	d.repair(t, model.Evict)
	w, err := leader.Verify(d.pass)
	if err != nil || len(w.Actions) != 1 || !w.Lists(window.Permit{Op: model.Evict, Namespace: "shop", Name: "web-1", UID: "a"}) {
		t.Errorf("%+v, and %v", w, err)
	}
}

func TestOnlyACallThatWentUncheckedIsTriedAgain(t *testing.T) {
	var (
		dead      = metav1.Status{Code: 500, Message: `Internal error occurred: failed calling webhook "window.suture.dev": connection refused`}
		unseen    = metav1.Status{Code: 403, Details: &metav1.StatusDetails{Causes: []metav1.StatusCause{{Type: window.CauseUnseen}}}}
		deposed   = metav1.Status{Code: 403, Message: `admission webhook "window.suture.dev" denied the request: not the present leader's`}
		another   = metav1.Status{Code: 500, Message: `Internal error occurred: failed calling webhook "other.example.test"`}
		throttled = metav1.Status{Code: 429, Message: "too many requests"}
	)
	for name, c := range map[string]struct {
		door
		op        model.Op
		wantCalls int
		want      model.Outcome
		says      string
	}{
		"a new address":      {door{refusal: dead, refusals: 2}, model.Evict, 3, model.Replacing, "evicted"},
		"a lagging replica":  {door{refusal: unseen, refusals: 1}, model.SetTaint, 2, model.Succeeded, "tainted"},
		"dead for good":      {door{refusal: dead, refusals: 99}, model.Evict, 7, model.Blocked, "let it reach the address in ValidatingWebhookConfiguration suture"},
		"lagging for good":   {door{refusal: unseen, refusals: 99}, model.SetTaint, 7, model.Blocked, "see that the replicas reach each other"},
		"each call hangs":    {door{refusal: dead, refusals: 99, after: func(*moment) { time.Sleep(3 * time.Second) }}, model.Evict, 2, model.Blocked, "cannot call"},
		"paused meanwhile":   {door{refusal: dead, refusals: 1, after: func(m *moment) { m.paused = true }}, model.Evict, 1, model.NotDone, "paused"},
		"paused, of a taint": {door{refusal: dead, refusals: 1, after: func(m *moment) { m.paused = true }}, model.SetTaint, 1, model.NotDone, "paused"},
		"Ready meanwhile":    {door{refusal: dead, refusals: 1, after: func(m *moment) { m.pod.Ready = true }}, model.Evict, 1, model.RecoveredByItself, "Ready"},
		"a plain refusal":    {door{refusal: deposed, refusals: 1}, model.Evict, 1, model.Blocked, "present leader"},
		"another's webhook":  {door{refusal: another, refusals: 1}, model.Evict, 1, model.Blocked, "other.example.test"},
		"Retry-After":        {door{refusal: throttled, refusals: 1}, model.Evict, 1, model.Blocked, "too many"},
	} {
		synctest.Test(t, func(t *testing.T) {
			began := time.Now()
			got := c.repair(t, c.op)
			if c.calls != c.wantCalls || got.Outcome != c.want || !strings.Contains(got.Message, c.says) || c.lastCall.Sub(began) > policy.WindowLength/2 {
				t.Errorf("%s: %d calls, the last after %s, and %+v", name, c.calls, c.lastCall.Sub(began), got)
			}
		})
	}
}
