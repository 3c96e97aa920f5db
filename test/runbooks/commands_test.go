//go:build e2e

package runbooks_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/report"
	"suture.dev/suture/test/story"
)

// desk is a person at the command line, in a namespace with the Deployment web and an account that may scale it.
type desk struct{ *story.Story }

func sitDown(t *testing.T) desk {
	t.Helper()
	t.Parallel()
	d := desk{suite.Begin(t)}
	d.Launch(d.Deployment("web", 1), 1, 0)
	d.Kubectl("create", "serviceaccount", "suture-runbook")
	d.Kubectl("create", "role", "scale", "--verb=get,patch", "--resource=deployments,deployments/scale")
	d.Kubectl("create", "rolebinding", "scale", "--role=scale", "--serviceaccount="+d.Namespace+":suture-runbook")
	return d
}

// writes applies a Runbook on web, and waits until Suture has checked it.
func (d desk) writes(name, condition, fields string) {
	d.T.Helper()
	d.Given(fmt.Sprintf(`{apiVersion: suture.dev/v1alpha1, kind: Runbook, metadata: {name: %s, namespace: NAMESPACE},
  spec: {mode: Enforce, target: {kind: Deployment, name: web}, %s}}`, name, fields))
	d.Kubectl("wait", "runbook/"+name, "--for=condition="+condition, "--timeout="+d.Patience.String())
}

// isRefused gives what a command that must fail has printed all the same.
func (d desk) isRefused(line string, words ...string) string {
	d.T.Helper()
	out, err := d.Suture(d.Context(), append(strings.Fields(line), "-n", d.Namespace)...)
	if err == nil {
		d.T.Fatalf("suture %s succeeds, and says: %s", line, out)
	}
	d.Says(err.Error(), words...)
	return out
}

func (d desk) sees(line string, words ...string) (out string) {
	d.T.Helper()
	d.Until(fmt.Sprintf("suture %s to say %q", line, words), func() bool {
		out = d.CLI(strings.Fields(line)...)
		return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(out, word) })
	})
	d.T.Logf("$ suture %s\n%s", line, out)
	return out
}

func (d desk) starts(args ...string) string {
	d.T.Helper()
	return story.JSON[report.RunReceipt](d.Story, append([]string{"runbook", "run"}, args...)...).Run.Name
}

func (d desk) findsReplicas(want string) {
	d.T.Helper()
	if got := d.Kubectl("get", "deployment/web", "-o", "jsonpath={.spec.replicas}"); got != want {
		d.T.Errorf("web has %s replicas, not %s", got, want)
	}
}

// findsItNoWorkload checks those who read every record, while that of a Runbook needs a person.
func (d desk) findsItNoWorkload(name string) {
	d.T.Helper()
	saved := filepath.Join(d.T.TempDir(), "snapshot.json")
	for _, line := range []string{"diagnose --save " + saved, "diagnose --from " + saved, "graph"} {
		if out := d.sees(line); strings.Contains(out, "runbook/") {
			d.T.Errorf("suture %s takes the Runbook for a workload", line)
		}
	}
	page, err := d.StartPage(d.Context(), d.Kubeconfig(), "-n", d.Namespace)
	d.Must(err)
	defer page.Stop()
	var m report.Map
	d.Must(page.Get(d.Context(), "api/map", &m))
	tiled := slices.ContainsFunc(m.Tiles, func(t report.Tile) bool { return t.Kind == string(model.KindRunbook) })
	ended := slices.ContainsFunc(m.Ended, func(e report.Ended) bool { return e.Namespace == d.Namespace }) // those of nodes are other stories'
	if tiled || ended || len(m.Runbooks) != 1 || m.Runbooks[0].Name != name || !m.Runbooks[0].NeedsPerson {
		d.T.Errorf("the map is %+v", m)
	}
}

const growThenAsk = `steps: [{name: grow, scale: {replicasFrom: "int(trigger.size)"}}, {name: ask, approval: {message: "May they stay?"}}, {name: rest, wait: {for: 1s}}]`

