package dump

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/internal/core/depend"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/sense/watch"
)

// rootCertificate is a ConfigMap that every namespace has. Where it was dumped, so were the others.
const rootCertificate = "kube-root-ca.crt"

// Reading is a dump in a graph, at one moment.
type Reading struct {
	dump  *Dump
	graph *topology.Graph
	now   time.Time
	sight topology.Sight

	// absent are the resources of which the dump has no object.
	absent        []kube.Resource
	lacksRollouts bool
	// partial are the workloads of which it lacks a part.
	partial      map[model.Subject]bool
	hasEndpoints map[model.Subject]bool
	// unsure are the Services whose state it does not show, and undated those that are down since it does not say when.
	unsure, undated []model.Subject
	unread          []model.Subject
}

// Open reads one namespace of the dump or, given none, all that it has. It fills the dump's gaps, so it is called once.
func (d *Dump) Open(namespace string, now time.Time) (*Reading, error) {
	r := &Reading{dump: d, graph: topology.New(), now: now, partial: map[model.Subject]bool{}, hasEndpoints: map[model.Subject]bool{}}
	switch held := d.namespacesOf(workloadKinds...); {
	case len(held) == 0:
		return nil, fmt.Errorf("the dump has no pods and no workloads; make a full one with: %s", Command)
	case namespace != "" && !slices.Contains(held, namespace):
		return nil, fmt.Errorf("the dump has no pods and no workloads in namespace %q; check --namespace, or leave it out to see %s", namespace, few(held))
	case namespace != "":
		r.sight.Namespaces = []string{namespace}
	case !d.allNamespaces:
		r.sight.Namespaces = held
	}
	r.absent = slices.DeleteFunc(watch.Resources(), func(kind kube.Resource) bool { return len(d.objects[kind]) > 0 })
	r.sight.NoNodes, r.sight.NoServices = slices.Contains(r.absent, kube.Nodes), slices.Contains(r.absent, kube.Services)
	r.sight.AllServices = len(d.namespacesOf(kube.Services)) > 1
	if err := r.matchOwners(); err != nil {
		return nil, err
	}
	r.matchEndpoints()
	for _, name := range d.namespacesOf(workloadKinds...) {
		if d.objects[kube.Namespaces][types.NamespacedName{Name: name}] == nil { // it has this label, whatever others it has
			d.put(kube.Namespaces, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{corev1.LabelMetadataName: name}}})
		}
	}
	watch.Recount(d.of, r.sight, r.Apply)
	return r, nil
}

func (r *Reading) covers(namespace string) bool {
	return len(r.sight.Namespaces) == 0 || slices.Contains(r.sight.Namespaces, namespace)
}

// has is true if there is an object of a resource in the namespaces that are read.
func (r *Reading) has(kind kube.Resource) bool {
	return slices.ContainsFunc(r.dump.namespacesOf(kind), r.covers)
}

// Apply takes in an event, at the dump's moment.
func (r *Reading) Apply(e topology.Event) { r.graph.Apply(e, r.now) }

// Wanting gives the workloads that a Snapshot counts.
func (r *Reading) Wanting() []model.Subject {
	return slices.DeleteFunc(r.graph.Wanting(), func(s model.Subject) bool { return r.partial[s] })
}

// Snapshot gives the trouble that the dump is enough to show, and says what it had to go without.
func (r *Reading) Snapshot() (s *model.Snapshot, unseen []string) {
	for _, subject := range r.graph.Snapshot(r.now).Questions.ConfigMaps {
		r.Apply(r.configMap(subject))
	}
	s, unsure := r.graph.Snapshot(r.now), slices.Clone(r.unsure)
	s.Workloads = len(r.Wanting())
	s.Patients = slices.DeleteFunc(s.Patients, func(p model.Patient) bool {
		if p.Kind == model.KindService && p.Obstacle != nil && r.mayHaveBacker(p.Subject) {
			unsure = append(unsure, p.Subject)
			return true
		}
		return r.partial[p.Subject]
	})
	return s, r.unseen(s, unsure)
}

func (r *Reading) configMap(subject model.Subject) topology.ConfigMapRead {
	named := func(name string) client.Object {
		return r.dump.objects[kube.ConfigMaps][types.NamespacedName{Namespace: subject.Namespace, Name: name}]
	}
	read := topology.ConfigMapRead{ConfigMap: subject, Result: topology.Missing}
	if found, is := named(subject.Name).(*corev1.ConfigMap); is {
		read.Result, read.Hosts = topology.Found, depend.ScanConfigMap(subject.Namespace, found.Data)
	} else if named(rootCertificate) == nil {
		read.Result, r.unread = topology.Forbidden, append(r.unread, subject)
	}
	return read
}

// few names the first of many.
func few(names []string) string { return strings.Join(model.Few(names, 5), ", ") }
