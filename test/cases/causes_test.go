package cases_test

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/report"
	"suture.dev/suture/test/story"
)

// hindered is a workload that Kubernetes cannot run, and what Suture is to say of it.
type hindered struct {
	kind, name string
	// spec, pod and container are more fields of each, in YAML's flow style.
	spec, pod, container string
	// culprit is "Kind/name", or empty for the workload itself.
	culprit string
	// words are Kubernetes' own, and summary is part of Suture's sentence.
	words, summary string
}

func (h hindered) create(s *story.Story) {
	s.T.Helper()
	s.Given(fmt.Sprintf(`---
{apiVersion: apps/v1, kind: %s, metadata: {name: %s, namespace: NAMESPACE}, spec: {selector: {matchLabels: {app: %[2]s}},
  template: {metadata: {labels: {app: %[2]s}}, spec: {containers: [{name: app, image: "lab.test/busybox:1", %s}], %s}}, %s}}`,
		cmp.Or(h.kind, "Deployment"), h.name, h.container, h.pod, h.spec))
}

func (h hindered) record() string {
	return strings.ToLower(cmp.Or(h.kind, "Deployment")) + "-" + h.name
}

// isNamed waits until both the operator's record and a cold diagnose give the cause, the culprit and the words.
func (h hindered) isNamed(s *story.Story, cause v1alpha1.Cause) {
	s.T.Helper()
	want := strings.ReplaceAll(cmp.Or(h.culprit, cmp.Or(h.kind, "Deployment")+"/"+h.name), "NAMESPACE", s.Namespace)
	fits := func(gotCause, kind, name, summary string, evidence []string) bool {
		return gotCause == string(cause) && kind+"/"+name == want &&
			strings.Contains(summary, h.summary) && strings.Contains(strings.Join(evidence, "\n"), h.words)
	}
	s.Record(h.record(), func(r *v1alpha1.WorkloadHealth) bool {
		return fits(string(r.Status.Cause), r.Status.Culprit.Kind, r.Status.Culprit.Name, r.Status.Summary, r.Status.Evidence)
	})
	s.Until("diagnose to name "+want+" for "+h.record(), func() bool {
		return slices.ContainsFunc(diagnosis(s).Findings, func(f report.Finding) bool {
			return f.Name == h.name && fits(f.Cause, f.Culprit.Kind, f.Culprit.Name, f.Summary, f.Evidence)
		})
	})
}

func nameAll(s *story.Story, cause v1alpha1.Cause, workloads ...hindered) {
	s.T.Helper()
	for _, h := range workloads {
		h.create(s)
	}
	for _, h := range workloads {
		h.isNamed(s, cause)
	}
}

func ofEachKind(h hindered) (all []hindered) {
	for _, h.kind = range []string{"Deployment", "StatefulSet", "DaemonSet"} {
		h.name = strings.ToLower(h.kind)
		all = append(all, h)
	}
	return all
}

// awaitRefusal waits until a rule that was just applied is in force.
func awaitRefusal(s *story.Story, words string) {
	s.T.Helper()
	s.Until("pods to be refused", func() bool {
		_, err := s.Run(s.Context(), s.Cluster.Kubectl(), "", "run", "probe", "-n", s.Namespace, "--image=lab.test/busybox:1", "--dry-run=server")
		return err != nil && strings.Contains(err.Error(), words)
	})
}

// judgeAt is a webhook that has a say in every pod of the story's namespace.
func judgeAt(clientConfig string) string {
	return `{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: NAMESPACE}, webhooks: [{
  name: judge.example.test, clientConfig: {` + clientConfig + `}, admissionReviewVersions: [v1], sideEffects: None, timeoutSeconds: 30,
  namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: NAMESPACE}},
  rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}]}`
}

func TestARefusalIsNamedForEachKindOfWorkload(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		given string
		hindered
	}{
		"quota used up": {
			`{apiVersion: v1, kind: ResourceQuota, metadata: {name: pods, namespace: NAMESPACE}, spec: {hard: {pods: "0"}}}`,
			hindered{culprit: "ResourceQuota/pods", words: "exceeded quota: pods", summary: "no room"},
		},
		"quota unstated": {
			`{apiVersion: v1, kind: ResourceQuota, metadata: {name: cpu, namespace: NAMESPACE}, spec: {hard: {limits.cpu: "9"}}}`,
			hindered{culprit: "ResourceQuota/cpu", words: "must specify limits.cpu", summary: "do not state"},
		},
		"limit range": {
			`{apiVersion: v1, kind: LimitRange, metadata: {name: small, namespace: NAMESPACE}, spec: {limits: [{type: Pod, max: {cpu: "1"}}]}}`,
			hindered{words: "maximum cpu usage per Pod", summary: "LimitRange"},
		},
		"pod security": {
			`{apiVersion: v1, kind: Namespace, metadata: {name: NAMESPACE, labels: {pod-security.kubernetes.io/enforce: restricted}}}`,
			hindered{culprit: "Namespace/NAMESPACE", words: "violates PodSecurity", summary: "restricted:latest"},
		},
		"dead webhook": {
			judgeAt(`url: "https://127.0.0.1:1"`),
			hindered{culprit: "AdmissionWebhook/judge.example.test", words: "connection refused", summary: "does not answer"},
		},
		"policy": {
			`---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: NAMESPACE}, spec: {
  matchConstraints: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: NAMESPACE}},
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]},
  validations: [{expression: "false", message: "no literal such as postgres://shop:hunter2@db/shop"}]}}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: NAMESPACE},
  spec: {policyName: NAMESPACE, validationActions: [Deny]}}`,
			hindered{culprit: "ValidatingAdmissionPolicy/NAMESPACE", words: "no literal such as postgres://"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := begin(t)
			s.Given(c.given)
			awaitRefusal(s, c.words)

			nameAll(s, v1alpha1.CauseAdmission, ofEachKind(c.hindered)...)

			escalated(s, "daemonset-daemonset", model.ReasonNoCure)
			if all := s.CLI("diagnose") + s.Kubectl("get", "workloadhealths", "-o", "yaml") + s.Logs(); strings.Contains(all, "shop:hunter2") {
				t.Error("a password is shown")
			}
		})
	}
}

