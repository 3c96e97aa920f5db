package sleep

import (
	"fmt"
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

// selects is true of an object that the schedule covers, be it at rest or not.
func (w *schedule) selects(b *bed) bool {
	if _, covered := w.patches[b.target]; !covered || b.Owned {
		return false
	}
	for _, f := range w.Spec.ExcludeRef {
		if f.Name == b.Name && targetOf(f.APIVersion, f.Kind) == b.target {
			return false
		}
		for key, value := range f.MatchLabels {
			if b.labelled(key, value) {
				return false
			}
		}
	}
	limited, named := false, false
	for _, f := range w.Spec.IncludeRef {
		if f.Name != "" && targetOf(f.APIVersion, f.Kind) == b.target {
			limited, named = true, named || f.Name == b.Name
		}
		for key, value := range f.MatchLabels {
			if !b.labelled(key, value) {
				return false
			}
		}
	}
	return named || !limited
}

// labelled goes by the labels that the object has when it is awake, as a patch may change them.
func (b *bed) labelled(key, value string) bool {
	for _, c := range b.Restore {
		if label, is := strings.CutPrefix(c.Path, "/metadata/labels/"); is && label == strings.ReplaceAll(key, "/", "~1") {
			return c.To == `"`+value+`"`
		}
	}
	own, has := b.Labels[key]
	return has && own == value
}

// noteSelection tells of what may be a slip: a name that matches nothing, or a selection that is empty.
func (n *night) noteSelection(w *schedule) {
	for target := range w.patches {
		if !n.counted(target) {
			return
		}
	}
	if len(w.selected) == 0 {
		w.warn("", model.ReasonNothingSelected, "It selects no object.")
	}
	for _, list := range filterLists(w.Spec) {
		for i, f := range list.filters {
			target := targetOf(f.APIVersion, f.Kind)
			if f.Name != "" && w.mayMean(target) && !slices.ContainsFunc(n.beds, func(b *bed) bool { return b.Name == f.Name && b.target == target }) {
				w.warn("", model.ReasonNameUnmatched, fmt.Sprintf("%s[%d] names nothing: there is no %s %s in %s.", list.name, i, f.Kind, f.Name, f.APIVersion))
			}
		}
	}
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
