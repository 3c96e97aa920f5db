package translate_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"suture.dev/suture/internal/kube/translate"
)

func pod(t *testing.T, text string) *corev1.Pod {
	t.Helper()
	p := &corev1.Pod{}
	if err := yaml.UnmarshalStrict([]byte(text), p); err != nil {
		t.Fatal(err)
	}
	return p
}

func TestMarksAsPeopleWriteThem(t *testing.T) {
	for marks, protected := range map[string]bool{
		`annotations: {suture.dev/exclude: "true"}`:                               true,
		`annotations: {suture.dev/exclude: ""}`:                                   true,
		`labels: {suture.dev/exclude: "yes"}`:                                     true,
		`annotations: {suture.dev/exclude: "False"}`:                              false,
		`annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: " False"}`: true,
		`annotations: {safe-to-evict: "false"}`:                                   true,
		`annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: "True"}`:   false,
		`annotations: {karpenter.sh/do-not-disrupt: 30m}`:                         true,
		`annotations: {example.test/exclude: "true"}`:                             false,
	} {
		if got := translate.Pod(pod(t, "metadata: {"+marks+"}")).OptOut; (got != "") != protected {
			t.Errorf("%s gives %q", marks, got)
		}
	}
}

func TestNoEnvValueOrTerminationMessageIsKept(t *testing.T) {
	kept, err := json.Marshal(translate.Pod(pod(t, `
metadata: {annotations: {last-applied: hunter2}}
spec: {containers: [{name: app, args: [hunter2], env: [{name: PASSWORD, value: hunter2}]}]}
status: {containerStatuses: [{name: app, state: {terminated: {exitCode: 1, reason: Error, message: "cannot log in with hunter2"}}}]}`)))
	if err != nil || strings.Contains(string(kept), "hunter2") || !strings.Contains(string(kept), `"code":1`) {
		t.Errorf("%v: %s", err, kept)
	}
}

func TestAnExitHasOneNumberThroughTheWholeLoop(t *testing.T) {
	const exit = "{terminated: {exitCode: 0, reason: Completed}}"
	for _, status := range []string{
		"restartCount: 3, state: " + exit,
		"restartCount: 3, state: {waiting: {reason: CrashLoopBackOff}}, lastState: " + exit,
		"restartCount: 4, state: {running: {}}, lastState: " + exit,
	} {
		c := translate.Pod(pod(t, "{spec: {restartPolicy: Always, containers: [{name: app}]}, status: {containerStatuses: [{name: app, "+status+"}]}}")).Containers[0]
		if c.LastExit == nil || c.LastExit.Run != 4 {
			t.Errorf("%s gives %+v", status, c.LastExit)
		}
	}
}

func TestAPodHasBeenReadyNoLongerThanItsContainersHaveRun(t *testing.T) {
	p := translate.Pod(pod(t, `
spec: {containers: [{name: app}]}
status:
  conditions: [{type: Ready, status: "True", lastTransitionTime: "2030-01-01T00:00:00Z"}]
  containerStatuses: [{name: app, ready: true, restartCount: 4, state: {running: {startedAt: "2030-01-01T00:02:20Z"}}}]`))
	if ready := p.ReadyFor(time.Date(2030, 1, 1, 0, 2, 30, 0, time.UTC)); ready != 10*time.Second {
		t.Errorf("it has been Ready for %v", ready)
	}
}

func TestAPodWhoseWorkHasEndedIsNotLive(t *testing.T) {
	for _, c := range []struct {
		restartPolicy, code string
		live                bool
	}{{"Never", "0", false}, {"Never", "1", false}, {"OnFailure", "0", false}, {"OnFailure", "1", true}, {"Always", "0", true}} {
		p := pod(t, "{spec: {restartPolicy: "+c.restartPolicy+"}, status: {phase: Running, containerStatuses: [{state: {terminated: {exitCode: "+c.code+"}}}]}}")
		if translate.Live(p) != c.live {
			t.Errorf("%+v", c)
		}
	}
}

func TestLocalMountsAndAllowances(t *testing.T) {
	p := translate.Pod(pod(t, `
spec:
  volumes: [{name: empty, emptyDir: {}}, {name: claim, persistentVolumeClaim: {claimName: c}}]
  initContainers: [{name: init, volumeMounts: [{name: empty, mountPath: /rendered}]}]
  containers:
    - name: app
      startupProbe: {initialDelaySeconds: 5, failureThreshold: 30, periodSeconds: 10}
      readinessProbe: {initialDelaySeconds: 20}
      volumeMounts: [{name: empty, mountPath: /config, readOnly: true}, {name: empty, mountPath: /data}, {name: claim, mountPath: /db}]`))
	if len(p.LocalMounts) != 1 || p.LocalMounts[0].Path != "/data" || p.Containers[1].Allowance != 325*time.Second {
		t.Errorf("the pod is %+v", p)
	}
}
