package doctor

import (
	"cmp"
	"slices"
	"strings"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/install/chart"
	"suture.dev/suture/internal/kube"
)

// accountless is true of replicas that run under someone's kubeconfig, of which the check on the install has warned.
func (f *facts) accountless() bool { return f.account.missing() && f.tool() == outside }

// byReason words some grants, one line for each reason.
func byReason(grants []grant) (lines []string) {
	var reasons []string
	needs := map[string][]string{}
	for _, g := range grants {
		why, _, _ := strings.Cut(g.Grant.Why, ". ")
		reasons, needs[why] = added(reasons, why), append(needs[why], g.String())
	}
	for _, why := range reasons {
		lines = append(lines, why+": "+strings.Join(model.Few(needs[why], 3), ", "))
	}
	return lines
}

// denied leaves a deleted namespace to its own check, since no role can be put back there.
func (f *facts) denied(grants []grant, matters func(grant) bool) []grant {
	return slices.DeleteFunc(slices.Clone(grants), func(g grant) bool {
		return g.allowed || !matters(g) || g.Resource != nil && f.deleted(g.Resource.Namespace)
	})
}

func requiredPermissions(f *facts) finding {
	switch {
	case f.accountless():
		return finding{}
	case f.account.missing():
		return failed("the service account %s/%s is missing", home, chart.Account).mend(f.reinstall("rbac"))
	case !f.grants.found():
		return unseen(f.grants.err)
	}
	denied := f.denied(f.grants.value, func(g grant) bool { return g.Role.Required })
	if len(denied) == 0 {
		return ok("the account has all that a replica needs to start")
	}
	if _, known := f.watched(); !known && !slices.ContainsFunc(denied, func(g grant) bool { return !g.Grant.Watched }) {
		return notChecked("the account may not work in all namespaces, and nothing says which it is confined to")
	}
	found := failed("the account lacks %s that a replica needs", model.Counted(len(denied), "permission", "permissions"))
	if f.skewed() {
		found = found.mend(matchReleases)
	}
	return found.with(byReason(denied)...).mend(f.reinstall("rbac"))
}

func optionalPermissions(f *facts) finding {
	if f.account.missing() || !f.grants.found() {
		return finding{}
	}
	denied := f.denied(f.grants.value, func(g grant) bool { return !g.Role.Required && f.uses(g) })
	if len(denied) == 0 {
		if err := cmp.Or(f.policies.err, f.clusterPolicies.err); err != nil {
			return unseen(err).with("the account has all but what only a policy can call for")
		}
		return ok("the accounts have all that this install and its policies use")
	}
	var settings []string
	for _, g := range denied {
		if g.Grant.Value != "" {
			settings = added(settings, "rbac."+g.Grant.Value+"=true")
		}
	}
	return warning("Suture goes without these").with(byReason(denied)...).mend(f.reinstall("rbac", settings...))
}

// uses is false of an optional permission that this install would not miss.
func (f *facts) uses(g grant) bool {
	if _, known := f.watched(); g.Grant.Watched && !known {
		return false
	}
	if g.URL != nil {
		return true
	}
	if g.Role.Name == runbookRole {
		return f.hasRunbook(g.Resource.Namespace) || (g.Resource.Resource == kube.Accounts.Plural && f.sleepOn() && f.hasPatches(g.Resource.Namespace))
	}
	switch g.Resource.Resource {
	case kube.Webhooks.Plural:
		return f.webhooks.found()
	case kube.TokenReviews.Plural, kube.SubjectReviews.Plural:
		return f.deployment.found()
	case kube.Pods.Plural:
		return f.ruled(g.Resource.Namespace, func(r v1alpha1.Rules) bool { return r.BlockedByPDB == v1alpha1.DeleteUnready })
	case kube.Rollouts.Plural:
		return f.ruled(g.Resource.Namespace, func(r v1alpha1.Rules) bool {
			return slices.Contains(r.OptInKinds, kube.Rollouts.Kind) || slices.Contains(r.OptInKinds, string(model.KindRollout))
		})
	default:
		return true
	}
}
