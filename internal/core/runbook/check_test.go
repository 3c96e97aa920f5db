package runbook_test

import (
	"strings"
	"testing"

	"suture.dev/suture/internal/core/runbook"
)

func TestCheckNamesThePlaceAndTheFault(t *testing.T) {
	const (
		rest = "\nsteps: [{name: a, wait: {for: 1s}}]"
		web  = "target: {kind: Deployment, name: web}\n"
		job  = "steps: [{name: a, job: {env: [{name: POD, valueFrom: trigger.pod}], spec: {template: {spec: {containers: [%s]}}}}}]"
	)
	for text, want := range map[string]string{
		"trigger: {schedule: {cron: '61 * * * *'}}" + rest:                             "trigger: cron: ",
		"trigger: {schedule: {cron: '0 0 30 2 *'}}" + rest:                             "no such day",
		"trigger: {schedule: {cron: 'TZ=UTC'}}" + rest:                                 "give the zone in timeZone",
		"trigger: {schedule: {cron: '@daily', timeZone: Rome}}" + rest:                 "no IANA name",
		"trigger: {promql: {query: up, when: 'object.a'}}" + rest:                      "trigger: when: there is no object here",
		"target: {kind: Widget, name: a}" + rest:                                       "target: a Widget needs an apiVersion",
		"target: {kind: Pod, nameFrom: object.a}" + rest:                               "nameFrom: there is no object here",
		"target: {kind: Pod, name: a/b}" + rest:                                        "no name that an object can have",
		"when: size(pods) > 0" + rest:                                                  "when: there is no pods here",
		"verify: {until: value > 1}" + rest:                                            "verify: until: there is no value here",
		"verify: {for: 5m, timeout: 1m}" + rest:                                        "longer than its for",
		"steps: [{name: a, target: {apiVersion: v1, kind: Node, name: a}, evict: {}}]": "only a Pod or a workload",
		"steps: [{name: a}]":                                                           "step a: it does nothing",
		"steps: [{name: a, evict: {}}]":                                                "step a: it needs a target",
		"steps: [{name: a, wait: {}}]":                                                 "needs until or for",
		"steps: [{name: a, job: {spec: {}}}]":                                          "template.spec.containers",
		web + "steps: [{name: a, approval: {}, undo: {evict: {}}}]":                    "its undo would never run",
		web + "steps: [{name: a, evict: {}, undo: {scale: {replicasFrom: '1.5'}}}]":    "the undo of step a: replicasFrom: it gives a double",
		web + "steps: [{name: a, patch: [{path: /spec/a}]}]":                           "exactly one of value",
		web + "steps: [{name: a, patch: [{path: /status/a, value: 1}]}]":               "cannot set that",
		web + "steps: [{name: a, patch: [{path: /a/args/0, valueFrom: trigger.a}]}]":   "a command is never computed",
		"steps: [{name: a, target: {kind: StatefulSet, name: a}, rollBack: {}}]":       "only a Deployment",
		strings.Replace(job, "%s", "{args: [sh, -c, 'rm $(POD)']}", 1):                 "part of a command",
		strings.Replace(job, "%s", `{args: [sh, -c, 'rm "$POD"']}`, 1):                 "",
	} {
		if err := runbook.Check(specOf(t, text)); (err == nil) != (want == "") || (err != nil && !strings.Contains(err.Error(), want)) {
			t.Errorf("%s:\n%v", text, err)
		}
	}
}
