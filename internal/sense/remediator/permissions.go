package remediator

import (
	"context"
	"fmt"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/medik8s"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/kube"
)

// checkPermissions sees that nothing is begun that could not be taken back.
func checkPermissions(ctx context.Context, account *kube.Cluster, remediations kube.Resource, a *model.HandOffAnswer) error {
	var lacking []string
	for _, need := range []struct {
		on        kube.Resource
		namespace string
		verbs     []string
	}{
		{remediations, a.Template.Namespace, []string{"list", "get", "create", "delete"}},
		{kube.Leases, medik8s.LeaseNamespace, []string{"get", "create", "patch", "delete"}},
	} {
		var verbs []string
		for _, verb := range need.verbs {
			may, err := account.May(ctx, authorizationv1.ResourceAttributes{Verb: verb, Group: need.on.Group, Resource: need.on.Plural, Namespace: need.namespace})
			if err != nil {
				return fmt.Errorf("ask what the account may do: %w", err)
			}
			if !may {
				verbs = append(verbs, verb)
			}
		}
		if len(verbs) > 0 {
			lacking = append(lacking, fmt.Sprintf("%s %s in %s", strings.Join(verbs, ", "), need.on.Plural, need.namespace))
		}
	}
	if len(lacking) > 0 {
		return fmt.Errorf("the account %s/%s may not %s; %w", a.Template.Namespace, v1alpha1.RunbookAccount, strings.Join(lacking, ", nor "), errUnfit)
	}
	return nil
}
