package story

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"sync/atomic"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/lab/app"
	"suture.dev/suture/internal/lab/audit"
	"suture.dev/suture/internal/lab/stage"
)

// Written is a kind of object that Suture writes, as a webhook's rules name it.
type Written string

const (
	// Rehearsals are the dry runs of a replacement, which come between an intent and its eviction.
	Rehearsals Written = "pods"
	// Evictions reach a story's webhook before they reach Suture's own.
	Evictions Written = "pods/eviction"
	// Journals are workloads' records, apart from their status.
	Journals Written = "workloadhealths"
	// Events are those that Suture tells people by.
	Events Written = "events"
	// Anything is each object that Suture creates or updates, as itself or for a Runbook.
	Anything Written = "*/*"
)

// Judge gives a refusal, or nil. Its context ends when the API server gives up on the call.
type Judge func(context.Context, *admissionv1.AdmissionRequest) *metav1.Status

// Webhook has the API server call a judge whenever Suture writes one kind of object in the story's namespace.
// Everyone else is let in, and every new pod passes through it. Once down is set, it hangs up on every call.
func (s *Story) Webhook(kind Written, judge Judge) (down *atomic.Bool) {
	s.T.Helper()
	hook := &webhook{kind: kind, judge: judge}
	server := httptest.NewTLSServer(hook)
	s.T.Cleanup(server.Close)
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	s.Given(fmt.Sprintf(`
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: NAMESPACE}
webhooks:
  - name: injector.example.test
    clientConfig: {url: %q, caBundle: %s}
    rules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}
      - {apiGroups: ["*"], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [%q]}
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: NAMESPACE}}
    admissionReviewVersions: [v1]
    sideEffects: None
    timeoutSeconds: 30`, server.URL, base64.StdEncoding.EncodeToString(authority), kind))
	s.Until("the webhook to be called", func() bool {
		probe := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, Name: "probe"}, Spec: corev1.PodSpec{Containers: []corev1.Container{app.Container("probe")}}}
		return s.Client().Create(s.Context(), probe, client.DryRunAll) == nil && hook.heard.Load()
	})
	return &hook.down
}

type webhook struct {
	kind        Written
	judge       Judge
	heard, down atomic.Bool
}

func (h *webhook) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if h.down.Load() { // it keeps its port, which another story's webhook could otherwise take
		panic(http.ErrAbortHandler)
	}
	var review admissionv1.AdmissionReview
	if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
		return // the API server gave up on the call
	}
	h.heard.Store(true)
	review.Response = &admissionv1.AdmissionResponse{UID: review.Request.UID}
	if h.covers(review.Request) {
		review.Response.Result = h.judge(r.Context(), review.Request)
	}
	review.Response.Allowed = review.Response.Result == nil
	_ = json.NewEncoder(w).Encode(review) // the caller may have been killed by now
}

func (h *webhook) covers(call *admissionv1.AdmissionRequest) bool {
	if user := call.UserInfo.Username; h.kind == Anything {
		return user == stage.User || user == audit.ServiceAccount(call.Namespace, v1alpha1.RunbookAccount)
	}
	return call.UserInfo.Username == stage.User && Written(path.Join(call.Resource.Resource, call.SubResource)) == h.kind
}

// Await waits for a value, or for the channel to be closed.
func Await[T any](s *Story, what string, values <-chan T) (value T) {
	s.T.Helper()
	select {
	case value = <-values:
	case <-s.Context().Done():
		s.T.Fatalf("waited in vain for %s", what)
	}
	return value
}
