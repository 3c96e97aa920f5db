package obstacle_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/yaml"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube/obstacle"
)

// gist gives an obstacle's cause, culprit and traits on one line.
func gist(o *model.Obstacle) string {
	if o == nil {
		return "none"
	}
	parts := []string{string(o.Cause)}
	if o.Culprit.Kind != "" {
		parts = append(parts, o.Culprit.String())
	}
	if o.Local {
		parts = append(parts, "local")
	}
	if o.Passing {
		parts = append(parts, "passing")
	}
	if strings.Contains(o.Summary+o.Advice, "${") || (o.Cause != "" && (o.Summary == "" || o.Advice == "")) {
		parts = append(parts, "badly worded")
	}
	return strings.Join(strings.Fields(strings.Join(append(parts, string(o.Awaits), o.Killed), " ")), " ")
}

func podOf(t *testing.T, spec, status string) *corev1.Pod {
	t.Helper()
	var p corev1.Pod
	manifest := fmt.Sprintf("---\n{metadata: {namespace: shop, ownerReferences: [{kind: DaemonSet, name: agent, controller: true}]}, spec: {%s}, status: {%s}}", spec, status)
	if err := yaml.Unmarshal([]byte(manifest), &p); err != nil {
		t.Fatal(err)
	}
	return &p
}

func waiting(t *testing.T, reason, message string) *model.Obstacle {
	t.Helper()
	return obstacle.OfPod(podOf(t, "nodeName: a", fmt.Sprintf("initContainerStatuses: [{name: app, state: {waiting: {reason: %s, message: %q}}}]", reason, message)))
}

func TestRefusals(t *testing.T) {
	for message, want := range map[string]string{
		`pods "web-" is forbidden: exceeded quota: small.one, requested: pods=1`: "Admission shop/resourcequota/small.one",
		`status unknown for quota: small, resources: pods`:                       "Admission shop/resourcequota/small passing",
		`admission webhook "a.b.test" denied the request: exceeded quota: x, no`: "Admission admissionwebhook/a.b.test",
		`violates PodSecurity "baseline:v1.30": host namespaces`:                 "Admission namespace/shop",
		`failed to create PVC data-db-0: storage is required`:                    "Admission shop/persistentvolumeclaim/data-db-0",
		`serviceaccount "` + strings.Repeat("a", 400) + `" not found`:            "Admission",
		"something new": "Admission",
		"":              "Admission",
	} {
		if got := gist(obstacle.OfCreation("shop", message, time.Time{})); got != want {
			t.Errorf("%s: %s, not %s", message, got, want)
		}
	}
}

func TestTheSummaryIsAboutTheNodesThatCameClosest(t *testing.T) {
	for message, want := range map[string]string{
		"3 node(s) had untolerated taint {gpu: true}.":                                       "taint",
		"3 node(s) were unschedulable.":                                                      "cordoned",
		"1 node(s) had untolerated taint(s), 2 Insufficient nvidia.com/gpu.":                 "enough nvidia.com/gpu free",
		"1 Too many pods, 2 node(s) didn't match Pod's node affinity/selector.":              "full",
		"1 Insufficient cpu, 2 node(s) didn't match PersistentVolume's node affinity.":       "its volumes",
		`persistentvolumeclaim "data" is being deleted.`:                                     "Claim data cannot be used",
		"3 node(s) had untolerated taint(s). preemption: 0/3 nodes: 3 Insufficient nothing.": "taint",
		"something new": "No node takes",
	} {
		o := obstacle.OfPod(podOf(t, "", fmt.Sprintf(`conditions: [{type: PodScheduled, status: "False", reason: Unschedulable, message: %q}]`, message)))
		if o.Cause != "Unschedulable" || !strings.Contains(o.Summary, want) {
			t.Errorf("%s: %+v", message, o)
		}
	}
}

func TestWaitingContainers(t *testing.T) {
	for _, c := range []struct{ reason, message, want string }{
		{"CreateContainerConfigError", `secret "keys" not found`, "Config shop/secret/keys"},
		{"CreateContainerConfigError", "couldn't find key A_B in ConfigMap shop/settings", "Config shop/configmap/settings"},
		{"CreateContainerConfigError", "failed to sync secret cache: timed out", "Config local passing"},
		{"CreateContainerConfigError", "something new", "Config local"},
		{"ErrImagePull", "pull access denied, repository does not exist", "Config local Credentials"},
		{"ErrImagePull", "pull QPS exceeded", "Config local passing Image"},
		{"ErrImagePull", "something new", "Config local Image"},
		{"ImagePullBackOff", `Back-off pulling image "unauthorized"`, "Config local NextPull"},
		{"InvalidImageName", "", "Config"},
		{"CreateContainerError", "failed to generate spec: no command specified", "Config"},
		{"CreateContainerError", "failed to reserve container name", ""},
		{"RunContainerError", "executable file not found in $PATH", "none"},
		{"PostStartHookError", "the hook's own words", "none"},
		{"ContainerCreating", "", "none"},
	} {
		if got := gist(waiting(t, c.reason, c.message)); got != c.want {
			t.Errorf("%s: %s: %q, not %q", c.reason, c.message, got, c.want)
		}
	}
}

