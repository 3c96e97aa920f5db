//go:build e2e && linux

package ring_test

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/clientcmd"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/pulse/fence"
	"suture.dev/suture/internal/pulse/window"
)

// This shows where the webhook's protection ends, so that the threat model claims no more.
func TestWhoeverHasSuturesAccountCanSignAWindowButNotPassAPDB(t *testing.T) {
	p := alone(t)
	_, pods := p.takeWeb()
	own, before := p.clientOf(p.OwnKubeconfig), p.whole()
	p.Given(`{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web, namespace: NAMESPACE}, spec: {maxUnavailable: 0, selector: {}}}`)
	p.Kubectl("wait", "pdb/web", "--for=jsonpath={.status.observedGeneration}=1", "--timeout=2m")

	p.Until("the budget's refusal", func() bool {
		err := p.evict(own, pods[0], p.usurp(pods[0]))
		if err == nil {
			t.Fatal("an eviction passed its budget")
		}
		return apierrors.HasStatusCause(err, policyv1.DisruptionBudgetCause)
	})
	p.Kubectl("delete", "pdb/web")
	p.Until("the eviction of a healthy pod", func() bool { return p.evict(own, pods[0], p.usurp(pods[0])) == nil })

	p.Until("the ring to form again, above the false fence", func() bool { return p.whole().Epoch > before.Epoch+1 })
}

// usurp raises the fence with a key of its own, as Suture's account, and signs a pass for a pod. It gives none if it loses a race.
func (p play) usurp(pod *corev1.Pod) string {
	p.T.Helper()
	config, err := clientcmd.BuildConfigFromFlags("", p.OwnKubeconfig)
	p.Must(err)
	cluster, err := kube.Connect(config)
	p.Must(err)
	secret := fence.Secret{Client: cluster}
	standing, err := secret.Read(p.Context())
	p.Must(err)
	signer := window.NewSigner("usurper", window.Fence{Epoch: standing.Fence.Epoch + 1})
	if secret.Raise(p.Context(), signer.Key) != nil {
		return ""
	}
	target := model.Ref{Subject: model.Subject{Namespace: pod.Namespace, Name: pod.Name}, UID: string(pod.UID)}
	_, token, err := signer.Sign(window.For([]model.Action{{Op: model.Evict, Target: target}}, nil, time.Now(), policy.WindowLength))
	p.Must(err)
	return token
}
