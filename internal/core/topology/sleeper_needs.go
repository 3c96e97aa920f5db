package topology

import (
	"cmp"
	"slices"

	"suture.dev/suture/internal/core/model"
)

// configMapsAtOnce keeps the reads for a morning's wake from holding up one for a repair.
const configMapsAtOnce = 32

// needsOf gives what some sleepers would wait for, and what that waits for in turn.
func (v *survey) needsOf(queue []model.Subject) map[model.Subject]model.SleeperNeeds {
	if len(queue) == 0 {
		return nil
	}
	all := make(map[model.Subject]model.SleeperNeeds, len(queue))
	for ; len(queue) > 0; queue = queue[1:] {
		if _, done := all[queue[0]]; done {
			continue
		}
		all[queue[0]] = v.needsOfOne(queue[0])
		for _, b := range all[queue[0]].Backers {
			queue = append(queue, b.Subject)
		}
	}
	return all
}

func (v *survey) needsOfOne(subject model.Subject) (needs model.SleeperNeeds) {
	p := &model.Patient{Workload: model.Workload{Ref: model.Ref{Subject: subject}}, NamespaceLabels: v.namespaces[subject.Namespace].Labels}
	seen := v.dormitories.sleepers[subject.Namespace][subject]
	if seen.Sleeper != nil {
		p.Labels = seen.Sleeper.Labels
	}
	template := cmp.Or(seen.Template, v.template(v.owner(subject)), &Template{})
	for _, name := range template.Wiring.ConfigMaps() {
		configMap := model.Subject{Kind: model.KindConfigMap, Namespace: subject.Namespace, Name: name}
		r, read := v.answers.configMaps[configMap]
		if needs.Awaiting = needs.Awaiting || !read; v.now.Sub(r.at) >= rereadAfter && len(v.asked) < configMapsAtOnce {
			v.asked[configMap] = true
		}
	}
	v.wire(p, &file{template: template})
	for _, need := range p.Wiring.Needs {
		for _, backer := range need.Backers {
			b := model.Backer{Subject: backer, ShortSince: v.short[backer]}
			if need.State == model.Down && !slices.Contains(needs.Backers, b) {
				needs.Backers = append(needs.Backers, b)
			}
		}
	}
	return needs
}
