package admission_test

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	admissionv1 "k8s.io/api/admission/v1"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/pulse/admission"
)

var rules = []admission.Rule{admission.RuleWindow, admission.RuleHold, admission.RuleScale}

func TestWhatIsNoReviewIsTurnedAway(t *testing.T) {
	r := newReplica(t)
	whole := string(r.body(r.deletion()))
	for name, c := range map[string]struct {
		body io.Reader
		want int
	}{
		"empty":           {strings.NewReader(""), http.StatusBadRequest},
		"cut short":       {strings.NewReader(whole[:len(whole)/2]), http.StatusBadRequest},
		"nested deep":     {strings.NewReader(strings.Repeat("[", 1<<20)), http.StatusBadRequest},
		"another version": {strings.NewReader(strings.Replace(whole, "/v1", "/v2", 1)), http.StatusBadRequest},
		"no request":      {strings.NewReader(strings.Replace(whole, `"request"`, `"other"`, 1)), http.StatusBadRequest},
		"no uid":          {strings.NewReader(strings.Replace(whole, "review-uid", "", 1)), http.StatusBadRequest},
		"too large":       {bytes.NewReader(make([]byte, 9<<20)), http.StatusRequestEntityTooLarge},
		"of untold size":  {io.MultiReader(bytes.NewReader(make([]byte, 9<<20))), http.StatusRequestEntityTooLarge},
	} {
		recorder := httptest.NewRecorder()
		r.reviews = nil
		r.handler().ServeHTTP(recorder, httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/window", c.body))
		if recorder.Code != c.want || len(r.reviews) != 1 || r.reviews[0].Verdict.Passes() || recorder.Body.String() != r.reviews[0].Message+"\n" {
			t.Errorf("%s: %d %q, and %+v", name, recorder.Code, recorder.Body, r.reviews)
		}
	}
}

func TestTheLargestRealReviewIsJudged(t *testing.T) {
	r := newReplica(t)
	r.node.Annotations = map[string]string{"large": strings.Repeat("a", 3<<20)}
	r.post(nil, taint)
	if got := r.ask(admission.RuleWindow, r.tainting(ownTaint)); !got.Allowed {
		t.Errorf("%+v", got.Review)
	}
}

func TestServeSpeaksHTTP1AndFinishesAReviewAsItStops(t *testing.T) {
	certified := httptest.NewUnstartedServer(nil) // for its certificate, and a client that trusts it and would speak HTTP/2
	certified.EnableHTTP2 = true
	certified.StartTLS()
	defer certified.Close()
	r := newReplica(t)
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	r.must(err)
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() {
		config := &tls.Config{Certificates: certified.TLS.Certificates, NextProtos: []string{"h2", "http/1.1"}}
		ended <- admission.Serve(ctx, listener, config, http.HandlerFunc(func(w http.ResponseWriter, call *http.Request) {
			stop()
			r.handler().ServeHTTP(w, call)
		}))
	}()

	call, err := http.NewRequestWithContext(t.Context(), http.MethodPost, "https://"+listener.Addr().String()+"/hold", bytes.NewReader(r.body(r.deletion())))
	r.must(err)
	response, err := certified.Client().Do(call)
	r.must(err)
	r.must(response.Body.Close())
	if err := <-ended; err != nil || response.StatusCode != http.StatusOK || response.Proto != "HTTP/1.1" {
		t.Errorf("%s %s, and the server ended with %v", response.Proto, response.Status, err)
	}
}

// FuzzHandler has a leader that has granted nothing but holds, so no call of Suture's own may pass.
func FuzzHandler(f *testing.F) {
	seed := newReplica(f)
	for _, q := range []*admissionv1.AdmissionRequest{
		seed.eviction(webPod.UID, seed.pass(evict)), seed.deletion(), seed.tainting(ownTaint), seed.scaling("apps", "deployments", 1, 2), {},
	} {
		f.Add(seed.body(q))
	}
	f.Add([]byte(`{"request":null}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		synctest.Test(t, func(t *testing.T) {
			r := newReplica(t)
			r.post(append(hold(web, model.HoldPods, time.Minute), hold(web, model.HoldScaleUp, time.Minute)...))
			for i, rule := range rules {
				recorder := r.send(rule, body)
				if recorder.Code == http.StatusBadRequest {
					continue
				}
				var review admissionv1.AdmissionReview
				r.must(json.Unmarshal(recorder.Body.Bytes(), &review))
				told := r.reviews[i]
				if mayPass := rule != admission.RuleWindow && told.Verdict != admission.Held; review.Response.Allowed != mayPass {
					t.Errorf("%s: %s", rule, recorder.Body)
				}
				if strings.ContainsAny(told.User+told.Target+told.Message, "\n\r\x1b") {
					t.Errorf("%s: a control character in %#v", rule, told)
				}
			}
		})
	})
}
