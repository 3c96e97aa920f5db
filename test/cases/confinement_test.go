package cases_test

import (
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/lab/app"
	"suture.dev/suture/internal/lab/audit"
	"suture.dev/suture/internal/lab/stage"
	"suture.dev/suture/test/story"
)

type webhookConfiguration = registrationv1.ValidatingWebhookConfiguration

// ownClient has Suture's account. Its writes are dry runs, since the stories share what it would write to.
func ownClient(s *story.Story) client.Client {
	s.T.Helper()
	config, err := clientcmd.BuildConfigFromFlags("", s.OwnKubeconfig)
	s.Must(err)
	return client.NewDryRunClient(s.ClientFor(config))
}

func TestSuturesAccountWritesNoSecretButItsOwnTwo(t *testing.T) {
	s := begin(t)
	own := ownClient(s)
	create := func(namespace, name string, kind corev1.SecretType) error {
		return client.IgnoreAlreadyExists(own.Create(s.Context(), &corev1.Secret{Type: kind, ObjectMeta: metav1.ObjectMeta{
			Namespace: namespace, Name: name, Annotations: map[string]string{corev1.ServiceAccountNameKey: "default"},
		}}))
	}

	for _, name := range []string{"suture-fence", "suture-ca"} {
		s.Must(create(v1alpha1.SystemNamespace, name, corev1.SecretTypeOpaque))
		s.Says(fmt.Sprint(create(v1alpha1.SystemNamespace, name, corev1.SecretTypeServiceAccountToken)), "only Secrets of type Opaque")
		s.Says(fmt.Sprint(create(s.Namespace, name, corev1.SecretTypeOpaque)), `cannot create resource "secrets"`)
	}
	s.Says(fmt.Sprint(create(v1alpha1.SystemNamespace, "other", corev1.SecretTypeOpaque)), "writes no Secret but")
	s.Says(fmt.Sprint(own.Get(s.Context(), client.ObjectKey{Namespace: v1alpha1.SystemNamespace, Name: "other"}, &corev1.Secret{})), "cannot get")
	s.Says(fmt.Sprint(own.List(s.Context(), &corev1.SecretList{}, client.InNamespace(v1alpha1.SystemNamespace))), "cannot list")
}

// The policy binds the account whatever the configuration's name, so the story has one of its own, with a url and a service.
func TestSuturesAccountChangesOnlyWhereItsWebhooksAreAndWhomTheyTrust(t *testing.T) {
	s := begin(t)
	own := ownClient(s)
	s.Says(fmt.Sprint(own.Create(s.Context(), &webhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: "suture"}})), "cannot create")
	s.Says(fmt.Sprint(own.Delete(s.Context(), &webhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: "suture"}})), "cannot delete")
	s.Says(fmt.Sprint(own.Update(s.Context(), &webhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: s.Namespace}})), "cannot update")

	service := registrationv1.WebhookClientConfig{Service: &registrationv1.ServiceReference{Namespace: s.Namespace, Name: "suture"}}
	applied := webhooksOfItsOwn(s, func(c *webhookConfiguration) { c.Webhooks[1].ClientConfig = *service.DeepCopy() })
	s.Given(`
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: NAMESPACE},
  rules: [{apiGroups: [admissionregistration.k8s.io], resources: [validatingwebhookconfigurations], resourceNames: [NAMESPACE], verbs: [update]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: NAMESPACE},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: NAMESPACE}, subjects: [{kind: ServiceAccount, namespace: suture-system, name: suture}]}`)
	update := func(edit func(*webhookConfiguration)) error {
		edited := applied.DeepCopy()
		edit(edited)
		return own.Update(s.Context(), edited)
	}
	s.Until("the role to be in force", func() bool { return update(func(*webhookConfiguration) {}) == nil })

	s.Must(update(func(c *webhookConfiguration) {
		c.Webhooks[0].ClientConfig = registrationv1.WebhookClientConfig{URL: new("https://127.0.0.1:2/window"), CABundle: []byte("one")}
		c.Webhooks[1].ClientConfig.CABundle = []byte("another")
	}))
	for what, edit := range map[string]func(*webhookConfiguration){
		"a wider rule":       func(c *webhookConfiguration) { c.Webhooks[0].Rules[0].Resources = []string{"secrets"} },
		"no conditions":      func(c *webhookConfiguration) { c.Webhooks[0].MatchConditions = nil },
		"failing open":       func(c *webhookConfiguration) { c.Webhooks[0].FailurePolicy = new(registrationv1.Ignore) },
		"a longer wait":      func(c *webhookConfiguration) { c.Webhooks[1].TimeoutSeconds = new(int32(30)) },
		"another path":       func(c *webhookConfiguration) { c.Webhooks[0].ClientConfig.URL = new("https://127.0.0.1:1/hold") },
		"another service":    func(c *webhookConfiguration) { c.Webhooks[1].ClientConfig.Service.Name = "other" },
		"a url, for service": func(c *webhookConfiguration) { c.Webhooks[1].ClientConfig = c.Webhooks[0].ClientConfig },
		"a service, for url": func(c *webhookConfiguration) { c.Webhooks[0].ClientConfig = service },
		"a webhook fewer":    func(c *webhookConfiguration) { c.Webhooks = c.Webhooks[1:] },
		"no webhook":         func(c *webhookConfiguration) { c.Webhooks = nil },
		"a webhook more": func(c *webhookConfiguration) {
			c.Webhooks = append(c.Webhooks, c.Webhooks[0])
			c.Webhooks[0].Name = "more.suture.dev"
		},
		"a label":     func(c *webhookConfiguration) { c.Labels = map[string]string{"a": "b"} },
		"a finalizer": func(c *webhookConfiguration) { c.Finalizers = []string{"example.test/hold"} },
	} {
		s.Says(fmt.Sprint(what, ": ", update(edit)), "suture-only-points-its-webhooks", "denied request: Suture changes no")
	}
}

