//go:build e2e

package e2e_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/core/report"
	"suture.dev/suture/internal/lab/audit"
	"suture.dev/suture/internal/lab/image"
	"suture.dev/suture/test/story"
)

const unpullable = "127.0.0.1:1/none"

// specimen is a workload with one thing wrong, and what Suture is to say of it.
type specimen struct {
	// name is the workload's. Its kind is Deployment unless one is given.
	name, kind, image string
	// spec, pod and container are more fields of each, in YAML's flow style.
	spec, pod, container string
	// before comes ahead of the workload, and after once it is applied.
	before, after func(*story.Story)

	// cause is empty where nothing is wrong.
	cause v1alpha1.Cause
	// culprit begins the culprit's "Kind/name". It is empty for the workload itself.
	culprit string
	// words are Kubernetes' own, and summary is part of Suture's sentence.
	words, summary string
}

func given(manifests string) func(*story.Story) { return func(s *story.Story) { s.Given(manifests) } }

func exposed(name, spec string) func(*story.Story) {
	return given("---\n{apiVersion: v1, kind: Service, metadata: {name: " + name + ", namespace: NAMESPACE}, spec: {" + spec + "}}")
}

func (c specimen) create(s *story.Story) {
	s.T.Helper()
	if c.before != nil {
		c.before(s)
	}
	s.Given(fmt.Sprintf(`---
{apiVersion: apps/v1, kind: %s, metadata: {name: %s, namespace: NAMESPACE}, spec: {selector: {matchLabels: {app: %[2]s}},
  template: {metadata: {labels: {app: %[2]s}}, spec: {terminationGracePeriodSeconds: 1, automountServiceAccountToken: false,
    containers: [{name: app, image: %q, %s}], %s}}, %s}}`,
		cmp.Or(c.kind, "Deployment"), c.name, cmp.Or(c.image, image.Name), c.container, c.pod, c.spec))
	if c.after != nil {
		c.after(s)
	}
}

func (c specimen) record() string {
	if c.cause == v1alpha1.CauseRouting {
		return "service-" + c.name
	}
	return strings.ToLower(cmp.Or(c.kind, "Deployment")) + "-" + c.name
}

func (c specimen) fits(cause, culpritKind, culpritName, summary string, evidence []string) bool {
	return cause == string(c.cause) && strings.HasPrefix(culpritKind+"/"+culpritName, cmp.Or(c.culprit, cmp.Or(c.kind, "Deployment")+"/"+c.name)) &&
		strings.Contains(summary, c.summary) && strings.Contains(strings.Join(evidence, "\n"), c.words)
}

func (c specimen) isFound(f report.Finding) bool {
	return c.fits(f.Cause, f.Culprit.Kind, f.Culprit.Name, f.Summary, f.Evidence)
}

// awaitRecord waits until the operator has named the fault.
func (c specimen) awaitRecord(s *story.Story) {
	s.T.Helper()
	s.Record(c.record(), func(h *v1alpha1.WorkloadHealth) bool {
		return c.fits(string(h.Status.Cause), h.Status.Culprit.Kind, h.Status.Culprit.Name, h.Status.Summary, h.Status.Evidence)
	})
}

