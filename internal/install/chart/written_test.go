package chart

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the files that are written from the chart")

func wantCurrent(t *testing.T, file, text string) {
	t.Helper()
	if *update {
		must(0, os.WriteFile("../../../"+file, []byte(text), 0o644))
	} else if string(must(os.ReadFile("../../../"+file))) != text {
		t.Errorf("%s is stale; run: make manual", file)
	}
}

func TestTheManifestsForReplicasOutsideTheClusterAreCurrent(t *testing.T) {
	const head = "# For replicas that run outside the cluster. It is written from deploy/chart by: make manual\n"
	texts := must(must(Load("dev")).templates(Values{"rbac": map[string]any{"deletePods": true}}))
	// These replicas have no pod, so they need no Pod Security label.
	unlabelled, _, _ := strings.Cut(namespace, "  labels:")
	wantCurrent(t, "deploy/rbac/account.yaml", head+strings.Join([]string{unlabelled, texts["confinement.yaml"], texts["account.yaml"], texts["monitoring.yaml"]}, separator))
	wantCurrent(t, "deploy/rbac/scraper.yaml", head+texts["scraper.yaml"])
	asleep := must(must(Load("dev")).templates(Values{"sleep": map[string]any{"enabled": true, "takeOver": true}}))
	wantCurrent(t, "deploy/rbac/view.yaml", head+asleep["view.yaml"]) // one file serves with sleep on or off
	// These are in a folder of their own, so that kubectl apply -f deploy/rbac grants neither.
	wantCurrent(t, "deploy/rbac/optional/sleep.yaml", head+asleep["sleep-confinement.yaml"]+separator+asleep["sleep.yaml"])
	wantCurrent(t, "deploy/rbac/optional/take-over.yaml", head+asleep["take-over.yaml"])
	webhooks := regexp.MustCompile(`\{service: .* path: (/\w+)\}\}`).ReplaceAllString(texts["webhooks.yaml"], `{url: "https://127.0.0.1:1$1"}`)
	wantCurrent(t, "deploy/webhooks/webhooks.yaml", head+"# Each url is a placeholder, where the leader puts its own address.\n"+webhooks)
}

func TestThePageOfPermissionsIsCurrent(t *testing.T) {
	const file, mark = "docs/permissions.md", "<!-- What follows is written from deploy/chart/permissions.yaml by: make manual -->\n"
	head, _, _ := strings.Cut(string(must(os.ReadFile("../../../"+file))), mark)
	page, account := head+mark, ""
	for _, role := range must(Roles()) {
		if role.Account != account {
			account = role.Account
			page += fmt.Sprintf("\n## The account `%s`\n\n| Role | Verbs | On | Where | Why |\n|---|---|---|---|---|\n", account)
		}
		for _, g := range role.Grants {
			page += row(role, g)
		}
	}
	wantCurrent(t, file, page)
}

func row(role Role, g Grant) string {
	on, where, why := strings.Join(append(g.Rule.Resources, g.Rule.NonResourceURLs...), ", "), "Cluster", g.Why
	if len(g.Rule.ResourceNames) > 0 {
		on += " named `" + strings.Join(g.Rule.ResourceNames, "`, `") + "`"
	}
	if g.Watched {
		where = "Watched"
	} else if role.Namespace != "" {
		where = "`" + role.Namespace + "`"
	}
	if g.Value != "" {
		why += ". Only with `rbac." + g.Value + "`"
	}
	if value := map[string]string{SleepPart: "enabled", TakeOverPart: "takeOver"}[role.Part]; value != "" {
		why += ". Only with `sleep." + value + "`"
	}
	return fmt.Sprintf("| `%s` | %s | %s | %s | %s. |\n", role.Name, strings.Join(g.Rule.Verbs, ", "), on, where, why)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
