package doctor

import (
	"cmp"
	"context"
	"encoding/json"
	"sync"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/version"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/install"
	"suture.dev/suture/internal/install/chart"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/pulse/admission"
	"suture.dev/suture/internal/pulse/lease"
	"suture.dev/suture/internal/tell/signals"
)

const (
	home = v1alpha1.SystemNamespace
	// name is that of the chart's Deployment and Service.
	name = "suture"
)

func gather(ctx context.Context, cluster *kube.Cluster) (f *facts, err error) {
	f = &facts{release: kube.Version}
	if f.wanted, err = fromChart(false); err != nil {
		return nil, err
	}
	server := page[version.Info](ctx, cluster, "/version")
	if f.server = server.value; server.err != nil {
		return nil, cluster.Explain("get", kube.Resource{Plural: "/version"}, server.err)
	}
	if f.stalled, err = cluster.Stalled(ctx, home); err != nil {
		return nil, err
	} else if f.stalled {
		cluster = cluster.Cached()
	}
	f.read(ctx, cluster)
	if f.now = time.Now(); !f.absent() {
		f.ask(ctx, cluster)
	}
	if f.sleepOn() {
		err = f.askOfSleep(ctx, cluster)
	}
	return f, cmp.Or(err, ctx.Err())
}

func (f *facts) read(ctx context.Context, c *kube.Cluster) {
	together(
		func() { f.served = page[metav1.APIResourceList](ctx, c, "/apis/"+v1alpha1.GroupVersion.String()) },
		func() { f.crds = each(ctx, c, f.wanted.crdNames(), getDefinition) },
		func() { f.readConfinement(ctx, c) },
		func() {
			f.account = get[corev1.ServiceAccount](ctx, c, client.ObjectKey{Namespace: home, Name: chart.Account})
		},
		func() { f.deployment = get[appsv1.Deployment](ctx, c, client.ObjectKey{Namespace: home, Name: name}) },
		func() { f.pods = list[corev1.PodList](ctx, c, client.InNamespace(home), install.ReplicaLabels) },
		func() { f.nodes = list[corev1.NodeList](ctx, c, kube.FromCache()) },
		func() {
			f.webhooks = get[admissionv1.ValidatingWebhookConfiguration](ctx, c, client.ObjectKey{Name: admission.ConfigurationName})
		},
		func() { f.endpoints = endpointsOf(ctx, c, home, name) },
		func() { f.policies = list[v1alpha1.HealingPolicyList](ctx, c) },
		func() { f.clusterPolicies = list[v1alpha1.ClusterHealingPolicyList](ctx, c) },
		func() { f.pauses = list[v1alpha1.PauseList](ctx, c) },
		func() { f.runbooks = list[v1alpha1.RunbookList](ctx, c) },
		func() { f.sleep.read(ctx, c) },
		func() { f.holder.value, f.holder.err = lease.Read(ctx, c) },
	)
}

// ask begins with the leader, who may be the only one to know which namespaces are watched.
func (f *facts) ask(ctx context.Context, c *kube.Cluster) {
	if holder := f.holder.value; f.led() {
		f.answer.value, f.answer.err = signals.AskLeader(ctx, c, holder.Address, holder.Identity, nil)
	}
	if f.account.missing() {
		return
	}
	namespaces, _ := f.watched()
	f.grants.value, f.grants.err = review(ctx, c, namespaces, ofTheReplicas)
	if f.confinedTo() != nil {
		f.listed = each(ctx, c, namespaces, get[corev1.Namespace])
		f.everywhere.value, f.everywhere.err = review(ctx, c, nil, func(n install.Need) bool { return n.Grant.Watched })
	}
	if f.led() && !f.webhooks.missing() {
		f.knock = knock(ctx, c, append(namespaces, home)[0])
	}
}

func together(tasks ...func()) {
	var running sync.WaitGroup
	for _, task := range tasks {
		running.Go(task)
	}
	running.Wait()
}

func page[T any](ctx context.Context, c *kube.Cluster, path string) (f fact[T]) {
	body, err := c.Core.Get().AbsPath(path).SetHeader("Accept", runtime.ContentTypeJSON).DoRaw(ctx)
	if f.err = err; err == nil {
		f.err = json.Unmarshal(body, &f.value)
	}
	return f
}

func get[T any, P interface {
	*T
	client.Object
}](ctx context.Context, c *kube.Cluster, key client.ObjectKey) (f fact[T]) {
	f.err = c.Get(ctx, key, P(&f.value))
	return f
}

func list[T any, P interface {
	*T
	client.ObjectList
}](ctx context.Context, c *kube.Cluster, options ...client.ListOption) (f fact[T]) {
	f.err = c.List(ctx, P(&f.value), options...)
	return f
}

func each[T any](ctx context.Context, c *kube.Cluster, names []string, get func(context.Context, *kube.Cluster, client.ObjectKey) fact[T]) map[string]fact[T] {
	all := map[string]fact[T]{}
	for _, name := range names {
		all[name] = get(ctx, c, client.ObjectKey{Name: name})
	}
	return all
}

func getDefinition(ctx context.Context, c *kube.Cluster, key client.ObjectKey) (f fact[definition]) {
	crd := &unstructured.Unstructured{}
	crd.SetGroupVersionKind(kube.Definitions.GroupVersionKind)
	if f.err = c.Get(ctx, key, crd); f.err == nil {
		f.value, f.err = definitionOf(crd)
	}
	return f
}

func endpointsOf(ctx context.Context, c *kube.Cluster, namespace, service string) fact[discoveryv1.EndpointSliceList] {
	return list[discoveryv1.EndpointSliceList](ctx, c, client.InNamespace(namespace), client.MatchingLabels{discoveryv1.LabelServiceName: service})
}
