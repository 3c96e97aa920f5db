//go:build e2e

package runbooks_test

import (
	"testing"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/lab/app"
	"suture.dev/suture/test/story"
)

// everyKind has each kind of step but a roll-back, and ends as its verify says.
func everyKind(verify string) string {
	return `
mode: Enforce
target: {kind: Deployment, nameFrom: trigger.workload}
steps:
  - {name: ask, approval: {}}
  - {name: grow, scale: {replicasFrom: object.spec.replicas + 1}}
  - name: resize
    patch:
      - {path: /spec/template/spec/containers/name=` + app.ContainerName + `/resources/limits/memory, value: 1024Mi}
      - {path: /spec/template/metadata/annotations/example.test~1why, valueFrom: trigger.why}
  - {name: never, when: "size(pods) == 0", scale: {replicas: 0}}
  - {name: settle, wait: {until: rolledOut(object)}}
  - name: warm
    job: {env: [{name: WHY, valueFrom: trigger.why}], ` + jobOf("true") + `}
    undo: {job: {` + jobOf("true") + `}}
  - {name: restart, evict: {}}
verify: ` + verify
}

const (
	awkward   = `a: [b] "c" $(HOME); {{ d }}`
	withFacts = `trigger: {labels: {workload: web, why: '` + awkward + `'}}`
	approved  = withFacts + `, approvals: [{step: ask}]`

	forwardSteps = "ask:Done grow:Done resize:Done never:Skipped settle:Done warm:Done restart:Done"
	forwardDeeds = "patch:deployments/scale patch:deployments create:jobs create:pods/eviction create:pods/eviction"
	undoneSteps  = forwardSteps + " verify:Failed undo-warm:Done undo-resize:Done undo-grow:Done"
	undoneDeeds  = forwardDeeds + " create:jobs patch:deployments patch:deployments/scale"
)

func withWeb(t *testing.T, replicas int) *story.Story {
	t.Helper()
	s := suite.Begin(t)
	s.Launch(s.Deployment("web", int32(replicas)), replicas, 0)
	empower(s, anyRule)
	return s
}

func TestARunTakesEachKindOfStepOnceAndValuesStayData(t *testing.T) {
	t.Parallel()
	s := withWeb(t, 1)
	declare(s, everyKind("{until: object.status.readyReplicas == 2}"), "Active")

	byHand(s, "trial", withFacts+", observe: true")
	s.Says(reaches(s, "trial", v1alpha1.RunObserved).Status.Message, "would scale deployment/web from 1 to 2", "would run a Job", "would evict each pod")
	story.Same(s, "what Observe changed", deeds(s), "")

	byHand(s, "real", withFacts)
	reaches(s, "real", v1alpha1.RunAwaitingApproval)
	s.Says(s.Reason("runbook-fix", model.ReasonAwaitingApproval).Message, "suture runbook approve -n "+s.Namespace+" real")
	s.CLI("runbook", "approve", "real")
	story.Same(s, "the steps", stepsOf(reaches(s, "real", v1alpha1.RunSucceeded)), forwardSteps+" verify:Done")
	story.Same(s, "the deeds", deeds(s), forwardDeeds)
	story.Same(s, "the annotation", get(s, "deployment/web", `.spec.template.metadata.annotations.example\.test/why`), awkward)
	story.Same(s, "the Job's variable", get(s, "jobs", `.items[0].spec.template.spec.containers[0].env[0].value`), `a: [b] "c" $$(HOME); {{ d }}`)
	s.Journal("runbook-fix", 1, model.Healed)
	s.GoesQuiet()
}

func TestAFailedRunUndoesItsStepsInReverseAndRepeatedFailureLatches(t *testing.T) {
	t.Parallel()
	s := withWeb(t, 1)
	before := get(s, "deployment/web", ".spec")
	declare(s, "\nfailuresToLatch: 2"+everyKind("{until: 'false', timeout: 1s}"), "Active")

	byHand(s, "first", approved)
	story.Same(s, "the steps", stepsOf(reaches(s, "first", model.ReasonTroubleRemains)), undoneSteps)
	story.Same(s, "the deeds", deeds(s), undoneDeeds)
	story.Same(s, "the Deployment", get(s, "deployment/web", ".spec"), before)
	s.Says(s.Reason("runbook-fix", model.ReasonRunFailed).Message, "Undone: grow, resize, warm. Not undone: restart.", "suture explain")

	byHand(s, "second", approved)
	s.Reason("runbook-fix", model.ReasonLatched)
	byHand(s, "third", approved)
	story.Same(s, "the steps of a latched Runbook", stepsOf(reaches(s, "third", model.ReasonLatched)), "")
	s.CLI("override", "runbook/fix")
	s.Reason("runbook-fix", model.ReasonHealthy)
	s.GoesQuiet()
}

