package topology

import (
	"slices"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

func (g *Graph) findDirective(subject model.Subject) (i int, found bool) {
	return slices.BinarySearchFunc(g.directives, subject, func(d model.Directive, s model.Subject) int { return d.Compare(s) })
}

func (g *Graph) seeDirective(d model.Directive) (urgent bool) {
	i, found := g.findDirective(d.Subject)
	if !found {
		g.directives = slices.Insert(g.directives, i, model.Directive{})
	}
	urgent, g.directives[i] = g.directives[i].Generation != d.Generation, d
	g.redirect(d.Subject)
	return urgent
}

func (g *Graph) dropDirective(subject model.Subject) {
	if i, found := g.findDirective(subject); found {
		g.directives = slices.Delete(g.directives, i, i+1)
		g.redirect(subject)
	}
}

func (g *Graph) redirect(changed model.Subject) {
	if g.book = nil; changed.Kind == model.KindClusterPolicy {
		g.reconsider()
	}
}

// reconsider follows a change in the cluster's policy, or in how much of the cluster is seen.
func (g *Graph) reconsider() {
	g.callRoll()
	g.declarations.doubtAll()
}

func (g *Graph) policies() *policy.Book {
	if g.book == nil {
		g.book = policy.Open(g.directives)
	}
	return g.book
}

// Exempt is true of a user, as the API server names it, whom the cluster's policy lets through every hold.
func (g *Graph) Exempt(user string) bool { return g.policies().Exempt(user) }
