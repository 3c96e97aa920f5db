package evaluate_test

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/depend"
	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/evaluate"
)

const (
	podsPerNode, nodesPerRack          = 30, 20
	appsPerNamespace, appsPerDatabase  = 50, 10
	podsPerRound, databaseReplicaCount = 40, 3
)

// replicas are those of each ten apps, of which the first is the database of the rest.
var replicas = [appsPerDatabase]int{databaseReplicaCount, 1, 2, 4, 1, 8, 2, 3, 4, 12}

// cluster works out what is well from its number, and keeps only what is sick, so that the heap is Suture's.
type cluster struct {
	view        *evaluate.View
	now, built  time.Time
	apps, nodes int
	version     int
	sick        []*sickApp
	// struck counts the apps that have been.
	struck int
	// tainted has the nodes that have a fault of their own, and says whether they have the taint.
	tainted map[int]bool
}

// newCluster is one that has been well for a day, as a cold start finds it.
func newCluster(tb testing.TB, pods int) *cluster {
	tb.Helper()
	c := &cluster{view: evaluate.NewView(), now: time.Now(), apps: pods / podsPerRound * len(replicas), nodes: pods / podsPerNode, tainted: map[int]bool{}}
	c.built = c.now.Add(-24 * time.Hour).UTC().Truncate(time.Second)
	c.view.SetClock(func() time.Time { return c.now })
	enforce := model.Directive{Subject: model.Subject{Kind: model.KindClusterPolicy, Name: v1alpha1.ClusterPolicyName}, Generation: 1}
	const spec = `{"workloads": {"mode": "Enforce", "namespaceSelector": {"matchLabels": {"healing": "on"}}, "optInKinds": ["StatefulSet"]}, "nodes": {"mode": "Enforce"}}`
	if err := json.Unmarshal([]byte(spec), &enforce.Cluster); err != nil {
		tb.Fatal(err)
	}
	c.view.Apply(topology.DirectiveSeen{Directive: enforce})
	for n := range c.nodes {
		c.view.Apply(topology.NodeSeen{Node: c.node(n)})
	}
	for i := range c.apps {
		c.install(app(i))
	}
	c.view.Apply(topology.Synced{})
	c.beat(time.Minute)
	return c
}

func (c *cluster) nextVersion() string {
	c.version++
	return strconv.Itoa(c.version)
}

// own gives a string of its own, as each that is decoded from a watch is.
func own(text string) string { return strings.Clone(text) }

func labelled(pairs ...string) map[string]string {
	all := map[string]string{}
	for i := 0; i < len(pairs); i += 2 {
		all[own(pairs[i])] = own(pairs[i+1])
	}
	return all
}

func refTo(kind model.Kind, apiVersion, namespace, name string) model.Ref {
	uid := fmt.Sprintf("%08x-7c1e-4b5a-9d3f-0000%08x", crc32.ChecksumIEEE([]byte(string(kind)+name)), crc32.ChecksumIEEE([]byte(name+namespace)))
	return model.Ref{Subject: model.Subject{Kind: kind, Namespace: own(namespace), Name: own(name)}, APIVersion: own(apiVersion), UID: uid}
}

func nodeName(n int) string { return fmt.Sprintf("worker-%05d.example.test", n) }

func (c *cluster) node(n int) model.Node {
	name := nodeName(n)
	node := model.Node{
		Ref: refTo(model.KindNode, "v1", "", name), Version: c.nextVersion(), Created: c.built, Address: own("127.0.0.1"), Port: 10250, Ready: true,
		Allocatable: model.Resources{MilliCPU: 16000, Memory: 64 << 30, Pods: 110},
		Labels: labelled("kubernetes.io/hostname", name, "kubernetes.io/os", "linux", "kubernetes.io/arch", "amd64", "karpenter.sh/nodepool", fmt.Sprint("pool-", n%7),
			"topology.kubernetes.io/zone", fmt.Sprint("zone-", n%3), "topology.kubernetes.io/rack", fmt.Sprint("rack-", n/nodesPerRack)),
	}
	if tainted, faulty := c.tainted[n]; faulty {
		node.Tainted, node.Conditions = tainted, []model.Condition{{Type: "KernelDeadlock", True: true, Words: "condition KernelDeadlock is True"}}
	}
	return node
}

