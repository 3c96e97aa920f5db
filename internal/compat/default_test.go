package compat

import (
	"reflect"
	"testing"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/policy"
)

// defaultFacts has the defaults that are in no CRD, as Suture fills them in itself.
func defaultFacts(*testing.T) (f facts) {
	for group, defaults := range map[string]any{"workloads": policy.Defaults(), "budgets": policy.DefaultBudgets(), "nodes": policy.DefaultNodes()} {
		for field, value := range reflect.ValueOf(defaults).Fields() {
			if field.IsExported() && !value.IsZero() {
				f.add(group+" "+field.Name, "is by default %v", value)
			}
		}
	}
	for subject, value := range map[string]any{
		"Cooldown": policy.Cooldown(&v1alpha1.RunbookSpec{}), "StepTimeout": policy.StepTimeout, "ApprovalTimeout": policy.ApprovalTimeout,
		"QueryFor": policy.QueryFor, "ScheduleSlack": policy.ScheduleSlack,
	} {
		f.add("runbooks "+subject, "is by default %v", value)
	}
	return f
}
