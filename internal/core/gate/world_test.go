package gate_test

import (
	"fmt"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/decide"
	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
)

// now is eight in the evening of a Monday.
var now = time.Date(2030, 1, 7, 20, 0, 0, 0, time.UTC)

func ago(d time.Duration) time.Time { return now.Add(-d) }

// world is a cluster of 20 workloads on 60 nodes, all under Enforce. As in any Snapshot, only those that need a look are listed.
type world struct {
	model.Snapshot
	policy   v1alpha1.ClusterHealingPolicySpec
	patients map[model.Subject]*model.Patient
	hosts    map[string]*model.Host
}

// play gives what Suture would do in earnest, and the reasons that it gives. A run takes some evaluations
// to come to a call, so what it stores is stored, and what it asks is answered. No deed is carried out.
func play(arrange func(*world)) (deeds, words []string) {
	s := snapshot(arrange)
	for range 6 {
		plan := decide.Decide(s)
		var actions []model.Action
		words = nil
		for d := range plan.Records {
			actions, words = append(actions, d.Actions...), append(words, d.Patient.Name+" "+d.Status.Reason)
		}
		for _, d := range plan.Runbooks {
			if actions = append(actions, d.Actions...); d.Start != nil {
				deeds = append(deeds, "Run "+d.Runbook.Name)
			}
			keepRuns(d)
			d.Runbook.Answers = answers(plan, d.Runbook.Subject)
		}
		for _, d := range plan.Sleep {
			for _, m := range d.Moves {
				deeds = append(deeds, string(m.Way)+" "+m.Target.Name)
			}
		}
		for _, a := range actions {
			if !a.DryRun && !a.Undo {
				deeds = append(deeds, string(a.Op)+" "+a.Target.Short())
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(deeds))), words
}

// answers say that the namespace's account has all that it needs, and that kube-green has left nothing.
func answers(plan model.Plan, to model.Subject) map[model.Topic]*model.Answer {
	given := map[model.Topic]*model.Answer{}
	for _, q := range plan.Inquiries {
		if q.For == to {
			given[q.Topic] = &model.Answer{Of: q.Of, Asked: now}
		}
	}
	return given
}

func snapshot(arrange func(*world)) *model.Snapshot {
	w := &world{patients: map[model.Subject]*model.Patient{}, hosts: map[string]*model.Host{}}
	w.Time, w.Workloads, w.Fleet = now, 20, model.Fleet{Nodes: 60, Pods: 600, Usable: map[string]int{"the cluster": 50}}
	w.policy.Workloads = &v1alpha1.ClusterWorkloads{NamespaceSelector: &v1alpha1.Selector{}, Rules: v1alpha1.Rules{Mode: v1alpha1.Enforce}}
	w.policy.Nodes = &v1alpha1.NodeRules{Mode: v1alpha1.Enforce}
	w.Directives = []model.Directive{{Subject: model.Subject{Kind: model.KindClusterPolicy, Name: v1alpha1.ClusterPolicyName}, Cluster: &w.policy}}
	arrange(w)
	for _, subject := range slices.SortedFunc(maps.Keys(w.patients), model.Subject.Compare) {
		w.Patients = append(w.Patients, *w.patients[subject])
	}
	for _, name := range slices.Sorted(maps.Keys(w.hosts)) {
		w.Hosts = append(w.Hosts, *w.hosts[name])
	}
	return &w.Snapshot
}

func ref(kind model.Kind, namespace, name string) model.Ref {
	return model.Ref{Subject: model.Subject{Kind: kind, Namespace: namespace, Name: name}, UID: name}
}

func (w *world) patient(of model.Ref, revision string) *model.Patient {
	if w.patients[of.Subject] == nil {
		w.patients[of.Subject] = &model.Patient{Workload: model.Workload{Ref: of, Latest: revision}, Presence: model.Watched, Record: model.Record{Subject: of.Subject}}
	}
	return w.patients[of.Subject]
}

// deploy makes a Deployment of a proven revision. Its pods are NAME-0 and so on.
func (w *world) deploy(name string, pods ...model.Pod) *model.Patient {
	p := w.patient(ref(model.KindDeployment, "shop", name), "r1")
	p.Desired, p.Revisions = len(pods), []model.Revision{{Name: "r1", Established: true}}
	for i, pod := range pods {
		pod.Ref, pod.Revision = ref(model.KindPod, "shop", fmt.Sprint(name, "-", i)), "r1"
		if p.Pods = append(p.Pods, pod); pod.Ready {
			p.ReadyPods++
		} else {
			w.node(pod.Node)
		}
	}
	return p
}

func pod(node string, ready bool, since time.Duration) model.Pod {
	return model.Pod{
		Node: node, Ready: ready, Created: ago(24 * time.Hour), Timers: model.PodTimers{Since: ago(since), BeenReady: true},
		Containers: []model.Container{{Name: "app", Running: true, Ready: ready, Timers: model.ContainerTimers{BeenReady: true}}},
	}
}

func steady() model.Pod { return pod("node-9", true, time.Hour) }

// wedged has been unready for long enough to be sick.
func wedged(node string) model.Pod { return pod(node, false, 2*time.Minute) }

// web has a wedged pod on node-1, beside a steady one.
func (w *world) web() *model.Patient { return w.deploy("web", wedged("node-1"), steady()) }

func (w *world) node(name string) *model.Host {
	if w.hosts[name] == nil {
		w.hosts[name] = &model.Host{
			Node: model.Node{Ref: ref(model.KindNode, "", name), Ready: true}, Groups: []string{"the cluster"}, Usable: true, Pods: 10,
			Renewed: now, Signals: model.Signals{Readings: map[model.Dimension]model.Reading{}},
		}
	}
	return w.hosts[name]
}

var deadlock = model.ConditionGround("KernelDeadlock")

// faulty has had a bad condition for half an hour.
func (w *world) faulty(name string) *model.Host {
	h := w.node(name)
	h.Signs = []model.Sign{{Ground: deadlock, Words: "KernelDeadlock is True", Since: ago(30 * time.Minute)}}
	return h
}

// blamed has been so for 20 minutes.
func (w *world) blamed(name string) *model.Record {
	r := &w.patient(w.faulty(name).Ref, name).Record
	note(r, 20*time.Minute, model.Entry{Action: model.StepCordonNode, Outcome: model.Noted, Cause: v1alpha1.CauseNode, Reason: model.ReasonBlamed, Grounds: []model.Ground{deadlock}})
	return r
}

// tainted has been so since it was blamed.
func (w *world) tainted(name string) *model.Record {
	r := w.blamed(name)
	w.node(name).Tainted, w.node(name).Usable = true, false
	note(r, 20*time.Minute, attempt(model.StepCordonNode, model.SetTaint, name, model.Succeeded, model.ReasonTainted))
	return r
}

// note adds an entry that was made some time ago. An attempt that has been judged took five seconds.
func note(r *model.Record, since time.Duration, e model.Entry) {
	if len(e.Targets) > 0 {
		e.WindowEnd = ago(since - 8*time.Second)
	}
	if e.Outcome != model.Intended && e.Outcome != model.Replacing {
		e.Ended = ago(since - 5*time.Second)
	}
	r.Version, r.Journal = "1", journal.Append(r.Journal, e, ago(since))
}

func attempt(step model.Step, op model.Op, target string, outcome model.Outcome, reason model.Reason) model.Entry {
	return model.Entry{Action: step, Outcome: outcome, Reason: reason, Targets: []model.Target{
		{Placement: model.Placement{Name: target, UID: target}, Op: op, Outcome: outcome, Reason: reason},
	}}
}

func latch(r *model.Record, revision string) {
	note(r, time.Minute, model.Entry{Action: model.StepLatch, Outcome: model.Latched, Reason: model.ReasonLatched, Revision: revision})
}

// These bear on every kind of deed.

func (w *world) slowEtcd() { w.ControlPlane.Sick = "etcd takes 2 s to answer" }

func (w *world) pause() {
	w.Directives = append(w.Directives, model.Directive{Subject: model.Subject{Kind: model.KindPause, Name: "cluster"}, Pause: &v1alpha1.PauseSpec{}})
}

func (w *world) window(zone string) {
	windows := []v1alpha1.MaintenanceWindow{{Start: "19:00", Duration: metav1.Duration{Duration: 2 * time.Hour}, TimeZone: zone}}
	w.policy.Workloads.MaintenanceWindows, w.policy.Nodes.MaintenanceWindows = windows, windows
}

// directed gives the situations in which a deed that is due meets the four gates that every list has.
func directed(deed string, due func(*world)) []situation {
	return []situation{
		{"control_plane", "etcd is slow", deed, func(w *world) { due(w); w.slowEtcd() }},
		{"valid_policy", "a window's zone is misspelt", deed, func(w *world) { due(w); w.window("Europe/Rom") }},
		{"pause", "a person has paused Suture", deed, func(w *world) { due(w); w.pause() }},
		{"maintenance_window", "a window is open", deed, func(w *world) { due(w); w.window("UTC") }},
	}
}