// beat gives what comes of every node, well or not, in the time that has just passed.
func (c *cluster) beat(passed time.Duration) {
	for n := range c.nodes {
		due := func(every time.Duration) bool {
			return (c.now.Sub(c.built)+time.Duration(n)*time.Second)%every < passed
		}
		if due(10 * time.Second) {
			c.view.Apply(topology.LeaseSeen{Node: nodeName(n), Heartbeat: c.now.UTC()})
			c.view.Apply(topology.KubeletChecked{Node: nodeName(n), Answer: topology.Answered})
		}
		if due(time.Minute) {
			c.view.Apply(topology.NodeMeasured{Node: nodeName(n), Signals: c.signals(n)})
		}
	}
	c.view.Apply(topology.EtcdMeasured{P99: model.Known(0.02, c.now, "apiserver")})
}

// signals has the throttling of the pods of every third app, which have a limit.
func (c *cluster) signals(n int) model.Signals {
	s := model.Signals{Readings: map[model.Dimension]model.Reading{}, Throttling: map[string]model.Reading{}}
	for _, d := range model.NodeDimensions {
		s.Readings[d] = model.Known(0.001, c.now, "kubelet")
	}
	for slot := n; slot < c.apps/len(replicas)*podsPerRound; slot += c.nodes {
		a, ordinal := app(slot/podsPerRound*len(replicas)), slot%podsPerRound
		for ; ordinal >= a.replicas(); a++ {
			ordinal -= a.replicas()
		}
		if a%3 == 0 {
			s.Throttling[a.namespace()+"/"+a.podName(1, ordinal)] = model.Known(0.001, c.now, "kubelet")
		}
	}
	return s
}

// app is a workload, with its Service.
type app int

func (a app) namespace() string { return fmt.Sprint("team-", int(a)/appsPerNamespace) }
func (a app) name() string      { return fmt.Sprint("service-", int(a)) }
func (a app) replicas() int     { return replicas[int(a)%len(replicas)] }
func (a app) database() app     { return a - a%appsPerDatabase }
func (a app) stateful() bool    { return a == a.database() }

func (a app) hash(revision int) string {
	return fmt.Sprintf("%09x", crc32.ChecksumIEEE(fmt.Append(nil, a, revision)))
}

func (a app) revision(number int) string { return a.name() + "-" + a.hash(number) }

func (a app) podName(revision, ordinal int) string {
	if a.stateful() {
		return fmt.Sprint(a.name(), "-", ordinal%databaseReplicaCount)
	}
	return fmt.Sprintf("%s-%05x", a.revision(revision), ordinal)
}

func (a app) ref() model.Ref {
	if a.stateful() {
		return refTo(model.KindStatefulSet, "apps/v1", a.namespace(), a.name())
	}
	return refTo(model.KindDeployment, "apps/v1", a.namespace(), a.name())
}

func (a app) replicaSet(revision int) topology.ReplicaSetSeen {
	return topology.ReplicaSetSeen{ReplicaSet: model.Subject{Kind: model.KindReplicaSet, Namespace: a.namespace(), Name: a.revision(revision)}, Owner: a.ref(), Number: int64(revision + 1)}
}

