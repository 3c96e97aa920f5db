// Package sleep is the proposer for SleepInfos. It says which objects are due to sleep or to wake, what their namespace's
// record must remember first, and what each status is to say. Whether a write may be made now is for the gates.
package sleep

import (
	"errors"
	"fmt"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/core/timetable"
)

// Check names the first field of a spec that cannot be used, and says why.
func Check(spec kubegreen.SleepInfoSpec) (*timetable.Timetable, error) {
	t, err := timetable.Parse(spec)
	if err != nil {
		return nil, err
	}
	for _, list := range filterLists(&spec) {
		for i, f := range list.filters {
			if err := checkFilter(f); err != nil {
				return nil, fmt.Errorf("spec.%s[%d]%w", list.name, i, err)
			}
		}
	}
	for i, p := range spec.Patches {
		switch _, err := decodePatch(p.Patch); {
		case p.Target.Kind == "":
			return nil, fmt.Errorf("spec.patches[%d].target.kind: is required", i)
		case p.Target == kubegreen.Target{Kind: "Secret"}:
			return nil, fmt.Errorf("spec.patches[%d].target: a Secret cannot sleep, as its values would be saved in an annotation", i)
		case err != nil:
			return nil, fmt.Errorf("spec.patches[%d].patch: %w", i, err)
		}
	}
	return t, nil
}

func checkFilter(f kubegreen.Filter) error {
	switch {
	case f.Name == "" && len(f.MatchLabels) == 0:
		return errors.New(": must have apiVersion, kind and name, or matchLabels")
	case f.Name != "" && f.APIVersion == "":
		return errors.New(".apiVersion: a name needs its apiVersion, such as apps/v1")
	case f.Name != "" && f.Kind == "":
		return errors.New(".kind: a name needs its kind, such as Deployment")
	}
	return nil
}

// Warnings are about what a spec says, and its author may not mean.
func Warnings(info *model.SleepInfo) (notes []kubegreen.Note) {
	warn := func(reason model.Reason, message string) {
		notes = append(notes, kubegreen.Note{Reason: string(reason), Message: message})
	}
	switch t := info.Timetable; {
	case t == nil:
	case policy.SystemNamespace(info.Namespace):
		warn(model.ReasonProtected, "Suture changes nothing in a system namespace.")
	case len(patchesOf(info.Spec)) == 0:
		warn(model.ReasonNothingSelected, "It suspends no kind, and has no patch.")
	case !t.Sleeps():
		warn(model.ReasonTimesCoincide, "Each of its times to sleep is also a time to wake, so it never sleeps.")
	case t.Coincides():
		warn(model.ReasonTimesCoincide, "Some of its times to sleep are also times to wake. It is awake at those.")
	}
	return notes
}
