package install

import (
	"context"
	"fmt"
	"path"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/install/chart"
	"suture.dev/suture/internal/kube"
)

// CheckPermissions asks the API server about each rule of the required roles, so that a missing permission shows at
// the start and not in the middle of an outage.
func CheckPermissions(ctx context.Context, cluster *kube.Cluster, namespaces []string) error {
	needs, err := Needs(namespaces)
	if err != nil {
		return err
	}
	var missing []string
	for _, need := range needs {
		if !need.Role.Required {
			continue
		}
		may, err := cluster.May(ctx, *need.Resource)
		if err != nil {
			return cluster.Explain("create", kube.AccessReviews, err)
		}
		if !may {
			missing = append(missing, need.String())
		}
	}
	if len(missing) == 0 {
		return nil
	}
	return fmt.Errorf("missing permission to %s; grant the roles named suture, which the chart and deploy/rbac/account.yaml have", strings.Join(model.Few(missing, 3), ", "))
}

// Need is one question for the API server's authorizer. It has a Resource or a URL.
type Need struct {
	Role     chart.Role
	Grant    chart.Grant
	Resource *authorizationv1.ResourceAttributes
	URL      *authorizationv1.NonResourceAttributes
}

// Needs gives all that the chart can grant to an install that watches some namespaces, or all.
func Needs(namespaces []string) ([]Need, error) {
	roles, err := chart.Roles()
	var needs []Need
	for _, role := range roles {
		for _, grant := range role.Grants {
			where := []string{role.Namespace}
			if grant.Watched && len(namespaces) > 0 {
				where = namespaces
			}
			for _, namespace := range where {
				needs = append(needs, flatten(Need{Role: role, Grant: grant}, grant.Rule, namespace)...)
			}
		}
	}
	return needs, err
}

func flatten(need Need, rule rbacv1.PolicyRule, namespace string) (needs []Need) {
	for _, url := range rule.NonResourceURLs {
		need.URL = &authorizationv1.NonResourceAttributes{Path: url, Verb: rule.Verbs[0]}
		needs = append(needs, need)
	}
	names := rule.ResourceNames
	if len(names) == 0 {
		names = []string{""}
	}
	for _, full := range rule.Resources {
		resource, subresource, _ := strings.Cut(full, "/")
		for _, verb := range rule.Verbs {
			for _, name := range names {
				need.Resource = &authorizationv1.ResourceAttributes{
					Namespace: namespace, Verb: verb, Group: rule.APIGroups[0], Resource: resource, Subresource: subresource, Name: name,
				}
				needs = append(needs, need)
			}
		}
	}
	return needs
}

// String reads on from "permission to".
func (n Need) String() string {
	if n.URL != nil {
		return n.URL.Verb + " " + n.URL.Path
	}
	text := n.Resource.Verb + " " + path.Join(n.Resource.Resource, n.Resource.Subresource)
	if n.Resource.Name != "" {
		text += " " + n.Resource.Name
	}
	if n.Resource.Namespace != "" {
		text += " in " + n.Resource.Namespace
	}
	return text
}
