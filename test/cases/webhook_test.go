package cases_test

import (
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

	"suture.dev/suture/internal/lab/app"
	"suture.dev/suture/internal/lab/stage"
	"suture.dev/suture/test/story"
)

// The objects that Suture creates, as a webhook's rules name them.
const (
	rehearsals = "pods"
	evictions  = "pods/eviction"
	events     = "events"
)

// webhook has the API server call a function whenever Suture creates one kind of object in the story's namespace.
// The function gives a refusal, or nil. Everyone else is let in, and every new pod passes through it.
// Once down is set, it hangs up on every call.
func webhook(s *story.Story, resource string, judge func() *metav1.Status) (down *atomic.Bool) {
	s.T.Helper()
	var heard atomic.Bool
	down = new(atomic.Bool)
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if down.Load() { // it keeps its port, which another story's webhook could otherwise take
			panic(http.ErrAbortHandler)
		}
		var review admissionv1.AdmissionReview
		if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
			return // the API server gave up on the call
		}
		heard.Store(true)
		review.Response = &admissionv1.AdmissionResponse{UID: review.Request.UID}
		if r := review.Request; r.UserInfo.Username == stage.User && path.Join(r.Resource.Resource, r.SubResource) == resource {
			review.Response.Result = judge()
		}
		review.Response.Allowed = review.Response.Result == nil
		_ = json.NewEncoder(w).Encode(review) // the caller may have been killed by now
	}))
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
      - {apiGroups: ["*"], apiVersions: [v1], operations: [CREATE], resources: [%s]}
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: NAMESPACE}}
    admissionReviewVersions: [v1]
    sideEffects: None
    timeoutSeconds: 30`, server.URL, base64.StdEncoding.EncodeToString(authority), resource))
	s.Until("the webhook to be called", func() bool {
		probe := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, Name: "probe"}, Spec: corev1.PodSpec{Containers: []corev1.Container{app.Container("probe")}}}
		return s.Client().Create(s.Context(), probe, client.DryRunAll) == nil && heard.Load()
	})
	return down
}

// betweenIntentAndEviction calls a function once, when Suture has written an intent and has yet to act on it.
func betweenIntentAndEviction(s *story.Story, strike func()) (struck <-chan struct{}) {
	s.T.Helper()
	done := make(chan struct{})
	var once atomic.Bool
	webhook(s, rehearsals, func() *metav1.Status {
		if once.CompareAndSwap(false, true) {
			strike()
			close(done)
		}
		return nil
	})
	return done
}

func await(s *story.Story, what string, done <-chan struct{}) {
	s.T.Helper()
	select {
	case <-done:
	case <-s.Context().Done():
		s.T.Fatalf("waited in vain for %s", what)
	}
}
