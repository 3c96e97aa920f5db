// Package obstacle reads, from what Kubernetes reports, why a pod cannot be created, placed or started.
//
// A reason says what kind of obstacle it is. Where only the message tells more, a table of wordings
// does, and each table ends in a row that fits any message, so that a new one still makes a finding.
package obstacle

import (
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

// wording is one way in which Kubernetes words a fault, and what Suture makes of it.
type wording struct {
	// pattern is nil in a row that fits any message. Its group "name" is the culprit's name.
	pattern *regexp.Regexp
	culprit model.Kind
	// summary and advice may hold the pattern's groups, and ${namespace}.
	summary, advice string
	local, passing  bool
	awaits          model.Awaited
	// blameless is true of a fault that names no cause, since a new pod may well escape it.
	blameless bool
}

// wordings are in order: the first that fits a message reads it.
type wordings []wording

// objectName matches the name of an object. Its length is bounded apart, since a bound here would take 100 kB in each pattern.
const objectName = `(?P<name>[a-z0-9][-a-z0-9.]*)`

var (
	says          = regexp.MustCompile
	placeholder   = regexp.MustCompile(`\$\{\w+\}`)
	clusterScoped = []model.Kind{
		model.KindNamespace, model.KindPriorityClass, model.KindRuntimeClass, model.KindCSIDriver, model.KindValidatingPolicy, model.KindWebhook,
	}
)

func (table wordings) read(cause v1alpha1.Cause, namespace, reason, message string) *model.Obstacle {
	words := Quote(reason, message)
	w := table[slices.IndexFunc(table, func(w wording) bool { return w.fits(words) })]
	values := w.groups(words)
	values["${namespace}"] = namespace
	fill := func(text string) string {
		return model.Line(placeholder.ReplaceAllStringFunc(text, func(key string) string { return values[key] }))
	}
	o := &model.Obstacle{Summary: fill(w.summary), Words: []string{words}, Advice: fill(w.advice), Local: w.local, Passing: w.passing, Awaits: w.awaits}
	if !w.blameless {
		o.Cause = cause
	}
	if w.culprit != "" {
		o.Culprit = subject(w.culprit, namespace, values["${name}"])
	}
	return o
}

// fits is false where the culprit's name is more than a record could hold.
func (w wording) fits(words string) bool {
	return w.pattern == nil || w.pattern.MatchString(words) && len(w.groups(words)["${name}"]) <= validation.DNS1123SubdomainMaxLength
}

func (w wording) groups(words string) map[string]string {
	values := map[string]string{}
	if w.pattern != nil {
		for i, value := range w.pattern.FindStringSubmatch(words) {
			values["${"+w.pattern.SubexpNames()[i]+"}"] = value
		}
	}
	return values
}

// subject names a culprit. A namespace is blamed only by its own pods.
func subject(kind model.Kind, namespace, name string) model.Subject {
	switch {
	case kind == model.KindNamespace:
		return model.Subject{Kind: kind, Name: namespace}
	case slices.Contains(clusterScoped, kind):
		return model.Subject{Kind: kind, Name: name}
	default:
		return model.Subject{Kind: kind, Namespace: namespace, Name: name}
	}
}
