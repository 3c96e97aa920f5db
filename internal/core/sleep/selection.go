package sleep

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/internal/core/model"
)

type filterList struct {
	name    string
	filters []kubegreen.Filter
}

func filterLists(spec *kubegreen.SleepInfoSpec) []filterList {
	return []filterList{{"includeRef", spec.IncludeRef}, {"excludeRef", spec.ExcludeRef}}
}

// name is an object's, in any version of its kind.
type name struct {
	target kubegreen.Target
	name   string
}

type label struct{ key, value string }

// selection is a spec's filters, in the form in which each object is put to them.
type selection struct {
	includedNames, excludedNames map[name]bool
	// limited are the kinds of which only the included names sleep.
	limited        map[kubegreen.Target]bool
	includedLabels []label
	excludedLabels map[label]bool
}

func selectionOf(spec *kubegreen.SleepInfoSpec) selection {
	s := selection{includedNames: map[name]bool{}, excludedNames: map[name]bool{}, limited: map[kubegreen.Target]bool{}, excludedLabels: map[label]bool{}}
	for _, f := range spec.IncludeRef {
		if target := targetOf(f.APIVersion, f.Kind); f.Name != "" {
			s.includedNames[name{target, f.Name}], s.limited[target] = true, true
		}
		for key, value := range f.MatchLabels {
			s.includedLabels = append(s.includedLabels, label{key, value})
		}
	}
	for _, f := range spec.ExcludeRef {
		s.excludedNames[name{targetOf(f.APIVersion, f.Kind), f.Name}] = true
		for key, value := range f.MatchLabels {
			s.excludedLabels[label{key, value}] = true
		}
	}
	return s
}

// selects is true of an object that the schedule covers, be it at rest or not.
func (w *schedule) selects(b *bed) bool {
	own := name{b.target, b.Name}
	if _, covered := w.patches[b.target]; !covered || b.Owned || w.excludedNames[own] || (w.limited[b.target] && !w.includedNames[own]) {
		return false
	}
	labels := b.labelsAwake()
	for key, value := range labels {
		if w.excludedLabels[label{key, value}] {
			return false
		}
	}
	return !slices.ContainsFunc(w.includedLabels, func(l label) bool {
		value, has := labels[l.key]
		return !has || value != l.value
	})
}

// labelsAwake differ from its labels where a patch has changed those.
func (b *bed) labelsAwake() map[string]string {
	labels := b.Labels
	for _, c := range b.Restore {
		if key, is := strings.CutPrefix(c.Path, "/metadata/labels/"); is {
			key, changed := strings.ReplaceAll(key, "~1", "/"), map[string]string{}
			maps.Copy(changed, labels)
			if labels, changed[key] = changed, strings.Trim(c.To, `"`); c.To == "" {
				delete(labels, key)
			}
		}
	}
	return labels
}

// noteSelection tells of what may be a slip: a name that matches nothing, or a selection that is empty.
func (n *night) noteSelection(w *schedule) {
	if !n.countedAll(w) {
		return
	}
	if len(w.selected) == 0 && len(w.patches) > 0 {
		w.warn("", model.ReasonNothingSelected, "It selects no object.")
	}
	room := kubegreen.MaxNotes
	for _, list := range filterLists(w.Spec) {
		for i, f := range list.filters {
			if target := targetOf(f.APIVersion, f.Kind); room > 0 && f.Name != "" && !n.has(target, f.Name) && w.mayMean(target) {
				w.warn("", model.ReasonNameUnmatched, fmt.Sprintf("%s[%d] names nothing: there is no %s %s in %s.", list.name, i, f.Kind, f.Name, f.APIVersion))
				room--
			}
		}
	}
}

func (n *night) has(target kubegreen.Target, name string) bool {
	subject := model.Subject{Kind: kindOf(target), Namespace: n.Namespace, Name: name}
	i, found := slices.BinarySearchFunc(n.beds, subject, func(b *bed, s model.Subject) int { return b.Compare(s) })
	return found && n.beds[i].target == target
}

// mayMean is true of one of the schedule's kinds, even in the wrong group or case.
func (w *schedule) mayMean(target kubegreen.Target) bool {
	for covered := range w.patches {
		if strings.EqualFold(covered.Kind, target.Kind) {
			return true
		}
	}
	return false
}