// install gives some apps a disruption budget, an autoscaler, an earlier revision or the record of an old incident, and some namespaces a policy.
func (c *cluster) install(a app) {
	if a%appsPerNamespace == 0 {
		c.view.Apply(topology.NamespaceSeen{Name: a.namespace(), Labels: labelled("kubernetes.io/metadata.name", a.namespace(), "healing", "on")})
	}
	if a%(20*appsPerNamespace) == 0 {
		spec := &v1alpha1.HealingPolicySpec{Selector: &v1alpha1.Selector{}, Rules: v1alpha1.Rules{Mode: v1alpha1.Enforce}}
		c.view.Apply(topology.DirectiveSeen{Directive: model.Directive{Subject: model.Subject{Kind: model.KindPolicy, Namespace: a.namespace(), Name: "team"}, Generation: 1, Policy: spec}})
	}
	c.view.Apply(c.workload(a, 1, a.replicas()))
	if !a.stateful() {
		c.view.Apply(a.replicaSet(1))
	}
	if a%2 == 1 {
		c.view.Apply(a.replicaSet(0))
	}
	pods := c.podsOf(a)
	for _, p := range pods {
		seen := p.seen()
		for _, claim := range seen.Claims {
			ref := refTo(model.KindClaim, "v1", a.namespace(), claim)
			c.view.Apply(topology.ClaimSeen{Claim: ref, Volume: "pvc-" + ref.UID})
		}
		c.view.Apply(topology.PodSeen{Pod: seen})
	}
	c.view.Apply(topology.ServiceSeen{
		Ref: refTo(model.KindService, "v1", a.namespace(), a.name()), Labels: labelled("app", a.name()), Selector: labelled("app", a.name()),
		Targets: []model.Port{{Name: own("http")}}, Created: c.built,
	})
	c.view.Apply(a.slice(pods))
	switch a % 10 {
	case 0, 5:
		budget := model.DisruptionBudget{Name: a.name(), Allowed: 1, CurrentHealthy: int32(a.replicas()), DesiredHealthy: int32(a.replicas() - 1)}
		c.view.Apply(topology.BudgetSeen{Namespace: a.namespace(), Selector: labels.SelectorFromSet(labelled("app", a.name())), Budget: budget})
	case 9:
		name := model.Subject{Kind: model.KindAutoscaler, Namespace: a.namespace(), Name: a.name()}
		c.view.Apply(topology.AutoscalerSeen{Autoscaler: model.Autoscaler{Subject: name, Current: a.replicas(), Desired: a.replicas()}, Target: a.ref().Subject})
	}
	if a%47 == 0 {
		c.view.Apply(topology.RecordSeen{Record: c.oldRecord(a)})
	}
}

func (c *cluster) oldRecord(a app) model.Record {
	j := journal.Defer(nil, model.Entry{Action: model.StepNone, Cause: v1alpha1.CauseDependency, Reason: model.ReasonDependencyDown}, c.built)
	j = journal.Append(j, model.Entry{Action: model.StepResolve, Outcome: model.RecoveredByItself, Reason: model.ReasonRecovered}, c.built)
	status := v1alpha1.HealthStatus{Phase: v1alpha1.Healthy, Reason: string(model.ReasonHealthy)}
	return model.Record{Subject: a.ref().Subject, UID: a.ref().UID, Version: c.nextVersion(), Generation: 1, Created: c.built, Journal: j, Status: status}
}

// workload names the Service before its own in its env. One in three has a ConfigMap, and one in four declares its database where the rest have it in their env.
func (c *cluster) workload(a app, revision, ready int) topology.WorkloadSeen {
	w := model.Workload{Ref: a.ref(), Labels: labelled("app", a.name(), "tier", "backend"), Desired: a.replicas(), ReadyPods: ready, Written: c.built}
	t, main := topology.Template{Labels: labelled("app", a.name(), "tier", "backend")}, depend.Container{Name: own("app")}
	if a.stateful() {
		w.Latest, w.Ordinals = a.revision(revision), &model.Ordinals{Current: a.revision(revision)}
		return topology.WorkloadSeen{Workload: w, Template: t}
	}
	if w.Number, w.Rollout = int64(revision+1), model.RolloutComplete; revision > 1 {
		w.Rollout = model.RolloutProgressing
	}
	main.Env = []depend.Variable{{Name: "UPSTREAM_URL", Value: "http://" + (a - 1).name() + ":8080"}, {Name: "LOG_LEVEL", Value: "info"}}
	if a%4 == 0 {
		t.Declared = depend.Parse(w.Namespace, a.database().name())
	} else {
		main.Env = append(main.Env, depend.Variable{Name: "DATABASE_HOST", Value: a.database().name()})
	}
	if a%3 == 0 {
		main.EnvFrom = []depend.Source{{ConfigMap: a.name()}}
	}
	t.Wiring = depend.Wire(w.Namespace, []depend.Container{main})
	return topology.WorkloadSeen{Workload: w, Template: t}
}