func TestAPullReadsTheSameInBackOff(t *testing.T) {
	const failure = `failed to pull and unpack image "web:1": not found`
	tried := waiting(t, "ErrImagePull", "rpc error: code = NotFound desc = "+failure)
	if resting := waiting(t, "ImagePullBackOff", `Back-off pulling image "web:1": ErrImagePull: `+failure); !reflect.DeepEqual(tried, resting) {
		t.Errorf("%+v, and then %+v", tried, resting)
	}
}

func TestExits(t *testing.T) {
	const limited, killed = "containers: [{name: app, resources: {limits: {memory: 1Mi}}}]", "lastState: {terminated: {reason: OOMKilled}}"
	for name, c := range map[string]struct{ spec, status, want string }{
		"at its limit":           {limited, killed, "Config app"},
		"at the pod's limit":     {"resources: {limits: {memory: 1Mi}}", killed, "Config app"},
		"with no limit":          {"containers: [{name: app}]", killed, "none"},
		"and later finished":     {limited, killed + ", state: {terminated: {reason: Completed}}", "none"},
		"too small to start":     {limited, "state: {terminated: {reason: StartError, message: 'OOM-killed (memory limit too low?)'}}", "Config local"},
		"in the container's log": {limited, "state: {terminated: {reason: Error, message: 'memory limit too low'}}", "none"},
	} {
		if got := gist(obstacle.OfPod(podOf(t, "nodeName: a, "+c.spec, "containerStatuses: [{name: app, "+c.status+"}]"))); got != c.want {
			t.Errorf("%s: %s, not %s", name, got, c.want)
		}
	}
}

func TestFailedPods(t *testing.T) {
	for status, want := range map[string]string{
		"phase: Failed, reason: OutOfcpu":                                    "Unschedulable",
		"phase: Failed, reason: New, message: 'Pod was rejected: something'": "Unschedulable",
		"phase: Failed, reason: Evicted":                                     "Config",
		"phase: Failed, reason: Terminated":                                  "none",
		"phase: Running":                                                     "none",
	} {
		ended, _ := obstacle.OfEnded(podOf(t, "", status))
		if got := gist(ended.Dismissal); got != want {
			t.Errorf("%s: %s, not %s", status, got, want)
		}
	}
}

func TestEvents(t *testing.T) {
	for _, c := range []struct{ kind, reason, message, controller, want string }{
		{"Pod", "FailedMount", `for volume "v" : [configmap "a" not found, secret "b" not found]`, "", "Config shop/configmap/a"},
		{"Pod", "FailedMount", "something new", "", "Config local passing"},
		{"Pod", "FailedAttachVolume", `Multi-Attach error for volume "pv" Volume is already used by pod(s) web-a`, "", "Config passing"},
		{"Pod", "FailedCreatePodSandBox", "failed to setup network for sandbox", "", "passing"},
		{"Pod", "FailedToRetrieveImagePullSecret", "Unable to retrieve some image pull secrets (a, b); attempting", "", "Config shop/secret/a local"},
		{"Pod", "Evicted", "The node was low on resource: memory.", "kubelet", "Config"},
		{"Pod", "Evicted", "", "suture.dev/suture", "none"},
		{"Pod", "Unhealthy", `Readiness probe failed: secret "a" not found`, "", "none"},
		{"Pod", "FailedPostStartHook", "", "", "none"},
		{"StatefulSet", "FailedCreate", "create Claim data-db-0 for Pod db-0 in StatefulSet db failed error: no", "", "none"},
		{"Job", "FailedCreate", "", "", "none"},
	} {
		var o *model.Obstacle
		switch news := obstacle.OfEvent(&corev1.Event{
			ObjectMeta: metav1.ObjectMeta{Namespace: "shop"}, InvolvedObject: corev1.ObjectReference{Kind: c.kind, Namespace: "shop", Name: "db-0"},
			Type: corev1.EventTypeWarning, Reason: c.reason, Message: c.message, ReportingController: c.controller,
		}).(type) {
		case topology.WarningSeen:
			o = &news.Obstacle
		case topology.PodEnded:
			o = news.Dismissal
		}
		if got := gist(o); got != c.want {
			t.Errorf("%s: %s: %q, not %q", c.reason, c.message, got, c.want)
		}
	}
}
