package topology

import (
	"cmp"
	"maps"
	"slices"

	"suture.dev/suture/internal/core/depend"
	"suture.dev/suture/internal/core/model"
)

// file is a workload, unpacked. It is kept for as long as each Snapshot looks at it, and changes in the graph outdate it.
type file struct {
	// looked is the number of the latest Snapshot that did.
	looked uint64

	// workload is nil unless it is watched, and has its latest revision worked out.
	workload *model.Workload
	// template is nil once any of this is outdated.
	template *Template
	// numbers are those of its family's revisions.
	numbers []int64

	// members are in the order of their names, and pods are the same with their budgets. They are nil once outdated, and never changed.
	members []*pod
	pods    []model.Pod
	// mentions are nil once a ConfigMap may have outdated them.
	mentions []depend.Mention
}

// file gives a workload's, up to date but for its pods.
func (g *Graph) file(o *owner) *file {
	f := g.files[o]
	if f == nil {
		f = &file{}
		g.files[o] = f
	}
	f.looked = g.snapshots
	if f.template != nil {
		return f
	}
	f.workload, f.template = g.object(o), cmp.Or(g.template(o), &Template{})
	if f.workload != nil {
		f.workload.Latest = g.latest(o, f.workload)
	}
	for direct := range o.family {
		f.numbers = append(f.numbers, cmp.Or(direct.link.Unpack(&g.packer), &link{}).Number)
	}
	return f
}

func (g *Graph) filePods(o *owner, f *file) {
	for direct := range o.family {
		f.members = append(f.members, direct.pods...)
	}
	for _, p := range f.members {
		p.whole = g.unpack(p)
	}
	slices.SortFunc(f.members, func(a, b *pod) int {
		return cmp.Or(cmp.Compare(a.whole.Name, b.whole.Name), cmp.Compare(a.whole.UID, b.whole.UID))
	})
	f.pods = make([]model.Pod, len(f.members))
	for i, p := range f.members {
		f.pods[i] = p.interned()
		if !p.ready {
			f.pods[i].Budgets = g.budgetsOf(p.whole)
		}
	}
}

// interned copies a pod, with the graph's own strings for the names that its siblings have too. An evaluation compares
// those often, and two strings at one address are found equal without being read.
func (p *pod) interned() model.Pod {
	whole := *p.whole
	whole.Subject = shared(whole.Subject)
	whole.Owner.Subject = p.owner.Subject
	whole.Revision = p.owner.revision(whole.Revision).name
	if p.node != nil {
		whole.Node = p.node.name
	}
	return whole
}

// amend gives a pod of a patient's that may be changed. Until then, the patient has the file's own.
func (f *file) amend(p *model.Patient, i int) *model.Pod {
	if &p.Pods[0] == &f.pods[0] {
		p.Pods = slices.Clone(p.Pods)
	}
	return &p.Pods[i]
}

func (g *Graph) outdate(o *owner) {
	if f := g.files[o]; f != nil {
		*f = file{looked: f.looked}
	}
}

func (g *Graph) outdatePods(owners ...*owner) {
	for _, o := range owners {
		if f := g.files[o]; f != nil {
			f.members, f.pods = nil, nil
		}
	}
}

// outdateBudgets follows a change in a PodDisruptionBudget.
func (g *Graph) outdateBudgets(namespace string) {
	for o := range g.files {
		if o.Namespace == namespace {
			g.outdatePods(o)
		}
	}
}

// outdateMentions follows a change in what is known of a ConfigMap.
func (g *Graph) outdateMentions(namespace string) {
	for o, f := range g.files {
		if o.Namespace == namespace {
			f.mentions = nil
		}
	}
}

// closeFiles lets go of all that the latest Snapshot has not looked at.
func (g *Graph) closeFiles() {
	for o, f := range g.files {
		if f.looked == g.snapshots {
			continue
		}
		delete(g.files, o)
		for direct := range o.family {
			for _, p := range direct.pods {
				g.putAway(p)
			}
		}
	}
	maps.DeleteFunc(g.services.open, func(_ depend.Digest, s *service) bool { return s.looked != g.snapshots })
}
