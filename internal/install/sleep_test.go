package install

import (
	"slices"
	"strings"
	"testing"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/kube"
)

func TestNothingOfSleepIsInstalledUnlessItIsAskedFor(t *testing.T) {
	type has struct{ crd, flag, policy, patches, secrets bool }
	on := has{crd: true, flag: true, policy: true, patches: true}
	for settings, want := range map[string]has{
		"replicas=3":                             {},
		"sleep=null":                             {}, // as in the values that Helm kept of an earlier release
		"sleep.takeOver=true":                    {},
		"sleep.enabled=true":                     on,
		"sleep.enabled=true,namespaces={shop}":   on,
		"sleep.enabled=true,crds.install=false":  {flag: true, policy: true, patches: true},
		"sleep.enabled=true,sleep.takeOver=true": {true, true, true, true, true},
	} {
		objects := objectsWith(t, settings)
		deployment, _ := ofKind(objects, kube.Deployments)[0].MarshalJSON()
		got := has{
			crd: among(objects, named(kube.Definitions, "", sleepInfoCRD)), flag: strings.Contains(string(deployment), `"--sleep"`),
			policy:  among(objects, named(kube.Confinements, "", sleepPolicy)),
			patches: granted(objects, "patch", kube.Deployments)("shop"), secrets: granted(objects, "get", kube.Secrets)("shop"),
		}
		if got != want {
			t.Errorf("%s gives %+v", settings, got)
		}
	}
}

func TestAnUpgradeStrandsWhatItsRolesCannotWake(t *testing.T) {
	record := func(namespace string, spec v1alpha1.SleepRecordSpec) (r v1alpha1.SleepRecord) {
		r.Namespace, r.Spec = namespace, spec
		return r
	}
	records := []v1alpha1.SleepRecord{
		record("awake", v1alpha1.SleepRecordSpec{}),
		record("scaled", v1alpha1.SleepRecordSpec{Asleep: true}),
		record("patched", v1alpha1.SleepRecordSpec{Asleep: true, Kinds: []v1alpha1.PatchedKind{{Target: kubegreen.Target{Kind: "ConfigMap"}}}}),
	}
	for settings, want := range map[string][]string{
		"sleep.enabled=true":                             nil,
		"sleep.enabled=true,namespaces={scaled,patched}": nil,
		"sleep.enabled=false":                            {"scaled", "patched"},
		"sleep.enabled=true,namespaces={patched}":        {"scaled"},
		"sleep.enabled=true,rbac.runbooks=false":         {"patched"},
	} {
		if got := stranded(records, objectsWith(t, settings)); !slices.Equal(got, want) {
			t.Errorf("%s strands %q, and not %q", settings, got, want)
		}
	}
}