// webhooksOfItsOwn applies a copy of Suture's webhooks that binds only the members of a group with the story's name.
func webhooksOfItsOwn(s *story.Story, edit func(*webhookConfiguration)) *webhookConfiguration {
	s.T.Helper()
	c := s.OwnWebhooks()
	edit(c)
	s.Must(s.Client().Create(s.Context(), c))
	return c
}

// hearWebhooks serves the story's copy of the webhooks. It gives a function that tells which were called since it last told.
func hearWebhooks(s *story.Story) (called func() string) {
	var mu sync.Mutex
	var paths string
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review admissionv1.AdmissionReview
		if json.NewDecoder(r.Body).Decode(&review) != nil {
			return // the API server gave up on the call
		}
		mu.Lock()
		defer mu.Unlock()
		if !strings.Contains(paths, r.URL.Path) { // one request may be reviewed twice
			paths += r.URL.Path
		}
		review.Response = &admissionv1.AdmissionResponse{UID: review.Request.UID, Allowed: true}
		_ = json.NewEncoder(w).Encode(review) // it may have given up since
	}))
	s.T.Cleanup(server.Close)
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	webhooksOfItsOwn(s, func(c *webhookConfiguration) {
		for i, w := range c.Webhooks {
			c.Webhooks[i].TimeoutSeconds = new(int32(30))
			c.Webhooks[i].ClientConfig = registrationv1.WebhookClientConfig{
				URL: new(strings.Replace(*w.ClientConfig.URL, "https://127.0.0.1:1", server.URL, 1)), CABundle: authority,
			}
		}
	})
	return func() (heard string) {
		mu.Lock()
		defer mu.Unlock()
		heard, paths = paths, ""
		return heard
	}
}

