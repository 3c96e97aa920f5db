package doctor

import (
	"cmp"
	"fmt"
	"slices"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/kube/translate"
)

func (f *facts) directives() (all []model.Directive) {
	for _, p := range f.clusterPolicies.value.Items {
		all = append(all, translate.ClusterPolicy(&p))
	}
	for _, p := range f.policies.value.Items {
		all = append(all, translate.Policy(&p))
	}
	return all
}

// ruled is true if a policy that may cover a namespace, or any namespace, has such rules.
func (f *facts) ruled(namespace string, such func(v1alpha1.Rules) bool) bool {
	return slices.ContainsFunc(f.directives(), func(d model.Directive) bool {
		if d.Cluster != nil {
			return d.Cluster.Workloads != nil && such(d.Cluster.Workloads.Rules)
		}
		return (namespace == "" || d.Namespace == namespace) && such(d.Policy.Rules)
	})
}

func policies(f *facts) finding {
	if f.policies.missing() || f.clusterPolicies.missing() {
		return notChecked("their CRDs are missing")
	} else if err := cmp.Or(f.policies.err, f.clusterPolicies.err); err != nil {
		return unseen(err)
	}
	all := f.directives()
	book, idle := policy.Open(all), warning("some policies have no effect, or hold every repair that they may cover")
	watched, _ := f.watched()
	for _, d := range all {
		if d.Policy != nil && len(watched) > 0 && !slices.Contains(watched, d.Namespace) {
			idle = idle.with(fmt.Sprintf("%s is in %s, which Suture does not watch", d.Short(), d.Namespace)).mend(f.watchToo(d.Namespace))
		} else if err := book.Invalid(d.Subject); err != nil {
			idle = idle.with(err.Error()).mend("kubectl edit " + d.Args())
		}
	}
	switch enforced := f.ruled("", func(r v1alpha1.Rules) bool { return r.Mode == v1alpha1.Enforce }); {
	case len(idle.Details) > 0:
		return idle
	case !enforced && f.hasRunbook(""):
		return ok("no policy has workloads in Enforce, so Suture restarts no pod but for a Runbook")
	case !enforced:
		return ok("no policy has workloads in Enforce, so Suture restarts no pod")
	default:
		return ok("%s, with workloads in Enforce", model.Counted(len(all), "policy", "policies"))
	}
}

func (f *facts) watchToo(namespace string) string {
	if f.tool() == outside {
		return "add " + namespace + " to the replicas' --namespaces"
	}
	return "add " + namespace + " to the chart's value namespaces"
}