func TestWhatATemplateLacksIsNamed(t *testing.T) {
	s := begin(t)
	s.Given(`{apiVersion: v1, kind: ResourceQuota, metadata: {name: disks, namespace: NAMESPACE}, spec: {hard: {persistentvolumeclaims: "0"}}}`)
	const claims = `volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]`
	s.Until("claims to be refused", func() bool {
		_, err := s.Run(s.Context(), s.Cluster.Kubectl(), strings.ReplaceAll(claimOf("probe", ""), "NAMESPACE", s.Namespace), "create", "-f", "-", "--dry-run=server")
		return err != nil && strings.Contains(err.Error(), "exceeded quota")
	})
	nameAll(s, v1alpha1.CauseAdmission,
		hindered{name: "priority", kind: "DaemonSet", pod: "priorityClassName: absent", culprit: "PriorityClass/absent", words: "no PriorityClass"},
		hindered{name: "runtime", pod: "runtimeClassName: absent", culprit: "RuntimeClass/absent", words: `RuntimeClass "absent" not found`},
		hindered{name: "disk", kind: "StatefulSet", spec: claims, culprit: "ResourceQuota/disks", words: "failed to create PVC data-disk-0"},
		// The name is good for a StatefulSet, and too long for the label that its pods get.
		hindered{name: strings.Repeat("n", 60), kind: "StatefulSet", words: "Pod is invalid", summary: "not valid"},
	)
}

func TestAWebhooksDenialIsNamed(t *testing.T) {
	s := begin(t)
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review admissionv1.AdmissionReview
		if json.NewDecoder(r.Body).Decode(&review) == nil {
			review.Response = &admissionv1.AdmissionResponse{UID: review.Request.UID, Result: &metav1.Status{Message: `serviceaccount "decoy" not found`}}
			_ = json.NewEncoder(w).Encode(review) // the API server may have given up
		}
	}))
	t.Cleanup(server.Close)
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	s.Given(judgeAt(fmt.Sprintf("url: %q, caBundle: %s", server.URL, base64.StdEncoding.EncodeToString(authority))))
	awaitRefusal(s, "denied the request")

	nameAll(s, v1alpha1.CauseAdmission, hindered{name: "web", culprit: "AdmissionWebhook/judge.example.test", words: "denied the request"})
}

func TestARefusalEndsWithItsFaultThoughItsEventsRemain(t *testing.T) {
	s := begin(t)
	workloads := ofEachKind(hindered{pod: "serviceAccountName: robot", culprit: "ServiceAccount/robot", words: `serviceaccount "robot" not found`})
	nameAll(s, v1alpha1.CauseAdmission, workloads...)
	for _, h := range workloads {
		escalated(s, h.record(), model.ReasonNoCure)
	}
	s.GoesQuiet()

	s.Kubectl("create", "serviceaccount", "robot")
	s.Kubectl("annotate", "deployments,statefulsets,daemonsets", "--all", "example.test/retry=now") // cuts the controllers' back-off short

	s.Policy(quick)
	for _, h := range workloads {
		s.Reason(h.record(), model.ReasonHealthy)
	}
	s.Until("diagnose to find nothing", func() bool { return len(diagnosis(s).Findings) == 0 })
}

func TestARefusedRolloutIsReportedWhileTheOldPodsServe(t *testing.T) {
	s := begin(t)
	s.Launch(s.Deployment("web", 2), 2, 0)
	s.Kubectl("rollout", "status", "deployment/web")
	quota(s, "2")
	awaitRefusal(s, "exceeded quota")

	s.Kubectl("rollout", "restart", "deployment/web")

	hindered{name: "web", culprit: "ResourceQuota/pods", words: "exceeded quota"}.isNamed(s, v1alpha1.CauseAdmission)
	s.Reason("deployment-web", model.ReasonNotSickYet)
	s.Policy("thresholds: {startWithin: 10s}")
	escalated(s, "deployment-web", model.ReasonNoCure)
}

func TestARefusedRolloutThatTakesNoPodAwayIsReported(t *testing.T) {
	s := begin(t)
	workloads := []hindered{
		{name: "agent", kind: "DaemonSet", spec: "updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}", culprit: "ResourceQuota/full", words: "requested: pods=1"},
		{name: "web", culprit: "ResourceQuota/full", words: "requested: count/replicasets.apps=1"},
	}
	for _, h := range workloads {
		h.create(s)
	}
	s.Kubectl("rollout", "status", "daemonset/agent")
	s.Kubectl("rollout", "status", "deployment/web")
	s.Kubectl("create", "quota", "full", "--hard=pods=0,count/replicasets.apps=0")
	awaitRefusal(s, "exceeded quota")

	s.Kubectl("rollout", "restart", "daemonset/agent", "deployment/web")

	for _, h := range workloads {
		h.isNamed(s, v1alpha1.CauseAdmission)
	}
}
