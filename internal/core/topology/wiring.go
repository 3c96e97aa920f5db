package topology

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/depend"
	"suture.dev/suture/internal/core/model"
)

// wiring gathers one workload's dependencies: from its annotation, then its policies, then its pods' env and args.
type wiring struct {
	*survey
	*file
	model.Wiring
	patient *model.Patient
	// ailing is true of a workload with an unready pod. Only for those does Suture read and probe.
	ailing bool
}

// wire takes the file's template, and keeps its mentions there.
func (v *survey) wire(p *model.Patient, f *file) {
	w := wiring{survey: v, file: f, patient: p}
	for i := range p.Pods {
		w.ailing = w.ailing || !p.Pods[i].Ready
	}
	if f.mentions == nil {
		f.mentions = append([]depend.Mention{}, w.template.Wiring.Mentions(w.configMap)...)
	}
	w.Declared, w.Unread, w.Needs = w.template.Declared.Needs, w.template.Wiring.Unread(), v.needs[:0]
	w.declare(w.template.Declared, v1alpha1.DependsOnAnnotation)
	for _, d := range v.policies().DependsOn(p) {
		w.declare(depend.Parse(p.Namespace, d.Entry), d.Policy.Short())
	}
	for _, mention := range f.mentions {
		if s := v.openService(mention.Service); s != nil && v.sight.servicesIn(s.Spec.Namespace) {
			w.addService(s, v1alpha1.Inferred, mention.Via)
		}
	}
	for _, name := range w.template.Wiring.ConfigMaps() {
		w.checkConfigMap(model.Subject{Kind: model.KindConfigMap, Namespace: p.Namespace, Name: name})
	}
	v.needs, w.Needs = w.Needs, append([]model.Need(nil), w.Needs...)
	p.Wiring = w.Wiring
}

func (w *wiring) declare(declared depend.Declared, via string) {
	w.Dropped = append(w.Dropped, declared.Dropped...)
	w.Warnings = append(w.Warnings, w.warnings(w.patient.Namespace, declared, via)...)
	for _, need := range declared.Needs {
		switch {
		case need.Kind == model.KindAddress && w.policies().Probes.Permits(need):
			w.add(w.address(need), v1alpha1.Declared, via)
		case need.Kind == model.KindAddress || !w.sight.servicesIn(need.Namespace):
			if !w.selectedBy(w.service(need)) {
				w.add(model.Dependency{Subject: need}, v1alpha1.Declared, via)
			}
		case w.service(need) != nil:
			w.addService(w.service(need), v1alpha1.Declared, via)
		}
	}
}

// warnings are about the entries that Suture cannot use.
func (v *survey) warnings(namespace string, declared depend.Declared, via string) []string {
	var warnings []string
	for _, problem := range declared.Problems {
		warnings = append(warnings, via+": "+problem)
	}
	for _, need := range declared.Needs {
		switch {
		case need.Kind == model.KindAddress && !v.policies().Probes.Permits(need):
			warnings = append(warnings, fmt.Sprintf("%s: %q is not probed, as the ClusterHealingPolicy's probes.allowedHosts does not allow it.", via, depend.Spell(namespace, need)))
		case need.Kind == model.KindService && v.sight.servicesIn(need.Namespace) && !v.exists(need):
			warnings = append(warnings, fmt.Sprintf("%s: %q names no Service: namespace %s has none called %s.", via, depend.Spell(namespace, need), need.Namespace, need.Name))
		}
	}
	return warnings
}

// addService keeps no edge to the workload's own.
func (w *wiring) addService(s *service, source v1alpha1.Source, via string) {
	if d := w.describe(s); !slices.Contains(d.Backers, w.patient.Subject) && !w.selectedBy(s) {
		w.add(d, source, via)
	}
}

// selectedBy takes nil for a Service that is not known.
func (w *wiring) selectedBy(s *service) bool {
	return s != nil && s.Spec.Namespace == w.patient.Namespace && w.selects(s.Spec.Selector, w.patient.Subject, w.template)
}

// add keeps the first edge to each dependency.
func (w *wiring) add(d model.Dependency, source v1alpha1.Source, via string) {
	known := slices.ContainsFunc(w.Needs, func(n model.Need) bool { return n.Subject == d.Subject })
	if known || (source == v1alpha1.Inferred && slices.Contains(w.Dropped, d.Subject)) {
		return
	}
	w.Needs = append(w.Needs, model.Need{Dependency: w.recall(d), Source: source, Via: model.Line(via)})
}

// recall fills in, from the record, an outage that ended before Suture could see it.
func (w *wiring) recall(d model.Dependency) model.Dependency {
	status := &w.patient.Record.Status
	if status.Cause != v1alpha1.CauseDependency || model.SubjectOf(status.Culprit) != d.Subject {
		return d
	}
	var returned time.Time
	for _, stored := range status.Dependencies {
		if model.SubjectOf(stored.Culprit) == d.Subject {
			returned = stored.ReturnedAt.Time
		}
	}
	switch {
	case d.State == model.Unprobed && returned.IsZero():
		d.State, d.Words = model.Down, "a replica last found it so"
	case d.State == model.Unprobed || (d.State == model.Up && d.Fell.IsZero()):
		if returned.After(w.now) { // by a clock that was ahead
			returned = time.Time{}
		}
		d.State, d.Fell, d.Since = model.Up, status.Since.Time, cmp.Or(returned, d.Since, w.firstSeen(d.Subject))
	}
	return d
}
