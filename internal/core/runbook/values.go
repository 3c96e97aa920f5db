package runbook

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/expr"
	"suture.dev/suture/internal/core/field"
	"suture.dev/suture/internal/core/model"
)

// plan works out what a scale, a patch or a roll-back is to set, from the object as it is.
func (s *step) plan(a *model.Answer) ([]v1alpha1.Change, error) {
	switch {
	case s.restores():
		return s.planRestoring(a)
	case s.Kind == v1alpha1.StepRollBack:
		return s.planRollBack(a)
	}
	wanted, err := s.values(s.facts(a))
	if err != nil {
		return nil, err
	}
	changes, err := field.Plan(s.subject(a), wanted)
	size := 0
	for _, c := range changes {
		size += len(c.From) + len(c.To)
	}
	if size > v1alpha1.MaxChangeBytes {
		return nil, fmt.Errorf("the old and new values take %d bytes, and a step records %d at most; set smaller fields, or use a job", size, v1alpha1.MaxChangeBytes)
	}
	return changes, err
}

func (s *step) values(facts expr.Facts) (wanted []v1alpha1.Change, err error) {
	if scale := s.spec.Scale; scale != nil {
		replicas := int64(*cmp.Or(scale.Replicas, new(int32)))
		if scale.ReplicasFrom != "" {
			replicas, err = expr.Eval[int64](scale.ReplicasFrom, facts)
		}
		if err == nil && (replicas < 0 || replicas > math.MaxInt32) {
			err = fmt.Errorf("%d is no number of replicas", replicas)
		}
		return []v1alpha1.Change{{Path: "/spec/replicas", To: strconv.FormatInt(replicas, 10)}}, at("replicasFrom", err)
	}
	for _, f := range s.spec.Patch {
		c := v1alpha1.Change{Path: f.Path}
		if f.Value != nil {
			c.To = string(f.Value.Raw)
		} else if f.ValueFrom != "" {
			if c.To, err = expr.JSON(f.ValueFrom, facts); err != nil {
				return nil, at(f.Path, err)
			}
			if strings.Contains(f.Path+"/", "/env/") && strings.Contains(c.To, "$(") && expr.Uses(expr.Trigger, f.ValueFrom) {
				return nil, at(f.Path, errors.New("the value has $(, where the kubelet would put another variable's"))
			}
		}
		wanted = append(wanted, c)
	}
	return wanted, nil
}

// planRestoring takes back each field that still has the step's value, and no other.
func (s *step) planRestoring(a *model.Answer) ([]v1alpha1.Change, error) {
	done := s.Status.Steps[*s.Undoes]
	back := field.Reverse(done.Changes)
	if done.Revisions != nil {
		s.Revisions = &v1alpha1.Revisions{From: done.Revisions.To, To: done.Revisions.From}
		if back = templateChange(a, *s.Revisions); len(back) == 0 {
			return nil, fmt.Errorf("ReplicaSet %s or %s is no longer there", s.Revisions.From, s.Revisions.To)
		}
	}
	s.Left = nil
	return slices.DeleteFunc(back, func(c v1alpha1.Change) bool {
		due := field.Due(s.subject(a), c)
		if !due && !field.Made(s.subject(a), c) {
			s.Left = append(s.Left, c.Path)
		}
		return !due
	}), nil
}
