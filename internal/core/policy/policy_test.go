package policy_test

import (
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// settings gives those of a workload labelled app=web, in a namespace labelled team=payments.
func settings(t *testing.T, cluster string, policies ...string) policy.Settings {
	t.Helper()
	decode := func(text string, spec any) {
		if err := yaml.UnmarshalStrict([]byte("{"+text+"}"), spec); err != nil {
			t.Fatal(err)
		}
	}
	directives := []model.Directive{{Subject: model.Subject{Name: "cluster"}, Cluster: &v1alpha1.ClusterHealingPolicySpec{}}}
	decode(cluster, directives[0].Cluster)
	for i, text := range policies {
		d := model.Directive{Subject: model.Subject{Namespace: "shop", Name: string(rune('a' + i))}, Policy: &v1alpha1.HealingPolicySpec{}}
		decode(text, d.Policy)
		directives = append(directives, d)
	}
	web := &model.Patient{NamespaceLabels: map[string]string{"team": "payments"}}
	web.Namespace, web.Labels = "shop", map[string]string{"app": "web"}
	return policy.Open(directives).For(web)
}

func TestWhichPolicyApplies(t *testing.T) {
	const everywhere = "workloads: {mode: Enforce, namespaceSelector: {}}"
	for name, c := range map[string]struct {
		cluster  string
		policies []string
		source   string
		mode     v1alpha1.Mode
	}{
		"none":                        {mode: v1alpha1.Observe},
		"no selector selects nothing": {cluster: "workloads: {mode: Enforce}", policies: []string{"mode: Enforce"}, mode: v1alpha1.Observe},
		"another team":                {cluster: "workloads: {mode: Enforce, namespaceSelector: {matchLabels: {team: search}}}", mode: v1alpha1.Observe},
		"the cluster's":               {cluster: everywhere, policies: []string{"selector: {matchLabels: {app: db}}"}, source: "cluster", mode: v1alpha1.Enforce},
		"the namespace's wins":        {cluster: everywhere, policies: []string{"selector: {}"}, source: "a", mode: v1alpha1.Observe},
		"the narrower wins":           {policies: []string{"selector: {}", "mode: Enforce, selector: {matchExpressions: [{key: app, operator: In, values: [web]}]}"}, source: "b", mode: v1alpha1.Enforce},
		"between equals, Observe":     {policies: []string{"mode: Enforce, selector: {}", "mode: Observe, selector: {}"}, source: "b", mode: v1alpha1.Observe},
	} {
		if s := settings(t, c.cluster, c.policies...); s.Source.Name != c.source || s.Mode != c.mode {
			t.Errorf("%s: %s by %q, not %s by %q", name, s.Mode, s.Source.Name, c.mode, c.source)
		}
	}
}

func TestWhatAPolicyLeavesOutIsInherited(t *testing.T) {
	const window = `maintenanceWindows: [{start: "1:00", duration: 1h}]`
	s := settings(t, "workloads: {namespaceSelector: {}, optInKinds: [StatefulSet, Cluster], thresholds: {unreadyFor: 1m, steadyAfter: 2m}, "+window+"}",
		"selector: {}, thresholds: {unreadyFor: 5s}, "+window)
	if s.UnreadyFor != 5*time.Second || s.SteadyAfter != 2*time.Minute || s.StartWithin != policy.Defaults().StartWithin || len(s.Windows) != 2 {
		t.Errorf("the settings are %+v", s)
	}
	for kind, want := range map[model.Kind]bool{"Deployment": true, "StatefulSet": true, "Cluster.postgresql.cnpg.io": true, "StatefulSet.apps.kruise.io": false, model.KindRollout: false} {
		if s.OptedIn(kind) != want {
			t.Errorf("%s: opted in should be %t", kind, want)
		}
	}
}

func TestAPolicyThatCannotBeUnderstoodIsInvalid(t *testing.T) {
	for _, text := range []string{`selector: {matchLabels: {"a..b/c": d}}`, `selector: {}, maintenanceWindows: [{start: "1:00", duration: 1h, timeZone: Mars/Olympus}]`} {
		if settings(t, "", text).Invalid == nil {
			t.Errorf("%s passes for valid", text)
		}
	}
}

func TestAWindowRunsPastMidnightAndThroughAChangeOfClocks(t *testing.T) {
	// In Rome, the clocks go forward at 02:00 on Sunday 31 March 2030.
	w := settings(t, "", `selector: {}, maintenanceWindows: [{days: [Sat], start: "22:00", duration: 6h, timeZone: Europe/Rome}]`).Windows[0]
	for at, closes := range map[string]string{
		"2030-03-30T20:59:59Z": "", "2030-03-30T21:00:00Z": "2030-03-31T03:00:00Z", "2030-03-31T02:59:59Z": "2030-03-31T03:00:00Z",
		"2030-03-31T03:00:00Z": "", "2030-03-31T21:00:00Z": "", "2030-04-06T20:00:00Z": "2030-04-07T02:00:00Z",
	} {
		now, _ := time.Parse(time.RFC3339, at)
		if until, open := w.OpenUntil(now); open != (closes != "") || (open && until.Format(time.RFC3339) != closes) {
			t.Errorf("at %s: open is %t until %v, and it should close at %q", at, open, until, closes)
		}
	}
}

func TestScratchPaths(t *testing.T) {
	for m, want := range map[model.Mount]bool{
		{Path: "/tmp"}: true, {Path: "/var/cache/nginx/"}: true, {Container: "istio-proxy", Path: "/var/lib/istio/data"}: true,
		{Path: "/data"}: false, {Path: "/tmpdata"}: false, {Path: "/tmp/../data"}: false, {Path: "/var"}: false,
	} {
		if policy.Scratch(m) != want {
			t.Errorf("%+v: scratch should be %t", m, want)
		}
	}
}