func TestEachWebhookIsAskedOnlyAboutThoseWhomItBinds(t *testing.T) {
	s := begin(t)
	called := hearWebhooks(s)
	evict := func(namespace string, options *metav1.DeleteOptions, query ...client.SubResourceCreateOption) func(client.Client) error {
		return func(c client.Client) error { // admission comes before the pod is looked for
			absent := metav1.ObjectMeta{Namespace: namespace, Name: "absent"}
			return c.SubResource("eviction").Create(s.Context(), &corev1.Pod{ObjectMeta: absent}, &policyv1.Eviction{ObjectMeta: absent, DeleteOptions: options}, query...)
		}
	}
	onAPod := func(act func(client.Client, *corev1.Pod) error) func(client.Client) error {
		return func(c client.Client) error {
			pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, GenerateName: "gated-"}, Spec: corev1.PodSpec{
				Containers: []corev1.Container{app.Container("gated")}, SchedulingGates: []corev1.PodSchedulingGate{{Name: "example.test/never"}},
			}}
			s.Must(s.Client().Create(s.Context(), pod))
			return act(c, pod)
		}
	}
	paused := s.Deployment("paused", 1) // so that scaling it starts no pod
	paused.Object.Spec.Paused = true
	s.Must(paused.Create(s.Context()))
	scale := func(replicas int32) func(client.Client) error {
		return func(c client.Client) error {
			return retry.RetryOnConflict(retry.DefaultRetry, func() error {
				to := &autoscalingv1.Scale{Spec: autoscalingv1.ScaleSpec{Replicas: replicas}}
				return c.SubResource("scale").Update(s.Context(), paused.Object, client.WithSubResourceBody(to))
			})
		}
	}
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: addNodes(s, "watched", 1, unjudged)[0].Name}}
	setTaints := func(keys ...string) func(client.Client) error {
		var taints []string
		for _, key := range append(keys, ownerKey) {
			taints = append(taints, `{"key":"`+key+`","effect":"NoSchedule"}`)
		}
		patch := client.RawPatch(types.MergePatchType, []byte(`{"spec":{"taints":[`+strings.Join(taints, ",")+`]}}`))
		return func(c client.Client) error { return c.Patch(s.Context(), node, patch) }
	}
	var (
		eviction  = evict(s.Namespace, nil)
		deletion  = onAPod(func(c client.Client, p *corev1.Pod) error { return c.Delete(s.Context(), p) })
		dryDelete = onAPod(func(c client.Client, p *corev1.Pod) error { return c.Delete(s.Context(), p, client.DryRunAll) })
		deleteAll = onAPod(func(c client.Client, p *corev1.Pod) error {
			return c.DeleteAllOf(s.Context(), p, client.InNamespace(s.Namespace))
		})

		runbook    = audit.ServiceAccount(s.Namespace, "suture-runbook")
		script     = audit.ServiceAccount(s.Namespace, "restarter")
		autoscaler = audit.ServiceAccount("kube-system", "horizontal-pod-autoscaler")
	)
	s.Until("the webhooks to be called", func() bool { return eviction(s.ClientAs(script)) != nil && called() != "" })

	for i, c := range []struct {
		user string
		act  func(client.Client) error
		want string
	}{
		{stage.User, eviction, "/window"},
		{runbook, eviction, "/window"},
		{runbook, deletion, "/window"},
		{runbook, deleteAll, "/window"},
		{runbook, evict("kube-system", nil), "/window"},
		{runbook, evict(s.Namespace, nil, client.DryRunAll), ""},
		{runbook, dryDelete, ""},
		{runbook, scale(1), "/window"},
		{runbook, setTaints(), "/window"},
		{runbook, setTaints(v1alpha1.TaintKey), "/window"},
		{stage.User, scale(1), ""},
		{"alice", setTaints(v1alpha1.TaintKey), ""},
		{stage.User, setTaints(), ""},
		{script, eviction, "/hold"},
		{script, deletion, "/hold"},
		{script, deleteAll, ""},
		{script, dryDelete, ""},
		{script, evict(s.Namespace, &metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}}), ""},
		{script, evict("kube-system", nil), ""},
		{script, evict(v1alpha1.SystemNamespace, nil), ""},
		{audit.ServiceAccount("kube-system", "descheduler"), eviction, "/hold"},
		{audit.ServiceAccount(s.Namespace, "replicaset-controller"), deletion, "/hold"},
		{audit.ServiceAccount("kube-system", "replicaset-controller"), deletion, ""},
		{audit.ServiceAccount("kube-system", "node-controller"), deletion, ""},
		{"system:kube-controller-manager", deletion, ""},
		{"system:kube-scheduler", deletion, ""},
		{"system:node:node-1", deletion, ""},
		{"alice", eviction, ""},
		{"suture-runbook", eviction, ""},
		{autoscaler, scale(0), ""},
		{autoscaler, scale(2), "/scale"},
		{"system:kube-controller-manager", scale(3), "/scale"},
		{autoscaler, scale(3), ""},
		{"alice", scale(4), ""},
		{script, scale(5), ""},
	} {
		if err, got := c.act(s.ClientAs(c.user)), called(); got != c.want {
			t.Errorf("row %d, by %s: the API server called %q and not %q, and answered %v", i, c.user, got, c.want, err)
		}
	}
}