// dCases are faults that no restart cures, and oddities that are no fault.
var dCases = []specimen{
	{name: "cpu", container: `resources: {requests: {cpu: "999"}}`, cause: v1alpha1.CauseUnschedulable, words: "Insufficient cpu"},
	{name: "selector", pod: "nodeSelector: {disk: none}", cause: v1alpha1.CauseUnschedulable, words: "node affinity/selector"},
	{
		name: "class", kind: "StatefulSet",
		spec:  "volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: absent, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]",
		cause: v1alpha1.CauseUnschedulable, culprit: "PersistentVolumeClaim/data-class-0", words: `"absent" not found`,
	},
	{
		name: "quota", cause: v1alpha1.CauseAdmission, culprit: "ResourceQuota/pods", words: "exceeded quota",
		before: func(s *story.Story) {
			s.Kubectl("create", "quota", "pods", "--hard=pods=0")
			s.Kubectl("wait", "quota/pods", "--for=jsonpath={.status.used.pods}=0", "--timeout=2m")
		},
	},
	{name: "account", pod: "serviceAccountName: robot", cause: v1alpha1.CauseAdmission, culprit: "ServiceAccount/robot", words: "not found"},
	{
		name: "secret", container: "env: [{name: KEY, valueFrom: {secretKeyRef: {name: keys, key: api}}}]",
		cause: v1alpha1.CauseConfig, culprit: "Secret/keys", words: `secret "keys" not found`,
	},
	{name: "image", image: unpullable, spec: "replicas: 2", cause: v1alpha1.CauseConfig, words: "connection refused"},
	{
		name: "memory", spec: "replicas: 2", container: "command: [dd, if=/dev/zero, of=/dev/null, bs=64M], resources: {limits: {memory: 24Mi}}",
		cause: v1alpha1.CauseConfig, words: "OOMKilled", summary: "24Mi",
	},
	{name: "command", container: "command: [no-such-command]", cause: v1alpha1.CauseRelease, culprit: "ReplicaSet/command-", words: "no-such-command"},
	{
		name: "typo", cause: v1alpha1.CauseRouting, culprit: "Service/typo", words: "app=tpyo",
		after: exposed("typo", "selector: {app: tpyo}, ports: [{port: 80}]"),
	},
	{
		name: "port", container: "ports: [{name: http, containerPort: 8080}]", cause: v1alpha1.CauseRouting, culprit: "Service/port", words: "htp",
		after: exposed("port", "selector: {app: port}, ports: [{port: 80, targetPort: htp}]"),
	},
	{
		name: "client", container: `command: [sh, -c, "exit 1"], env: [{name: DB_HOST, value: db}]`,
		cause: v1alpha1.CauseDependency, culprit: "Service/db", summary: "scaled to zero",
		before: func(s *story.Story) {
			s.Kubectl("create", "deployment", "db", "--image="+image.Name, "--replicas=0")
			s.Kubectl("expose", "deployment/db", "--port=5432")
		},
	},
	{
		name: "odd", before: exposed("manual", "ports: [{port: 80}]"), container: "envFrom: [{configMapRef: {name: absent, optional: true}}]", pod: "volumes: [{name: extra, configMap: {name: absent, optional: true}}]",
		after: func(s *story.Story) {
			s.Kubectl("create", "job", "report", "--image="+image.Name, "--", "true")
			s.Kubectl("wait", "job/report", "--for=condition=Complete", "--timeout=5m")
			s.Kubectl("rollout", "status", "deployment/odd")
		},
	},
}

func TestEveryDCaseAtOnce(t *testing.T) {
	t.Parallel()
	first := suite.Begin(t)
	stories := make([]*story.Story, len(dCases))
	for i, c := range dCases {
		s := &story.Story{Suite: suite, T: t, Namespace: "fault-" + c.name}
		s.Must(s.EnsureNamespace(s.Context(), s.Namespace))
		s.Policy("mode: Enforce")
		c.create(s)
		stories[i] = s
	}
	for i, c := range dCases {
		if c.cause != "" {
			c.awaitRecord(stories[i])
		}
		if c.cause == v1alpha1.CauseRelease { // it is named at the first exit, and sick at the second
			stories[i].Reason(c.record(), model.ReasonBadRelease)
		}
	}
	time.Sleep(policy.CrashLoopWait) // so that a repair of any crash loop is due
	first.Evaluations(2)

	began := time.Now()
	out, err := first.Suture(first.Context(), "diagnose", "-A", "-o", "json")
	took := time.Since(began)
	first.Must(err)
	var d report.Diagnosis
	first.Must(json.Unmarshal([]byte(out), &d))

	for i, c := range dCases {
		s := stories[i]
		found := slices.DeleteFunc(slices.Clone(d.Findings), func(f report.Finding) bool { return f.Namespace != s.Namespace })
		if named := len(found) == 1 && c.isFound(found[0]); !named && (c.cause != "" || len(found) > 0) {
			t.Errorf("%s: the findings are %+v", c.name, found)
		}
		if removals := s.Calls(audit.Entry.RemovesPod); len(removals) > 0 {
			t.Errorf("%s: Suture tried to remove pods:\n%s", c.name, removals)
		}
		s.Kubectl("delete", "namespace", s.Namespace, "--wait=false") // their retries would slow the stories that go on
	}
	t.Logf("measured: one diagnose of %d workloads, with %d findings, took %.2f s", d.Workloads, len(d.Findings), took.Seconds())
}

func volume(source string) string { return "volumes: [{name: v, " + source + "}]" }

const mounted = "volumeMounts: [{name: v, mountPath: /v}]"

