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
	model.Wiring
	patient  *model.Patient
	template *Template
	// ailing is true of a workload with an unready pod. Only for those does Suture read and probe.
	ailing bool
}

func (v *survey) wire(p *model.Patient) {
	v.wireFrom(p, cmp.Or(v.templates[p.Namespace][p.Subject], &Template{}))
}

func (v *survey) wireFrom(p *model.Patient, t *Template) {
	w := wiring{survey: v, patient: p, template: t}
	w.ailing = slices.ContainsFunc(p.Pods, func(pod model.Pod) bool { return !pod.Ready })
	w.Declared, w.Unread = w.template.Declared.Needs, w.template.Wiring.Unread()
	w.declare(w.template.Declared, v1alpha1.DependsOnAnnotation)
	for _, d := range v.book.For(p).DependsOn {
		w.declare(depend.Parse(p.Namespace, d.Entry), d.Policy.Short())
	}
	for _, mention := range w.template.Wiring.Mentions(w.configMap) {
		if subject, is := v.services.byDigest[mention.Service]; is && v.sight.servicesIn(subject.Namespace) {
			w.add(v.service(subject), v1alpha1.Inferred, mention.Via)
		}
	}
	for _, name := range w.template.Wiring.ConfigMaps() {
		w.checkConfigMap(model.Subject{Kind: model.KindConfigMap, Namespace: p.Namespace, Name: name})
	}
	p.Wiring = w.Wiring
}

func (w *wiring) declare(declared depend.Declared, via string) {
	w.Dropped = append(w.Dropped, declared.Dropped...)
	w.Warnings = append(w.Warnings, w.warnings(w.patient.Namespace, declared, via)...)
	for _, need := range declared.Needs {
		switch {
		case need.Kind == model.KindAddress && w.book.Probes.Permits(need):
			w.add(w.address(need), v1alpha1.Declared, via)
		case need.Kind == model.KindAddress || !w.sight.servicesIn(need.Namespace):
			w.add(model.Dependency{Subject: need}, v1alpha1.Declared, via)
		case w.services.known(need) != nil:
			w.add(w.service(need), v1alpha1.Declared, via)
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
		switch entry := depend.Spell(namespace, need); {
		case need.Kind == model.KindAddress && !v.book.Probes.Permits(need):
			warnings = append(warnings, fmt.Sprintf("%s: %q is not probed, as the ClusterHealingPolicy's probes.allowedHosts does not allow it.", via, entry))
		case need.Kind == model.KindService && v.sight.servicesIn(need.Namespace) && v.services.known(need) == nil:
			warnings = append(warnings, fmt.Sprintf("%s: %q names no Service: namespace %s has none called %s.", via, entry, need.Namespace, need.Name))
		}
	}
	return warnings
}

// add keeps the first edge to each dependency, and none to the workload's own Service.
func (w *wiring) add(d model.Dependency, source v1alpha1.Source, via string) {
	s := w.services.known(d.Subject)
	own := slices.Contains(d.Backers, w.patient.Subject) ||
		(s != nil && d.Namespace == w.patient.Namespace && w.selects(s.spec.Selector, w.patient.Subject, w.template))
	known := slices.ContainsFunc(w.Needs, func(n model.Need) bool { return n.Subject == d.Subject })
	if own || known || (source == v1alpha1.Inferred && slices.Contains(w.Dropped, d.Subject)) {
		return
	}
	w.Needs = append(w.Needs, model.Need{Dependency: w.recall(d), Source: source, Via: model.Line(via)})
}

// recall fills in, from the record, an outage that ended before Suture could see it.
func (w *wiring) recall(d model.Dependency) model.Dependency {
	status := w.patient.Record.Status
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
		d.State, d.Fell, d.Since = model.Up, status.Since.Time, cmp.Or(returned, d.Since, w.firstSeen(d.Subject))
	}
	return d
}

// misdeclared gives the workloads whose annotation has an entry that Suture cannot use.
func (v *survey) misdeclared() []model.Subject {
	var subjects []model.Subject
	for subject, t := range v.declaring {
		if len(v.warnings(subject.Namespace, t.Declared, "")) > 0 {
			subjects = append(subjects, subject)
		}
	}
	return subjects
}
