package topology

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/depend"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// misrouted gives the faults of the Services that lead nowhere.
func (v *survey) misrouted() map[model.Subject]*model.Obstacle {
	doubtful := v.services.doubtful
	if len(doubtful) == 0 {
		return nil
	}
	v.services.doubtful = map[depend.Digest]bool{} // a map never shrinks, and at first this one has them all
	faults := map[model.Subject]*model.Obstacle{}
	for digest := range doubtful {
		s := v.peek(digest)
		if len(s.Spec.Selector) == 0 || s.Spec.External || !v.sight.workloadsIn(s.Spec.Namespace) || !v.sight.servicesIn(s.Spec.Namespace) {
			continue
		}
		pods := v.behind(s).pods
		if s.portFault == nil && len(pods) > 0 {
			if s.portFault = portFault(s.Spec, slices.Collect(v.moulds(pods))); s.portFault == nil {
				continue
			}
		}
		v.services.doubtful[digest], v.services.open[digest], s.looked = true, s, v.snapshots
		switch {
		case s.portFault != nil:
			faults[s.Spec.Subject] = s.portFault
		// An operator's Service often waits for a pod that is yet to be made or elected.
		case s.State == model.Down && !s.Spec.Managed && len(v.backers(s).owners) == 0 && !v.selectsStray(s.Spec):
			faults[s.Spec.Subject] = v.selectorFault(s.Spec)
		}
	}
	return faults
}

// selectsStray finds an unready pod that is selected though its workload's template is not, or is not known.
func (g *Graph) selectsStray(s *ServiceSeen) bool {
	selector := labels.ValidatedSetSelector(s.Selector)
	for p := range g.unsteady {
		if p.whole.Namespace == s.Namespace && selector.Matches(labels.Set(p.whole.Labels)) {
			return true
		}
	}
	return false
}

func (g *Graph) selectorFault(s *ServiceSeen) *model.Obstacle {
	o := &model.Obstacle{
		Cause: v1alpha1.CauseRouting, Summary: "Its selector matches no workload.",
		Words:  []string{"spec.selector is " + labels.Set(s.Selector).String() + ", and it has no endpoint"},
		Advice: "Correct the selector, or delete the Service if its workload is gone: kubectl edit " + s.Args(),
	}
	for _, kind := range []model.Kind{model.KindDeployment, model.KindStatefulSet, model.KindDaemonSet} {
		namesake := model.Subject{Kind: kind, Namespace: s.Namespace, Name: s.Name}
		if t := g.template(g.owner(namesake)); t != nil {
			o.Words = append(o.Words, fmt.Sprintf("the pods of %s have the labels %s", namesake.Short(), labels.Set(t.Labels)))
		}
	}
	return o
}

// portFault finds the target ports that no pod has. A number passes where a pod declares none: to declare them is optional.
func portFault(s *ServiceSeen, pods []*model.Pod) *model.Obstacle {
	var missing, declared []string
	for _, target := range s.Targets {
		if !slices.ContainsFunc(pods, func(p *model.Pod) bool { return mayListen(p, target) }) {
			missing = append(missing, portName(target))
		}
	}
	if len(missing) == 0 {
		return nil
	}
	for _, p := range pods {
		for _, c := range p.Containers {
			for _, port := range c.Ports {
				declared = append(declared, portName(port))
			}
		}
	}
	slices.Sort(declared)
	if declared = slices.Compact(declared); len(declared) == 0 {
		declared = []string{"none"}
	}
	return &model.Obstacle{
		Cause: v1alpha1.CauseRouting, Summary: "Its target port is none that its pods declare.",
		Words:  []string{fmt.Sprintf("targetPort is %s, and its pods' ports are: %s", strings.Join(missing, " and "), strings.Join(declared, ", "))},
		Advice: "Correct the targetPort, or declare that port on the container: kubectl edit " + s.Args(),
	}
}

func mayListen(p *model.Pod, target model.Port) bool {
	declares := false
	for _, c := range p.Containers {
		for _, port := range c.Ports {
			if (target.Name != "" && port.Name == target.Name) || port.Number == target.Number {
				return true
			}
			declares = declares || (!port.Probed && !policy.MeshSidecar(c.Name))
		}
	}
	return target.Name == "" && !declares
}

func portName(p model.Port) string {
	switch {
	case p.Number == 0:
		return p.Name
	case p.Name == "":
		return strconv.Itoa(int(p.Number))
	default:
		return fmt.Sprintf("%s (%d)", p.Name, p.Number)
	}
}

func (v *survey) servicePatient(p *model.Patient) {
	s := v.service(p.Subject)
	if p.Presence = model.Deleted; s == nil {
		return
	}
	p.Presence, p.Ref, p.Labels = model.Watched, s.Spec.Ref, s.Spec.Labels
	p.Asleep = v.describe(s).Asleep
	if fault := v.faults[p.Subject]; fault != nil {
		p.Obstacle = new(*fault)
		p.Obstacle.Since = v.noticed[p.Subject]
	}
}
