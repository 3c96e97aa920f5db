package replay

import (
	"slices"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/depend"
	"suture.dev/suture/internal/core/model"
)

// nameLabel is the one label of a pod that a decision reads: it tells Suture's own.
const nameLabel = "app.kubernetes.io/name"

// spared gives a copy without the users' text that no decision reads. The labels of workloads and
// namespaces stay, since a policy that is tried later may select by any of them.
func spared(whole *model.Snapshot) *model.Snapshot {
	s := *whole
	s.Patients, s.Hosts, s.Directives = slices.Clone(s.Patients), slices.Clone(s.Hosts), slices.Clone(s.Directives)
	for i := range s.Patients {
		s.Patients[i].Pods = slices.Clone(s.Patients[i].Pods)
		for j := range s.Patients[i].Pods {
			sparePod(&s.Patients[i].Pods[j])
		}
	}
	for i := range s.Hosts { // its rack and its groups are worked out, and so is the room for each pod
		h := &s.Hosts[i]
		h.Labels, h.Taints, h.Address, h.Boot = nil, nil, "", ""
	}
	for i := range s.Directives {
		spareDirective(&s.Directives[i])
	}
	return &s
}

func sparePod(p *model.Pod) {
	name, named := p.Labels[nameLabel]
	if p.Labels, p.Fit = nil, (model.Fit{}); named {
		p.Labels = map[string]string{nameLabel: name}
	}
}

func spareDirective(d *model.Directive) {
	d.Status = v1alpha1.DirectiveStatus{}
	if d.Policy != nil {
		d.Policy = d.Policy.DeepCopy()
		d.Policy.DependsOn = plainEntries(d.Policy.DependsOn)
	}
	if d.Cluster != nil {
		d.Cluster = d.Cluster.DeepCopy()
		d.Cluster.Probes.AllowedHosts = usableHosts(d.Cluster.Probes.AllowedHosts)
		d.Cluster.Escalation = v1alpha1.Escalation{}
		if w := d.Cluster.Workloads; w != nil {
			w.DependsOn = plainEntries(w.DependsOn)
		}
	}
}

// plainEntries spells those of a dependsOn anew, as any of them may be a URL with a password.
func plainEntries(entries []string) (plain []string) {
	const anywhere = "namespace-of-the-workload"
	for _, entry := range entries {
		declared := depend.Parse(anywhere, entry)
		for _, need := range declared.Needs {
			plain = append(plain, depend.Spell(anywhere, need))
		}
		for _, dropped := range declared.Dropped {
			plain = append(plain, "-"+depend.Spell(anywhere, dropped))
		}
	}
	return plain
}

// usableHosts leaves out what allows nothing, such as a URL that was pasted whole.
func usableHosts(patterns []string) (usable []string) {
	for _, pattern := range patterns {
		if _, err := depend.Allow([]string{pattern}); err == nil {
			usable = append(usable, pattern)
		}
	}
	return usable
}
