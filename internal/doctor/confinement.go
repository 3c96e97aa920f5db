package doctor

import (
	"context"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"

	"suture.dev/suture/internal/kube"
)

func (f *facts) readConfinement(ctx context.Context, c *kube.Cluster) {
	f.confinements = each(ctx, c, f.wanted.confinements, get[admissionv1.ValidatingAdmissionPolicy])
	f.bindings = each(ctx, c, f.wanted.confinements, get[admissionv1.ValidatingAdmissionPolicyBinding])
}

func confinement(f *facts) finding {
	if f.accountless() {
		return finding{}
	}
	loose := failed("the account can do more than Suture needs, as RBAC alone cannot confine it").mend(f.reinstall("rbac"))
	for _, name := range f.wanted.confinements {
		switch policy, binding := f.confinements[name], f.bindings[name]; {
		case policy.hidden():
			return unseen(policy.err)
		case binding.hidden():
			return unseen(binding.err)
		case policy.missing():
			loose = loose.with("the ValidatingAdmissionPolicy " + name + " is missing")
		case binding.value.Spec.PolicyName != name:
			loose = loose.with("the ValidatingAdmissionPolicy " + name + " has no binding")
		case !slices.Contains(binding.value.Spec.ValidationActions, admissionv1.Deny):
			loose = loose.with("the binding of " + name + " does not deny")
		}
	}
	if f.sleepOn() {
		loose = loose.mend(f.reinstall(sleepRBAC))
	}
	if len(loose.Details) > 0 {
		return loose
	}
	return ok("all %d admission policies that confine the account are bound", len(f.wanted.confinements))
}