// kubeletCases are the obstacles that only a real kubelet words. Their cause is Config unless one is given.
var kubeletCases = []specimen{
	{name: "env-from", container: "envFrom: [{configMapRef: {name: absent}}]", culprit: "ConfigMap/absent", words: "CreateContainerConfigError"},
	{name: "env-key", container: "env: [{name: A, valueFrom: {configMapKeyRef: {name: settings, key: absent}}}]", culprit: "ConfigMap/settings", summary: "no key absent"},
	{name: "secret-key", container: "env: [{name: A, valueFrom: {secretKeyRef: {name: keys, key: absent}}}]", culprit: "Secret/keys", summary: "no key absent"},
	{name: "volume", kind: "StatefulSet", container: mounted, pod: volume("configMap: {name: absent}"), culprit: "ConfigMap/absent", words: "FailedMount"},
	{name: "projected", container: mounted, pod: volume("projected: {sources: [{secret: {name: absent}}]}"), culprit: "Secret/absent", words: "FailedMount"},
	{name: "volume-key", container: mounted, pod: volume("secret: {secretName: keys, items: [{key: absent, path: a}]}"), culprit: "Secret/keys", summary: "no key absent"},
	{name: "host-path", container: mounted, pod: volume("hostPath: {path: /no/such/path, type: Directory}"), words: "/no/such/path", summary: "host path"},
	{name: "driver", container: mounted, pod: volume("csi: {driver: none.example.test}"), culprit: "CSIDriver/none.example.test", words: "registered CSI drivers"},
	{
		name: "handler", pod: "runtimeClassName: unhandled", words: `no runtime for "absent"`, summary: "RuntimeClass",
		before: given("{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: unhandled}, handler: absent}"),
	},
	{name: "root", pod: "securityContext: {runAsNonRoot: true}", words: "will run as root", summary: "must not run as root"},
	{name: "invalid", image: "https://shop:Hunter2@" + unpullable, words: "InvalidImageName"},
	{name: "never", image: unpullable, container: "imagePullPolicy: Never", words: "ErrImageNeverPull"},
	{name: "pull-secret", image: unpullable, pod: "imagePullSecrets: [{name: absent}]", words: "pull secrets (absent)", summary: "cannot be pulled."},
	{name: "tiny", container: "resources: {limits: {memory: 128m}}", words: "FailedCreatePod", summary: "too low"},
	{
		name: "sysctl", kind: "DaemonSet", cause: v1alpha1.CauseUnschedulable, words: "SysctlForbidden", summary: "sysctl",
		pod: `nodeSelector: {kubernetes.io/hostname: node-1}, securityContext: {sysctls: [{name: net.core.somaxconn, value: "1024"}]}`,
	},
}

func TestEachObstacleIsNamedInKubernetesWords(t *testing.T) {
	t.Parallel()
	s := suite.Begin(t)
	s.Policy("mode: Enforce")
	s.Kubectl("create", "configmap", "settings", "--from-literal=a=b")
	s.Kubectl("create", "secret", "generic", "keys", "--from-literal=a=b")
	cases := append([]specimen{orphaned}, kubeletCases...)
	for i := range cases {
		cases[i].cause = cmp.Or(cases[i].cause, v1alpha1.CauseConfig)
		cases[i].create(s)
	}

	for _, c := range cases {
		c.awaitRecord(s)
	}
	d := story.JSON[report.Diagnosis](s, "diagnose")
	for _, c := range cases {
		if !slices.ContainsFunc(d.Findings, func(f report.Finding) bool { return f.Name == c.name && c.isFound(f) }) {
			t.Errorf("diagnose does not name the fault of %s: %+v", c.name, d.Findings)
		}
	}
	text := s.CLI("diagnose")
	if strings.Contains(strings.ToLower(text+s.Kubectl("get", "workloadhealths", "-o", "yaml")+s.Logs()), "hunter2") {
		t.Error("a password is shown")
	}

	s.Kubectl("create", "secret", "generic", "absent")
	s.Kubectl("rollout", "status", "deployment/projected")
	s.Until("the mended workload's finding to go, though its Events remain", func() bool {
		return !slices.ContainsFunc(story.JSON[report.Diagnosis](s, "diagnose").Findings, func(f report.Finding) bool { return f.Name == "projected" })
	})
	s.Reason(orphaned.record(), model.ReasonNoCure)
	for _, c := range cases { // by now each has been retried, and has backed off, several times
		if c.name != "projected" {
			c.awaitRecord(s)
		}
	}
	s.GoesQuiet()
	s.Removed(0)
	s.Kubectl("delete", "namespace", s.Namespace, "--wait=false")
}

// orphaned runs, loses the ConfigMap that it has mounted, and turns unready. Its replacement could not start.
var orphaned = specimen{
	name: "orphaned", pod: volume("configMap: {name: doomed}"), culprit: "ConfigMap/doomed", words: "FailedMount",
	container: mounted + `, readinessProbe: {periodSeconds: 4, failureThreshold: 1, timeoutSeconds: 30, exec: {command: [test, "!", -e, /tmp/wedged]}}`,
	before:    func(s *story.Story) { s.Kubectl("create", "configmap", "doomed") },
	after: func(s *story.Story) {
		s.Kubectl("rollout", "status", "deployment/orphaned")
		s.Kubectl("delete", "configmap", "doomed")
		s.Until("the kubelet to miss the ConfigMap", func() bool {
			// A change to the pod has the kubelet look at its volumes now, and not in a minute.
			s.Kubectl("annotate", "pod", "-l", "app=orphaned", "--overwrite", fmt.Sprint("example.test/look=", time.Now().Unix()))
			return strings.Contains(s.Kubectl("get", "events", "--field-selector=reason=FailedMount"), `configmap "doomed" not found`)
		})
		s.Kubectl("exec", "deployment/orphaned", "--", "touch", "/tmp/wedged")
	},
}