func TestACancelledRunStopsItsJobAndLeavesWhatOthersHaveChanged(t *testing.T) {
	t.Parallel()
	s := withWeb(t, 1)
	s.Kubectl("create", "configmap", "settings", "--from-literal=ours=1", "--from-literal=theirs=1")
	declare(s, `
mode: Enforce
steps:
  - {name: fence, target: {kind: Deployment, name: web}, scale: {replicas: 0}, keep: true}
  - {name: set, target: {kind: ConfigMap, name: settings}, patch: [{path: /data/ours, value: "2"}, {path: /data/theirs, value: "2"}]}
  - {name: long, job: {`+jobOf("sleep 3600")+`}}`, "Active")
	byHand(s, "run", "")
	s.Until("the Job to run", func() bool { return get(s, "jobs", ".items[*].status.ready") == "1" })
	s.Kubectl("patch", "configmap/settings", "-p", `{"data":{"theirs":"3"}}`)

	s.CLI("pause")
	s.CLI("runbook", "cancel", "run")
	reaches(s, "run", model.ReasonPaused)
	s.CLI("resume")
	s.Says(reaches(s, "run", v1alpha1.RunCancelled).Status.Message, "Not undone: fence, set, long")
	story.Same(s, "the settings", get(s, "configmap/settings", ".data"), `{"ours":"1","theirs":"3"}`)
	story.Same(s, "the replicas", get(s, "deployment/web", ".spec.replicas"), "0")
	story.Same(s, "the Job", get(s, "jobs", `.items[0].status.conditions[?(@.type=="Failed")].status`), "True")
}

func TestAnEvictionWaitsForItsDisruptionBudget(t *testing.T) {
	t.Parallel()
	s := withWeb(t, 2)
	s.Kubectl("create", "pdb", "web", "--selector="+app.Label+"=web", "--min-available=2")
	declare(s, "\nmode: Enforce\nsteps: [{name: restart, target: {kind: Deployment, name: web}, evict: {atOnce: 2}}]", "Active")
	byHand(s, "run", "")
	reaches(s, "run", model.ReasonBlockedByPDB)
	story.Same(s, "the deeds", deeds(s), "")
	s.Kubectl("patch", "pdb/web", "-p", `{"spec":{"minAvailable":1}}`)
	reaches(s, "run", v1alpha1.RunSucceeded)
	story.Same(s, "the deeds", deeds(s), "create:pods/eviction create:pods/eviction")
}

func TestARollBackReturnsToTheRevisionThatServesAndNotPastAFix(t *testing.T) {
	t.Parallel()
	s := suite.Begin(t)
	s.Policy("thresholds: {unreadyFor: 3s, steadyAfter: 3s}")
	web := s.Deployment("web", 2)
	s.Launch(web, 2, 8*time.Second)
	good := get(s, "deployment/web", ".spec.template")
	empower(s, anyRule)
	declare(s, `
mode: Enforce
cooldown: 0s
trigger: {finding: {cause: Release}}
target: {kind: Deployment, nameFrom: trigger.name}
steps: [{name: ask, approval: {}}, {name: back, rollBack: {}}]`, "Active")

	s.Must(web.Release(s.Context(), app.ExitsAtOnce))
	first := reaches(s, "fix-", v1alpha1.RunAwaitingApproval).Name
	s.Kubectl("set", "env", "deployment/web", "TRY=again")
	reaches(s, first, v1alpha1.RunSkipped)
	var second string
	s.Until("a run for the second bad release", func() bool {
		for _, run := range allRuns(s) {
			if run.Status.Phase == v1alpha1.RunAwaitingApproval {
				second = run.Name
			}
		}
		return second != ""
	})
	s.CLI("runbook", "approve", second)
	reaches(s, second, v1alpha1.RunSucceeded)
	story.Same(s, "the template", get(s, "deployment/web", ".spec.template"), good)
	story.Same(s, "the deeds", deeds(s), "patch:deployments")
}

func TestAScheduleRunsAgainAndAgain(t *testing.T) {
	t.Parallel()
	s := suite.Begin(t)
	empower(s, anyRule)
	declare(s, "\nmode: Enforce\ntrigger: {schedule: {cron: '@every 5s'}}\nsteps: [{name: work, job: {"+jobOf("true")+"}}]", "Active")
	s.Journal("runbook-fix", 2, model.Succeeded)
	s.Kubectl("delete", "runbook/fix")
	s.GoesQuiet()
}
