package chart

import (
	"fmt"

	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/yaml"

	"suture.dev/suture/deploy"
)

// Account is the service account that replicas run as.
const Account = "suture"

// The parts whose roles come only with sleep.enabled, and with sleep.takeOver as well.
const (
	SleepPart    = "sleep"
	TakeOverPart = "take-over"
)

// Role is an entry of the chart's permissions.yaml.
type Role struct {
	Name string `json:"name"`
	// Namespace is empty for a ClusterRole.
	Namespace string `json:"namespace"`
	Part      string `json:"part"`
	Account   string `json:"account"`
	// Required is true of a role without which a replica does not start.
	Required bool    `json:"required"`
	Grants   []Grant `json:"rules"`
}

// Grant is one rule, and its reason.
type Grant struct {
	Rule rbacv1.PolicyRule `json:"rule"`
	Why  string            `json:"why"`
	// Watched is true of a rule that is granted only in the listed namespaces, if any are, and in AlsoIn.
	Watched bool   `json:"watched"`
	AlsoIn  string `json:"alsoIn"`
	// Value names the value under rbac that turns it on, if one does.
	Value string `json:"value"`
}

// Roles gives every role that the chart can make.
func Roles() (roles []Role, err error) {
	text, err := deploy.Manifests.ReadFile("chart/permissions.yaml")
	if err == nil {
		err = yaml.UnmarshalStrict(text, &roles)
	}
	if err != nil {
		return nil, fmt.Errorf("read the embedded permissions: %w", err)
	}
	return roles, nil
}
