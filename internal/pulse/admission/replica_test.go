package admission_test

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/pulse/admission"
	"suture.dev/suture/internal/pulse/fence"
	"suture.dev/suture/internal/pulse/window"
)

const exemptUser = "system:serviceaccount:ops:exempt"

var (
	web      = model.Subject{Kind: model.KindDeployment, Namespace: "shop", Name: "web"}
	webPod   = model.Ref{Subject: model.Subject{Namespace: "shop", Name: "web-1"}, UID: "pod-uid"}
	evict    = model.Action{Op: model.Evict, Target: webPod}
	remove   = model.Action{Op: model.Delete, Target: webPod}
	taint    = model.Action{Op: model.SetTaint, Target: model.Ref{Subject: model.Subject{Name: "node-1"}, UID: "node-uid"}}
	ownTaint = corev1.Taint{Key: v1alpha1.TaintKey, Effect: corev1.TaintEffectNoSchedule}
)

// replica is a Reviewer, with an API server that has the fence, one pod and its node.
type replica struct {
	client.Client
	tb      testing.TB
	board   window.Board
	leader  *window.Signer
	serial  uint64
	reviews []admission.Review

	secret    *corev1.Secret
	pod       corev1.Pod
	node      corev1.Node
	reads     int
	readTakes time.Duration
	// unreadable is the name of an object that cannot be read.
	unreadable string
}

func newReplica(tb testing.TB) *replica {
	r := &replica{tb: tb}
	r.pod.ObjectMeta = metav1.ObjectMeta{Namespace: webPod.Namespace, Name: webPod.Name, UID: types.UID(webPod.UID)}
	r.node.ObjectMeta = metav1.ObjectMeta{Name: taint.Target.Name, UID: types.UID(taint.Target.UID)}
	r.pod.Spec.NodeName = r.node.Name
	r.elect(1)
	return r
}

func (r *replica) must(err error) {
	r.tb.Helper()
	if err != nil {
		r.tb.Fatal(err)
	}
}

func (r *replica) Get(ctx context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	r.reads++
	select {
	case <-time.After(r.readTakes):
	case <-ctx.Done():
		return ctx.Err()
	}
	if key.Name == r.unreadable {
		return apierrors.NewServiceUnavailable("etcd is away")
	}
	switch into := into.(type) {
	case *corev1.Pod:
		r.pod.DeepCopyInto(into)
	case *corev1.Node:
		r.node.DeepCopyInto(into)
	case *corev1.Secret:
		if r.secret == nil {
			return apierrors.NewNotFound(corev1.Resource("secrets"), key.Name)
		}
		r.secret.DeepCopyInto(into)
	}
	return nil
}

func (r *replica) Create(_ context.Context, secret client.Object, _ ...client.CreateOption) error {
	r.secret = secret.(*corev1.Secret)
	return nil
}

func (r *replica) WorkloadOf(namespace, pod string) (model.Subject, bool) {
	return web, namespace == webPod.Namespace && pod == webPod.Name
}

func (r *replica) Exempt(user string) bool { return user == exemptUser }

func (r *replica) elect(term uint64) {
	r.leader = window.NewSigner("leader", window.Fence{Epoch: 1, Term: term})
	r.must(fence.Secret{Client: r}.Raise(r.tb.Context(), r.leader.Key))
	r.reads = 0
}

// grant gives a window that has yet to reach the replica.
func (r *replica) grant(holds []model.Hold, actions ...model.Action) window.Window {
	w := window.For(actions, holds, time.Now(), policy.WindowLength)
	r.serial++
	w.Serial = r.serial
	w, _, err := r.leader.Sign(w)
	r.must(err)
	return w
}

func (r *replica) post(holds []model.Hold, actions ...model.Action) {
	r.board.Post(r.grant(holds, actions...), "", 0)
}

func (r *replica) pass(a model.Action) string {
	pass, err := r.grant(nil, a).Pass(a)
	r.must(err)
	return pass
}

