//go:build e2e && linux

package ring_test

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"suture.dev/suture/api/v1alpha1"
)

const (
	// exemptAccount is named in the cluster's policy.
	exemptAccount = "trusted"
	// byTheStory is an annotation that tells a story's evictions from the leader's, which have the same account.
	byTheStory = "example.test/by-the-story"
)

func (p play) person() kubernetes.Interface { return p.clientOf(p.Kubeconfig()) }

// automation makes a service account in the namespace default, which may remove the story's pods.
func (p play) automation(name string) kubernetes.Interface {
	p.T.Helper()
	p.Given(strings.ReplaceAll(`
{apiVersion: v1, kind: ServiceAccount, metadata: {name: ACCOUNT}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: remover, namespace: NAMESPACE},
 rules: [{apiGroups: [""], resources: [pods, pods/eviction], verbs: [list, create, delete]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: ACCOUNT, namespace: NAMESPACE},
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: remover}, subjects: [{kind: ServiceAccount, name: ACCOUNT, namespace: default}]}`,
		"ACCOUNT", name))
	kubeconfig, err := p.ServiceAccountKubeconfig(p.Context(), metav1.NamespaceDefault, name)
	p.Must(err)
	as := p.clientOf(kubeconfig)
	p.Until("the role to take effect", func() bool {
		_, err := as.CoreV1().Pods(p.Namespace).List(p.Context(), metav1.ListOptions{})
		return err == nil
	})
	return as
}

// evict asks for the eviction of the pod that has this name and UID, with a pass if there is one.
func (p play) evict(as kubernetes.Interface, pod *corev1.Pod, pass string) error {
	annotations := map[string]string{byTheStory: "true"}
	if pass != "" {
		annotations[v1alpha1.WindowAnnotation] = pass
	}
	return as.CoreV1().Pods(pod.Namespace).EvictV1(p.Context(), &policyv1.Eviction{
		ObjectMeta:    metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name, Annotations: annotations},
		DeleteOptions: metav1.NewPreconditionDeleteOptions(string(pod.UID)),
	})
}

func (p play) delete(as kubernetes.Interface, pod *corev1.Pod) error {
	return as.CoreV1().Pods(pod.Namespace).Delete(p.Context(), pod.Name, *metav1.NewPreconditionDeleteOptions(string(pod.UID)))
}

func (p play) refused(what string, err error, reason string) {
	p.T.Helper()
	if err == nil || !strings.Contains(err.Error(), reason) {
		p.T.Errorf("%s should be refused with %q, and gave: %v", what, reason, err)
	}
}
