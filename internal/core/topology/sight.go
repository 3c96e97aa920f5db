package topology

import (
	"maps"
	"slices"
	"time"

	"suture.dev/suture/internal/core/model"
)

// Sight is how much of the cluster the events tell of. The zero value is all of it.
type Sight struct {
	// Namespaces are those whose workloads are seen. None means all.
	Namespaces []string
	// AllServices is true if Services are seen in other namespaces too, and NoServices if they are seen in none.
	AllServices, NoServices bool
	// NoNodes is true if only their records tell of nodes.
	NoNodes bool
}

func (s Sight) workloadsIn(namespace string) bool {
	return len(s.Namespaces) == 0 || slices.Contains(s.Namespaces, namespace)
}

func (s Sight) servicesIn(namespace string) bool {
	return !s.NoServices && (s.AllServices || s.workloadsIn(namespace))
}

func (s Sight) covers(subject model.Subject) bool {
	return subject.Namespace == "" || s.workloadsIn(subject.Namespace)
}

func (g *Graph) sync(s Sight, now time.Time) {
	g.begin(Sight{}, now)
	if s.NoNodes {
		g.nodesFromRecords(now)
	}
	g.warm, g.sight = true, s
	g.reconsider()
}

// begin ends a cold start, for the namespaces that have had one.
func (g *Graph) begin(fresh Sight, now time.Time) {
	g.establish(fresh)
	g.seedServices(fresh, now)
}

// enter gives one namespace a cold start. Taken as news, all its Services would seem to have just come back, and all
// its revisions to be new.
func (g *Graph) enter(e Entered, now time.Time) {
	warm := g.warm
	g.look(e.Sight)
	g.warm = false
	g.Apply(e.Found, now)
	g.begin(Sight{Namespaces: []string{e.Namespace}}, now)
	g.warm = warm
}

// look forgets the records that are out of sight, whose workloads would seem to have been deleted.
func (g *Graph) look(s Sight) {
	g.sight = s
	g.reconsider()
	for subject := range g.records.all {
		if !s.covers(subject) {
			g.records.drop(subject)
		}
	}
	maps.DeleteFunc(g.destinations, func(subject model.Subject, d *model.Destination) bool { return !d.ClusterWide() && !s.covers(subject) })
}
