package doctor

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubeschema "k8s.io/apimachinery/pkg/runtime/schema"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/install"
)

var (
	embedded    = sync.OnceValues(func() (wanted, error) { return fromChart(true) })
	everywhere  = sync.OnceValues(func() ([]install.Need, error) { return install.Needs(nil) })
	errNotFound = apierrors.NewNotFound(kubeschema.GroupResource{}, "it")
	errRBAC     = apierrors.NewForbidden(kubeschema.GroupResource{}, "it", errors.New(`user "u" cannot get resource "things" in API group "" in the namespace "there"`))
)

// sound gives the facts of an install by Helm in which nothing is wrong.
func sound(t *testing.T) *facts {
	t.Helper()
	w, err := embedded()
	needs, needsErr := everywhere()
	if err := errors.Join(err, needsErr); err != nil {
		t.Fatal(err)
	}
	f := &facts{
		now: time.Now(), release: "1.2.3", wanted: w, crds: map[string]fact[definition]{},
		confinements: map[string]fact[admissionv1.ValidatingAdmissionPolicy]{}, bindings: map[string]fact[admissionv1.ValidatingAdmissionPolicyBinding]{},
		knock: errors.New(`admission webhook "window.suture.dev" denied the request: no window permits it`),
	}
	f.server.GitVersion = "v1.34.3-eks-4f4795d"
	for name, crd := range w.crds {
		f.crds[name] = fact[definition]{value: crd}
		f.served.value.APIResources = append(f.served.value.APIResources, metav1.APIResource{Name: strings.TrimSuffix(name, ".suture.dev")})
	}
	for _, name := range w.confinements {
		spec := admissionv1.ValidatingAdmissionPolicyBindingSpec{PolicyName: name, ValidationActions: []admissionv1.ValidationAction{admissionv1.Deny}}
		f.bindings[name] = fact[admissionv1.ValidatingAdmissionPolicyBinding]{value: admissionv1.ValidatingAdmissionPolicyBinding{Spec: spec}}
	}
	for _, need := range needs {
		f.grants.value = append(f.grants.value, grant{need, need.Grant.Value != "deletePods"})
	}
	f.webhooks.value = *w.webhooks.DeepCopy()
	for i := range f.webhooks.value.Webhooks {
		f.webhooks.value.Webhooks[i].ClientConfig.CABundle = []byte("ca")
	}
	f.endpoints.value.Items = []discoveryv1.EndpointSlice{{Endpoints: make([]discoveryv1.Endpoint, 3)}}

	d := &f.deployment.value
	d.Annotations = map[string]string{"meta.helm.sh/release-name": "healer", "meta.helm.sh/release-namespace": "tools"}
	d.Spec.Replicas, d.Spec.Template.Spec.Containers = new(int32(3)), []corev1.Container{{Args: []string{"run", "--state-dir", "/state", "--output=json"}}}
	h := &f.holder.value
	h.Identity, h.Roll.Epoch = "suture-0_abcdefgh", 1
	for i, role := range []model.Role{model.RoleLeader, model.RoleVoter, model.RoleVoter} {
		pod := corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("suture-", i)}, Spec: corev1.PodSpec{NodeName: fmt.Sprint("node-", i)}}
		pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
		f.pods.value.Items = append(f.pods.value.Items, pod)
		f.nodes.value.Items = append(f.nodes.value.Items, corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: pod.Spec.NodeName}})
		h.Roll.Members = append(h.Roll.Members, model.Member{Replica: pod.Name, Role: role})
	}
	f.answer.value.Setup.Release = f.release
	return f
}

func (f *facts) confine(namespaces string, gone ...string) {
	f.deployment.value.Spec.Template.Spec.Containers[0].Args = []string{"run", "--namespaces=" + namespaces}
	f.listed = map[string]fact[corev1.Namespace]{}
	for _, name := range gone {
		f.listed[name] = fact[corev1.Namespace]{err: errNotFound}
	}
}

func (f *facts) deny(resource string) {
	for i, g := range f.grants.value {
		if g.Resource != nil && g.Resource.Resource == resource {
			f.grants.value[i].allowed = false
		}
	}
}

func (f *facts) ail(pod int, container corev1.ContainerStatus) {
	container.Name = name
	f.pods.value.Items[pod].Status = corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{container}}
}

func (f *facts) hear(kind model.SourceKind, replies ...model.Reply) {
	f.answer.value.Setup.Sources = []model.SignalSource{{Kind: kind, Replies: replies}}
}
