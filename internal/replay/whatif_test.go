package replay

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"k8s.io/kube-openapi/pkg/validation/spec"

	"suture.dev/suture/internal/core/report"
	"suture.dev/suture/internal/kube"
)

const quick = "thresholds: {unreadyFor: 3s, steadyAfter: 3s, retryAfter: 2s}"

func healing(metadata, fields string) string {
	return "---\n{apiVersion: suture.dev/v1alpha1, kind: HealingPolicy, metadata: {" + metadata + "}, spec: {" + fields + "}}"
}

func clusterWide(fields string) string {
	return "---\n{apiVersion: suture.dev/v1alpha1, kind: ClusterHealingPolicy, metadata: {name: cluster}, spec: {" + fields + "}}"
}

func policies(text string) ([]Policy, error) {
	return ReadPolicies([]string{"-"}, strings.NewReader(text))
}

var enforcing = must(policies(healing("name: all", "selector: {}, mode: Enforce, "+quick)))

// pressed is the shop with a node that has long been short of memory.
func pressed() objects {
	return shop().set("Node/node-2", `[{type: Ready, status: "True"}, {type: MemoryPressure, status: "True", lastTransitionTime: "2026-12-26T16:20:00Z"}]`, "status", "conditions")
}

func changes(d report.Diagnosis) (lines []string) {
	for _, c := range d.WhatIf.Changes {
		lines = append(lines, fmt.Sprint(c.Name, " ", c.Before.Reason, ">", c.After.Reason))
	}
	return lines
}

func TestAnotherPolicyDecidesAgainFromADumpAndFromASnapshot(t *testing.T) {
	t.Parallel()
	text := shop().String()
	snapshot := saved(t, opened(t, Files{}, text).Case)
	const both = "db ObserveMode>%[1]s, web ObserveMode>%[1]s"
	for _, c := range []struct{ policy, changes, words string }{
		{healing("name: all", "selector: {}, mode: Enforce, "+quick), fmt.Sprintf(both, "RepairDue"), "in place of shop/healingpolicy/all. It governs 4 findings."},
		{healing("name: all", "selector: {}, mode: null, "+quick), "", "No finding changes."},
		{healing("name: new", "selector: {}, mode: Enforce"), "", "shop/healingpolicy/all has the last word"},
		{healing("name: all, namespace: other", "selector: {}, mode: Enforce"), "", "beside the policies in force. It governs 0 findings."},
		{healing("name: web", "selector: {matchLabels: {app: web}}, mode: Enforce, "+quick), "web ObserveMode>RepairDue", "Now  Healing (RepairDue)"},
		{healing("name: all", "selector: {}, thresholds: {unreadyFor: 5m, steadyAfter: 3s}"), fmt.Sprintf(both, "ObserveMode"), "next in 4m40s"},
		{
			clusterWide(`workloads: {namespaceSelector: {}, maintenanceWindows: [{start: "16:00", duration: 1h}]}`) + "\n---\n{apiVersion: v1, kind: Namespace}",
			fmt.Sprintf(both, "MaintenanceWindow"), "(17:00:00 UTC)",
		},
	} {
		var reports []string
		for _, text := range []string{text, snapshot} {
			d := must(opened(t, Files{}, text).WhatIf(must(policies(c.policy))))
			if got := strings.Join(changes(d), ", "); got != c.changes {
				t.Errorf("%s changes %q", c.policy, got)
			}
			reports = append(reports, whole(d))
		}
		if says(t, reports[0], c.words); reports[0] != reports[1] {
			t.Errorf("the dump gives\n%s\nand its Snapshot\n%s", reports[0], reports[1])
		}
	}
}

func TestWhatASnapshotHasSettledIsTriedOnADumpAndNamedOtherwise(t *testing.T) {
	t.Parallel()
	text := pressed().String()
	snapshot := saved(t, opened(t, Files{}, text).Case)
	for _, c := range []struct{ field, policy, change string }{
		{"nodes.ignoredConditions", clusterWide("nodes: {ignoredConditions: [MemoryPressure]}"), "node-2 ObserveMode>"},
		{"nodes.selector", clusterWide("nodes: {selector: {matchLabels: {a: b}}}"), "node-2 ObserveMode>"},
		{"dependsOn", healing("name: all", "selector: {}, dependsOn: [db], "+quick), "web ObserveMode>DependencyDown"},
		{"nodes.rackLabel", clusterWide("nodes: {rackLabel: row}"), ""},
		{"nodes.poolLabel", clusterWide("nodes: {poolLabel: pool}"), ""},
		{"nodes.faultConditions", clusterWide("nodes: {faultConditions: [Hot]}"), ""},
		{"probes.allowedHosts", clusterWide("probes: {allowedHosts: [db.example.test]}"), ""},
	} {
		tried := must(policies(c.policy))
		if d := must(opened(t, Files{}, text).WhatIf(tried)); len(d.WhatIf.Settled) > 0 || (c.change != "" && !slices.Contains(changes(d), c.change)) {
			t.Errorf("on a dump, %s gives\n%s", c.field, d.Text())
		}
		says(t, must(opened(t, Files{}, snapshot).WhatIf(tried)).Text(), "Not tried: "+c.field+".", "No finding changes.")
	}
	d := must(opened(t, Files{}, snapshot).WhatIf(must(policies(clusterWide("nodes: {mode: Enforce}")))))
	if !slices.Contains(changes(d), "node-2 ObserveMode>RepairDue") || len(d.WhatIf.Settled) > 0 {
		t.Errorf("with nodes in Enforce, the Snapshot gives\n%s", d.Text())
	}
}

