// Package doctor checks an install, and says how to mend what is wrong. It reads the cluster once, into facts, of which
// each check is a function. It changes nothing: all that it sends are access reviews and one dry run.
package doctor

import (
	"context"
	"slices"

	"suture.dev/suture/internal/core/report"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/kube/obstacle"
)

type check struct {
	name string
	// judge gives a zero finding where the check does not apply.
	judge func(*facts) finding
}

// checks have each cause before its effects. The signal sources follow them.
var checks = []check{
	{"kubernetes", kubernetesVersion},
	{"control-plane", controlPlane},
	{"install", installation},
	{"version", sameRelease},
	{"crds", definitions},
	{"namespaces", listedNamespaces},
	{"permissions", requiredPermissions},
	{"optional-permissions", optionalPermissions},
	{"confinement", confinement},
	{"replicas", replicas},
	{"spread", spread},
	{"leader", leader},
	{"ring", ring},
	{"webhooks", webhooks},
	{"webhook-call", webhookCall},
	{"policies", policies},
	{"runbooks", runbooks},
	{"sleep-crd", sleepDefinition},
	{"sleep-permissions", sleepPermissions},
	{"kube-green", kubeGreen},
	{"sleepinfos", schedules},
	{"sleepers", sleepers},
	{"pauses", pauses},
	{"taints", taints},
	{"signals", signalsHeard},
}

// withoutSuture are those that mean something where it is not installed.
var withoutSuture = []check{{"kubernetes", kubernetesVersion}, {"install", installation}, {"sleepers", sleepers}, {"taints", taints}}

// Examine fails only if the cluster cannot be asked at all.
func Examine(ctx context.Context, cluster *kube.Cluster) (report.Checkup, error) {
	f, err := gather(ctx, cluster)
	if err != nil {
		return report.Checkup{}, err
	}
	return f.checkup(), nil
}

func (f *facts) checkup() report.Checkup {
	due := slices.Concat(checks, sourceChecks(f))
	if f.absent() {
		due = withoutSuture
	}
	var results []report.Check
	for _, c := range due {
		if found := c.judge(f); found.Result != "" {
			results = append(results, shown(c.name, found))
		}
	}
	return report.NewCheckup(report.NewHeader(f.now, nil), results)
}

// shown makes safe all that may quote the cluster. The steps are Suture's own words, with objects' names.
func shown(name string, found finding) report.Check {
	c := report.Check{Name: name, Result: found.Result, Found: obstacle.Quote("", found.Found), Mend: few(found.Mend)}
	for _, detail := range few(found.Details) {
		c.Details = append(c.Details, obstacle.Quote("", detail))
	}
	return c
}