func (a app) slice(pods []*pod) topology.SliceSeen {
	s := topology.SliceSeen{Service: model.Subject{Kind: model.KindService, Namespace: a.namespace(), Name: a.name()}, Name: a.name() + "-x7k2p", Revised: true}
	for _, p := range pods {
		if p.node >= 0 {
			s.Pods = append(s.Pods, p.ref().UID)
		}
		if p.fault == well {
			s.Serving, s.Sum = s.Serving+1, s.Sum+uint64(p.ordinal)
		}
	}
	return s
}

// podsOf gives an app's first pods, which are dealt to the nodes in turn.
func (c *cluster) podsOf(a app) (pods []*pod) {
	slot := int(a) / len(replicas) * podsPerRound
	for earlier := a.database(); earlier < a; earlier++ {
		slot += earlier.replicas()
	}
	for ordinal := range a.replicas() {
		pods = append(pods, &pod{app: a, revision: 1, ordinal: ordinal, node: (slot + ordinal) % c.nodes, created: c.built, turned: c.built.Add(9 * time.Second)})
	}
	return pods
}

// pod has an app's container and a sidecar. Its node is -1 while it has none.
type pod struct {
	app                     app
	revision, ordinal, node int
	fault                   fault
	created, turned         time.Time
	crashes                 int32
	crashed                 time.Time
}

func (p *pod) ref() model.Ref {
	ref := refTo(model.KindPod, "v1", p.app.namespace(), p.app.podName(p.revision, p.ordinal))
	ref.UID = fmt.Sprintf("%s%04x%s", ref.UID[:24], p.ordinal, ref.UID[28:])
	return ref
}

func (p *pod) seen() *model.Pod {
	a := p.app
	tolerates := func(key string) model.Toleration {
		return model.Toleration{Taint: model.Taint{Key: "node.kubernetes.io/" + key, Effect: own("NoExecute")}, AnyValue: true}
	}
	container := func(name, image, port string, number int32) model.Container {
		return model.Container{
			Name: own(name), Image: crc32.ChecksumIEEE([]byte(image)), Running: true, Ready: true, Run: 1, Ports: []model.Port{{Name: own(port), Number: number}},
			Timers: model.ContainerTimers{Started: p.created.Add(time.Second), Since: p.turned, BeenReady: true},
		}
	}
	out := &model.Pod{
		Ref: p.ref(), Owner: a.ref(), Revision: a.revision(p.revision), Node: nodeName(p.node), Created: p.created, Ready: true, Sandboxed: true, Probed: true,
		Containers: []model.Container{container("app", a.revision(p.revision), "http", 8080), container("proxy", "proxy", "admin", 9901)},
		Timers:     model.PodTimers{Scheduled: p.created, Since: p.turned, BeenReady: true},
		Fit:        model.Fit{Requests: model.Resources{MilliCPU: 250, Memory: 512 << 20, Pods: 1}, Tolerations: []model.Toleration{tolerates("not-ready"), tolerates("unreachable")}},
	}
	if a.stateful() {
		out.Labels = labelled("app", a.name(), "tier", "backend", "controller-revision-hash", out.Revision, "statefulset.kubernetes.io/pod-name", out.Name)
		out.Claims = []string{"data-" + out.Name}
	} else {
		out.Labels = labelled("app", a.name(), "tier", "backend", "pod-template-hash", a.hash(p.revision))
		out.Owner = refTo(model.KindReplicaSet, "apps/v1", a.namespace(), out.Revision)
	}
	p.showFault(out)
	return out
}