func TestAPolicyThatTheAPIServerWouldRefuseIsRefusedByName(t *testing.T) {
	t.Parallel()
	with := func(fields string) string { return healing("name: all", "selector: {}, "+fields) }
	for text, want := range map[string]string{
		with("mdoe: Enforce"):                                                                  "document 1: this HealingPolicy would be refused: spec.mdoe is an unknown field (there are blockedByPDB,",
		with("mode: enforce"):                                                                  "spec.mode should be one of [Observe Enforce]",
		with("thresholds: {unreadyFor: 45}"):                                                   "spec.thresholds.unreadyFor must be of type string",
		with("thresholds: {steadyAfter: 1h}"):                                                  "spec.thresholds.steadyAfter: must be a duration from 1s to 10m",
		with("thresholds: {retryAfter: soon}"):                                                 "spec.thresholds.retryAfter: must be a duration",
		with("thresholds: {failuresToLatch: 7}"):                                               "spec.thresholds.failuresToLatch should be less than or equal to 6",
		with("optInKinds: [Job]"):                                                              "spec.optInKinds[0]: bare, Job and DaemonSet pods are never touched",
		with("optInKinds: [Rollout, Rollout]"):                                                 "spec.optInKinds[1] repeats",
		with("maintenanceWindows: [{start: 22:00, duration: 1h, timeZone: Rome}]"):             "spec.maintenanceWindows[0].timeZone: must be an IANA time zone",
		with("maintenanceWindows: [null]"):                                                     "spec.maintenanceWindows[0]",
		healing("name: all", "mode: Enforce"):                                                  "spec.selector is required",
		healing("name: all", "selector: {app: web}"):                                           "spec.selector.app is an unknown field",
		healing("name: all", `selector: {matchLabels: {"a b": c}}`):                            "each key must be a valid label key",
		healing("name: all", "selector: {matchExpressions: [{key: app, operator: In}]}"):       "In and NotIn need values",
		healing("name: all, namespcae: shop", "selector: {}"):                                  `unknown field "metadata.namespcae"`,
		healing("", "selector: {}"):                                                            "metadata.name must be",
		strings.Replace(clusterWide(""), "name: cluster", "name: mine", 1):                     "metadata.name must be cluster",
		clusterWide(`probes: {allowedHosts: ["https://u:` + secret + `@example.test"]}`):       "probes.allowedHosts: cannot allow \"https://***@",
		strings.Replace(with(""), "v1alpha1", "v1", 1):                                         "a HealingPolicy of suture.dev/v1 cannot be tried",
		strings.Replace(with(""), "HealingPolicy", "Healingpolicy", 1):                         "a Healingpolicy of",
		"apiVersion: v1\nkind: Namespace":                                                      "it has no HealingPolicy",
		`{"apiVersion": "suture.dev/v1alpha1", "kind": "HealingPolicy", "spec": 1, "spec": 2}`: `duplicate field "spec"`,
	} {
		_, err := policies(text)
		says(t, fmt.Sprint(err), want)
	}
}

func TestAPolicyGetsTheDefaultsOfItsCRD(t *testing.T) {
	read := must(policies(clusterWide("racks: {}, nodes: {maintenanceWindows: [{start: 22:00, duration: 1h}]}")))[0].Cluster
	if read.Racks.Mode != "Approve" || read.Nodes.Mode != "Observe" || read.Nodes.MaintenanceWindows[0].TimeZone != "UTC" || read.Workloads != nil {
		t.Errorf("it is %+v", read)
	}
}

func TestEveryRuleOfThePoliciesCRDsIsKnown(t *testing.T) {
	rules := 0
	var visit func(*spec.Schema)
	visit = func(s *spec.Schema) {
		for _, rule := range rulesOf(s) {
			if rules++; rule.check() == nil {
				t.Errorf("--policy does not check that: %s", rule.Message)
			}
		}
		for _, inner := range s.Properties {
			visit(&inner)
		}
		if s.Items != nil {
			visit(s.Items.Schema)
		}
	}
	visit(must(schemaOf(kube.Policies)))
	if visit(must(schemaOf(kube.ClusterPolicies))); rules == 0 {
		t.Error("no rule was found")
	}
}
