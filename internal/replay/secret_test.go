package replay

import (
	"os"
	"slices"
	"strings"
	"testing"
)

const secret = "hunter2"

func TestNoSecretReachesTheFileOrTheReport(t *testing.T) {
	t.Parallel()
	const url = "postgres://app:" + secret + "@db:5432/orders?password=" + secret
	container := `[{name: app, image: app, args: ["--token=` + secret + `", "` + url + `"], env: [{name: KEY, value: ` + secret + `}, {name: DB_URL, value: "` + url + `"}],
		envFrom: [{configMapRef: {name: settings}}], readinessProbe: {httpGet: {port: 8080, httpHeaders: [{name: Authorization, value: ` + secret + `}]}}}]`
	all := shop().
		set("Pod", container, "spec", "containers").set("Deployment", container, "spec", "template", "spec", "containers").
		set("Pod", secret, "metadata", "labels", "token").set("Node", secret, "metadata", "labels", "token").
		set("Pod", "{token: "+secret+"}", "spec", "nodeSelector").set("Node", "[{key: a, value: "+secret+", effect: NoSchedule}]", "spec", "taints").
		set("ConfigMap/settings", `{DB_URL: "`+url+`", KEY: `+secret+`}`, "data").
		set("Deployment/cart", `"`+url+`, tcp://u:`+secret+`@"`, "metadata", "annotations", "suture.dev/depends-on").
		set("HealingPolicy", `["`+url+`", "amqp://u:`+secret+`@mq.example.test"]`, "spec", "dependsOn").
		set("Pod/cart", `[{name: app, restartCount: 2, state: {waiting: {reason: CrashLoopBackOff, message: "back-off 10s `+secret+`"}},
			lastState: {terminated: {exitCode: 1, reason: Error, message: `+secret+`}}}]`, "status", "containerStatuses").
		set("Pod/db", `[{name: app, state: {waiting: {reason: ErrImagePull, message: "GET https://u:`+secret+`@registry.test/v2"}}}]`, "status", "containerStatuses")
	const applied = `uid: a, creationTimestamp: "2026-12-26T16:29:00Z"`
	pod := all.only("Pod/db")[0]
	event := func(reason, message string) string {
		return `{apiVersion: v1, kind: Event, type: Warning, metadata: {name: ` + strings.ToLower(reason) + `, namespace: shop, ` + applied + `}, reason: ` + reason +
			`, message: "` + message + `", involvedObject: {kind: Pod, namespace: shop, name: ` + pod.GetName() + `, uid: ` + string(pod.GetUID()) + `}}`
	}
	all = append(all,
		object(`{apiVersion: v1, kind: Secret, metadata: {name: keys, namespace: shop}, stringData: {key: `+secret+`}}`),
		object(event("Unhealthy", "Readiness probe failed: "+secret)), object(event("FailedToRetrieveImagePullSecret", "cannot reach "+url)),
		object(`{apiVersion: suture.dev/v1alpha1, kind: ClusterHealingPolicy, metadata: {name: cluster, `+applied+`},
			spec: {escalation: {allowedHosts: ["`+url+`"]}, probes: {allowedHosts: ["`+url+`"]}, workloads: {namespaceSelector: {}, dependsOn: ["`+url+`"]}}}`))
	for _, o := range all {
		objects{o}.set(o.GetKind(), secret, "metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration")
	}

	source := opened(t, Files{}, all.String())
	live, file := whole(must(source.Diagnose())), saved(t, source.Case)
	says(t, file, "registry.test", "cannot reach postgres://***", "mq.example.test") // the secrets were within reach
	if i := strings.Index(file+live, secret); i >= 0 {
		t.Errorf("the secret shows after: %s", (file + live)[max(0, i-200):i])
	}
	if replayed := whole(diagnosed(t, Files{}, file)); replayed != live {
		t.Errorf("what was left out has changed\n%s\ninto\n%s", live, replayed)
	}
}

func TestNoErrorRepeatsAValue(t *testing.T) {
	t.Parallel()
	text := string(must(os.ReadFile(shopFile)))
	for _, bad := range []string{
		secret, "key: *" + secret, "key: !!int " + secret, "key: [" + secret, "--- " + secret + ": [", secret + ": 1\n" + secret + ": 2",
		"? [" + secret + "]\n: " + secret, `{"key": ` + secret + "}", `{"key": "` + secret, "kind: [" + secret + "]",
		"73737373: 1\n73737373: 2", "? [73737373]\n: 1", "~: 73737373", "a: 1\n--- " + secret, "a: &" + secret + " [*" + secret + "]",
		strings.Replace(text, `"2026-12-26T16:29:00Z"`, secret, 1), strings.Replace(text, "restartCount: 2", "restartCount: "+secret, 1),
		strings.Replace(text, "unreadyFor: 3s", "unreadyFor: "+secret, 1), strings.Replace(text, "name: app\n", "name: 73737373\n", 1),
	} {
		said := refusal(Files{}, bad)
		if !strings.HasPrefix(said, "standard input") || slices.ContainsFunc([]string{secret, "73737373"}, func(s string) bool { return strings.Contains(said, s) }) {
			t.Errorf("for %.60q, the error is: %s", bad, said)
		}
	}
}
