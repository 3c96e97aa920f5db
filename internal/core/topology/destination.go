package topology

import (
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

type (
	// DestinationSeen is a Destination, from the watch or from the reply to Suture's own write. Instead is as for a record.
	DestinationSeen struct {
		Destination *model.Destination
		Instead     string
	}
	// DestinationGone is a deleted Destination.
	DestinationGone struct{ Destination model.Ref }
)

func (DestinationSeen) event() {}
func (DestinationGone) event() {}

// seeDestination never goes back to an earlier version, or a message that has been sent would seem due.
func (g *Graph) seeDestination(e DestinationSeen) {
	d := e.Destination
	old := g.destinations[d.Subject]
	if (d.ClusterWide() || g.sight.covers(d.Subject)) && (old == nil || old.Version == e.Instead || newer(d.Version, old.Version)) {
		g.destinations[d.Subject] = d
	}
}

func (g *Graph) dropDestination(d model.Ref) {
	if old := g.destinations[d.Subject]; old != nil && old.UID == d.UID {
		delete(g.destinations, d.Subject)
	}
}

// Destinations gives them all, in no order.
func (g *Graph) Destinations() []*model.Destination {
	return slices.Collect(maps.Values(g.destinations))
}

// Destination gives one, or nil.
func (g *Graph) Destination(name model.Subject) *model.Destination { return g.destinations[name] }

// Troubles gives what escalation rests on.
func (g *Graph) Troubles(now time.Time) *model.Troubles {
	t := &model.Troubles{Records: map[model.Subject]*model.Record{}, Unseen: map[string]bool{}, ControlPlane: g.ControlPlane(now)}
	for subject, f := range g.records.all {
		if !meta.IsStatusConditionTrue(f.record.Status.Conditions, v1alpha1.ConditionReady) {
			t.Records[subject] = new(f.record)
		}
	}
	for namespace := range g.namespaces {
		if !g.sight.workloadsIn(namespace) {
			t.Unseen[namespace] = true
		}
	}
	if i, found := g.findDirective(model.Subject{Kind: model.KindClusterPolicy, Name: v1alpha1.ClusterPolicyName}); found && g.directives[i].Cluster != nil {
		t.AllowedHosts = g.directives[i].Cluster.Escalation.AllowedHosts
	}
	return t
}