func (r *replica) json(value any) []byte {
	text, err := json.Marshal(value)
	r.must(err)
	return text
}

func (r *replica) raw(object any) runtime.RawExtension {
	return runtime.RawExtension{Raw: r.json(object)}
}

func (r *replica) eviction(uid, pass string) *admissionv1.AdmissionRequest {
	eviction := policyv1.Eviction{ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{v1alpha1.WindowAnnotation: pass}}}
	if uid != "" {
		eviction.DeleteOptions = metav1.NewPreconditionDeleteOptions(uid)
	}
	return &admissionv1.AdmissionRequest{
		Operation: admissionv1.Create, Resource: metav1.GroupVersionResource{Resource: "pods"}, SubResource: "eviction",
		Namespace: r.pod.Namespace, Name: r.pod.Name, Object: r.raw(eviction),
	}
}

// deletion has no name, as when a collection is deleted.
func (r *replica) deletion() *admissionv1.AdmissionRequest {
	return &admissionv1.AdmissionRequest{
		Operation: admissionv1.Delete, Resource: metav1.GroupVersionResource{Resource: "pods"}, Namespace: r.pod.Namespace, OldObject: r.raw(r.pod),
	}
}

func (r *replica) tainting(added ...corev1.Taint) *admissionv1.AdmissionRequest {
	after := r.node.DeepCopy()
	after.Spec.Taints = append(after.Spec.Taints, added...)
	return &admissionv1.AdmissionRequest{
		Operation: admissionv1.Update, Resource: metav1.GroupVersionResource{Resource: "nodes"}, Name: r.node.Name, OldObject: r.raw(r.node), Object: r.raw(after),
	}
}

func (r *replica) scaling(group, resource string, from, to int32) *admissionv1.AdmissionRequest {
	scale := func(n int32) runtime.RawExtension {
		return r.raw(autoscalingv1.Scale{Spec: autoscalingv1.ScaleSpec{Replicas: n}})
	}
	return &admissionv1.AdmissionRequest{
		Operation: admissionv1.Update, Resource: metav1.GroupVersionResource{Group: group, Resource: resource}, SubResource: "scale",
		Namespace: web.Namespace, Name: web.Name, OldObject: scale(from), Object: scale(to),
	}
}

func (r *replica) body(q *admissionv1.AdmissionRequest) []byte {
	q.UID = "review-uid"
	return r.json(admissionv1.AdmissionReview{TypeMeta: metav1.TypeMeta{APIVersion: "admission.k8s.io/v1", Kind: "AdmissionReview"}, Request: q})
}

func (r *replica) handler() http.Handler {
	reviewer := &admission.Reviewer{
		Board: &r.board, Fence: fence.Secret{Client: r}, Cluster: r, Holdings: r,
		Reviewed: func(review admission.Review) { r.reviews = append(r.reviews, review) },
	}
	return reviewer.Handler()
}

func (r *replica) send(rule admission.Rule, body []byte) *httptest.ResponseRecorder {
	recorder := httptest.NewRecorder()
	r.handler().ServeHTTP(recorder, httptest.NewRequestWithContext(context.Background(), http.MethodPost, "/"+string(rule), bytes.NewReader(body)))
	return recorder
}

// answer is what the API server, and the metrics, hear of one review.
type answer struct {
	*admissionv1.AdmissionResponse
	admission.Review
	hungUp bool
}

func (r *replica) ask(rule admission.Rule, q *admissionv1.AdmissionRequest) answer {
	r.tb.Helper()
	r.reviews = nil
	recorder := r.send(rule, r.body(q))
	var review admissionv1.AdmissionReview
	r.must(json.Unmarshal(recorder.Body.Bytes(), &review))
	if len(r.reviews) != 1 || review.Response.UID != q.UID || review.Response.Allowed != r.reviews[0].Verdict.Passes() {
		r.tb.Fatalf("the answer was %s, and the reviews %+v", recorder.Body, r.reviews)
	}
	return answer{review.Response, r.reviews[0], recorder.Header().Get("Connection") == "close"}
}
