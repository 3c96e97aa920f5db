package install

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/internal/kube"
)

// CheckPermissions asks the API server about each rule of the roles named "suture", so that a
// missing permission shows at the start and not in the middle of an outage.
func CheckPermissions(ctx context.Context, cluster *kube.Cluster, namespaces []string) error {
	needs, err := needs(namespaces)
	if err != nil {
		return err
	}
	var missing []string
	for _, need := range needs {
		review := &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &need}}
		if err := cluster.Create(ctx, review); err != nil {
			return cluster.Explain("create", kube.AccessReviews, err)
		}
		if !review.Status.Allowed {
			missing = append(missing, describe(need))
		}
	}
	if len(missing) == 0 {
		return nil
	}
	const shown = 3
	if len(missing) > shown {
		missing = append(missing[:shown], fmt.Sprintf("and %d more", len(missing)-shown))
	}
	return fmt.Errorf("missing permission to %s; grant the roles named suture in deploy/rbac/account.yaml", strings.Join(missing, ", "))
}

func needs(namespaces []string) ([]authorizationv1.ResourceAttributes, error) {
	roles, err := manifests[rbacv1.Role]("rbac/account.yaml") // a ClusterRole has the same fields, and the other kinds no rules
	if len(namespaces) == 0 {
		namespaces = []string{metav1.NamespaceAll}
	}
	var needs []authorizationv1.ResourceAttributes
	for _, role := range slices.DeleteFunc(roles, func(r rbacv1.Role) bool { return r.Name != "suture" }) {
		for _, need := range flatten(role.Rules) {
			where := namespaces
			if role.Namespace != "" || kube.ClusterScoped(need.Resource) {
				where = []string{role.Namespace}
			}
			for _, need.Namespace = range where {
				needs = append(needs, need)
			}
		}
	}
	return needs, err
}

func flatten(rules []rbacv1.PolicyRule) []authorizationv1.ResourceAttributes {
	var needs []authorizationv1.ResourceAttributes
	for _, rule := range rules {
		need := authorizationv1.ResourceAttributes{Group: rule.APIGroups[0], Name: strings.Join(rule.ResourceNames, "")}
		for _, resource := range rule.Resources {
			need.Resource, need.Subresource, _ = strings.Cut(resource, "/")
			for _, need.Verb = range rule.Verbs {
				needs = append(needs, need)
			}
		}
	}
	return needs
}

func describe(need authorizationv1.ResourceAttributes) string {
	text := need.Verb + " " + path.Join(need.Resource, need.Subresource)
	if need.Name != "" {
		text += " " + need.Name
	}
	if need.Namespace != "" {
		text += " in " + need.Namespace
	}
	return text
}