func TestAPersonTriesARunbookAndThenRunsAndApprovesIt(t *testing.T) {
	d := sitDown(t)
	d.writes("web", "Ready", growThenAsk) // which has its workload's name, as many will
	d.sees("runbook list", "web", "Manual", "Enforce")

	d.sees("runbook run web --set size=5 --observe --wait", "it changes nothing", "grow (Scale deployment/web): Observed", "Observed (ObserveMode)")
	d.findsReplicas("1")
	d.isRefused("runbook approve web", "has no run under way")

	run := d.starts("runbook/web", "--set", "size=2")
	next := "suture runbook approve -n " + d.Namespace + " " + run
	d.sees("status", "No workload is recorded as in trouble. 1 Runbook needs a person.", next)
	d.sees("explain runbook/web", "Deferred (AwaitingApproval)", "Manual: size=2", "field /spec/replicas", "May they stay?", "to come", "Observed")
	d.sees("explain web", "deployment/web", "runbookrun/"+run+": AwaitingApproval")
	d.findsItNoWorkload("web")
	d.isRefused("approve "+run, "suture runbook approve")
	d.isRefused("runbook approve "+run+" --as nobody", "ask for the permission to get runbookruns")

	d.sees("runbook approve web", "Approved the step ask of "+d.Namespace+"/runbookrun/"+run, "It asked: May they stay?", "The steps that follow are: rest.")
	d.sees("explain runbookrun/"+run, "Succeeded (RunSucceeded)", "ask, by ", "Gates")
	d.findsReplicas("2")
	d.isRefused("runbook approve "+run, "not waiting for approval, as it is Succeeded")
	d.isRefused("runbook cancel "+run, "already ended")
	d.sees("runbook list web", run, "Succeeded", "Observed")
	d.sees("journal runbook/web", "RUN_RUNBOOK", "Succeeded", run, "Healed")
	d.Until("the run's Events", func() bool { return strings.Contains(d.Kubectl("events", "--for", "runbookrun/"+run), "RunSucceeded") })
	for _, series := range []string{`suture_runs_total{outcome="Succeeded",trigger="Manual"}`, `suture_run_steps_total{kind="Approval",outcome="Done",undo="false"}`} {
		if d.Metric(series) < 1 {
			t.Errorf("%s has not counted it", series)
		}
	}
	if labelled := d.Kubectl("get", "runbookruns", "-l", "suture.dev/runbook=web", "-o", "name"); strings.Count(labelled, "\n") != 2 {
		t.Errorf("the label is on:\n%s", labelled)
	}
}

func TestAPersonCancelsARunAndItIsUndone(t *testing.T) {
	d := sitDown(t)
	d.writes("grow", "Ready", growThenAsk)
	first := d.starts("grow", "--set", "size=3")
	d.sees("runbook list", first, "AwaitingApproval")
	d.findsReplicas("3")

	second := d.starts("grow", "--set", "size=4")
	d.sees("explain "+second, "Pending", first)
	d.isRefused("runbook cancel grow", first, second, "say which")
	d.sees("runbook cancel runbookrun/"+second, "Cancelled")
	d.sees("explain runbookrun/"+second, ": Cancelled")

	d.sees("runbook cancel runbook/grow", "Cancelled "+d.Namespace+"/runbookrun/"+first)
	d.sees("explain runbookrun/"+first, ": Cancelled", "undo grow", "Undone: grow.")
	d.findsReplicas("1")
}

func TestARunThatFailsEndsTheWaitAndLatchesUntilAnOverride(t *testing.T) {
	d := sitDown(t)
	d.writes("grow", "Ready", `failuresToLatch: 1, steps: [{name: grow, scale: {replicas: 2}}], verify: {until: "object.spec.replicas > 9", timeout: 1s}`)

	d.Says(d.isRefused("runbook run grow --wait", "ended as Failed", "suture explain -n "+d.Namespace+" runbookrun/grow-"), "undo grow", "Failed (TroubleRemains)")
	d.findsReplicas("1")
	d.sees("explain runbook/grow", "Degraded-Stabilized (Latched)", "suture override -n "+d.Namespace+" runbook/grow")
	if books := story.JSON[report.Runbooks](d.Story, "runbook", "list").Runbooks; len(books) != 1 || !books[0].Latched || !books[0].NeedsPerson {
		t.Errorf("the list is %+v", books)
	}
	d.isRefused("runbook run grow", "is latched")

	d.sees("override runbook/grow", "Overrode")
	d.sees("journal runbook/grow", "LATCH", "OVERRIDE")
	var ended report.RunReceipt
	d.Must(json.Unmarshal([]byte(d.isRefused("runbook run grow --wait -o json", "ended as Failed")), &ended))
	if steps := ended.Run.Steps; ended.Version != report.Version || len(steps) != 3 || !steps[2].Undo {
		t.Errorf("the run has ended as %+v", ended)
	}
}

func TestARunbookThatCannotRunSaysWhyInEachCommand(t *testing.T) {
	d := sitDown(t)
	d.writes("typo", "Stalled", `steps: [{name: grow, scale: {replicasFrom: "objet.spec.replicas"}}]`)
	d.writes("restart", "Stalled", `steps: [{name: restart, evict: {}}]`)

	d.isRefused("runbook run typo", "is invalid", "objet")
	d.isRefused("runbook run absent", `has no Runbook "absent"`)
	d.isRefused("runbook cancel absent", `has no run of "absent"`)
	d.isRefused("explain runbookrun/absent", "has no Runbook or run")
	d.isRefused("runbook list --as nobody", "ask for the permission to list runbooks")
	d.sees("runbook list typo", "has no run")
	d.sees("runbook list", string(model.ReasonInvalidRunbook), string(model.ReasonMissingPermission))
	d.sees("explain restart", "not ready (MissingPermission)", "eviction")
	d.Says(d.isRefused("runbook run restart --wait", "ended as Failed"), "was not ready", "Nothing was changed")

	checkup, _ := d.Suture(d.Context(), "doctor") // whose exit code rests on other checks
	d.Says(checkup, "some Runbooks cannot run")
}
