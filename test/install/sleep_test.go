//go:build e2e

package install_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/test/story"
)

const (
	sleepInfos = "crd/sleepinfos.kube-green.com"
	// patchRole lets the namespace's account put its ConfigMaps to sleep.
	patchRole = `
{apiVersion: v1, kind: ServiceAccount, metadata: {name: suture-runbook, namespace: NAMESPACE}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: nights, namespace: NAMESPACE},
  rules: [{apiGroups: [""], resources: [configmaps], verbs: [get, list, patch]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: nights, namespace: NAMESPACE},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: nights}, subjects: [{kind: ServiceAccount, namespace: NAMESPACE, name: suture-runbook}]}`
)

// sleepers gives all that sleep could change of the story's objects.
func (v visit) sleepers() string {
	v.T.Helper()
	return v.Kubectl("get", "deployment/web", "cronjob/report", "configmap/mode", "-o",
		`jsonpath={range .items[*]}{.kind} {.spec.replicas}{.spec.suspend}{.data} {.metadata.annotations.suture\.dev/asleep}{"\n"}{end}`)
}

// sleeps has Suture put a Deployment, a CronJob and a patched kind to sleep. What it gives checks that they are as they were.
func (v visit) sleeps() (wantAwake func()) {
	v.T.Helper()
	web := v.Deployment("web", 2)
	v.Launch(web, 2, 0)
	v.Kubectl("create", "cronjob", "report", "--image=none", "--schedule=0 0 31 2 *")
	v.Kubectl("create", "configmap", "mode", "--from-literal=mode=day")
	before := v.sleepers()
	sleepAt, wakeUpAt := story.TimesFor(kubegreen.Asleep)
	v.Given(patchRole + fmt.Sprintf(`
---
{apiVersion: kube-green.com/v1alpha1, kind: SleepInfo, metadata: {name: nights, namespace: NAMESPACE}, spec: {
  weekdays: "*", sleepAt: %q, wakeUpAt: %q, suspendCronJobs: true,
  patches: [{target: {kind: ConfigMap}, patch: "[{op: test, path: /data/mode, value: day}, {op: replace, path: /data/mode, value: night}]"}]}}`, sleepAt, wakeUpAt))
	v.Until("the namespace to sleep", func() bool {
		return strings.Count(v.sleepers(), `"sleepInfo":"nights"`) == 3 && v.Kubectl("get", "pods", "-o", "name") == ""
	})
	v.Says(v.sleepers(), "Deployment 0 ", "CronJob true ", `"night"`)
	return func() {
		v.T.Helper()
		v.Ready(web, 2, 0)
		if after := v.sleepers(); after != before {
			v.T.Errorf("they were\n%s\nand are\n%s", before, after)
		}
		if records := v.Kubectl("get", "sleeprecords", "-A", "-o", "name"); records != "" {
			v.T.Errorf("%s is left", records)
		}
	}
}

func (v visit) has(object string) bool {
	v.T.Helper()
	return v.Kubectl("get", object, "--ignore-not-found", "-o", "name") != ""
}

// purges ends a story of sleep, whose namespace has an account with Suture's name.
func (v visit) purges() {
	v.T.Helper()
	v.Kubectl("delete", "serviceaccount", v1alpha1.RunbookAccount)
	v.Kubectl("delete", "deployments", "--all")
	v.ok(v.suture("uninstall", "--purge"))
	v.Until("every trace to go", func() bool { return len(v.traces()) == 0 })
}

func TestHelmPutsANamespaceToSleepAndItsUninstallWakesIt(t *testing.T) {
	v := begin(t)
	v.Says(v.ok(v.helm("install", "suture", v.chart(first), "--create-namespace", "--wait", "--set", "replicas=1,sleep.enabled=true")), "sleep is on")
	wantAwake := v.sleeps()
	v.neverForbidden()
	upgrade := func(setting string) (string, error) {
		return v.helm("upgrade", "suture", v.chart(first), "--reuse-values", "--set", setting)
	}
	for _, setting := range []string{"sleep.enabled=false", "namespaces={default}", "rbac.runbooks=false"} {
		v.refused("suture sleep wake -n " + v.Namespace)(upgrade(setting))
	}
	v.Says(v.ok(upgrade("sleep.takeOver=true")), "every Secret")

	v.ok(v.helm("uninstall", "suture"))
	wantAwake()
	if !v.has("sleepinfo/nights") {
		t.Error("the SleepInfo has gone")
	}
	v.Kubectl("create", "deployment", "kube-green-controller-manager", "--image=none", "--replicas=0")
	if v.ok(v.suture("uninstall", "--purge")); !v.has(sleepInfos) {
		t.Error("the purge took the CRD from kube-green")
	}
	if v.purges(); v.has(sleepInfos) {
		t.Error("the purge left the CRD that the chart made")
	}
}

// installKubeGreensCRD has Helm install a CRD of that name, which it would not keep.
func (v visit) installKubeGreensCRD() {
	v.T.Helper()
	chart := v.T.TempDir()
	v.Must(os.Mkdir(filepath.Join(chart, "templates"), 0o700))
	v.Must(os.WriteFile(filepath.Join(chart, "Chart.yaml"), []byte("{apiVersion: v2, name: kube-green, version: 0.0.1}"), 0o600))
	v.Must(os.WriteFile(filepath.Join(chart, "templates", "crd.yaml"), []byte(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: sleepinfos.kube-green.com}
spec:
  group: kube-green.com
  scope: Namespaced
  names: {kind: SleepInfo, plural: sleepinfos}
  versions:
    - {name: v1alpha1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}`), 0o600))
	v.ok(v.Run(v.Context(), helmProgram, "", "install", "kube-green", chart, "--namespace", v.Namespace, "--wait"))
}

func TestTheCLISharesKubeGreensCRDAndItsUninstallLosesNoSavedValue(t *testing.T) {
	v := begin(t)
	v.installKubeGreensCRD()
	identity := func() string {
		return v.Kubectl("get", sleepInfos, "-o", "jsonpath={.metadata.uid} {.metadata.generation}")
	}
	uid, _, _ := strings.Cut(identity(), " ")
	v.ok(v.suture("install", "--crds-only"))
	v.ok(v.suture("install", "--timeout=0", "--set", "replicas=1,namespaces={"+v.Namespace+"}"))
	if rendered := v.ok(v.helm("template", v.chart(first), "--dry-run=server", "--take-ownership", "--set", "sleep.enabled=true")); strings.Contains(rendered, "kind: SleepInfo") {
		t.Error("the chart has the CRD, though another's is there")
	}
	v.Says(identity(), uid+" 1")
	v.Says(v.ok(v.suture("install", "--sleep")), "upgraded in place", "crds.keep")
	v.Says(identity(), uid+" 2")
	wantAwake := v.sleeps()
	v.refused("suture sleep wake -n " + v.Namespace)(v.suture("install", "--sleep=false"))
	_, _ = v.Run(v.Context(), helmProgram, "", "uninstall", "kube-green", "--namespace", v.Namespace) // whether it then fails is Helm's affair
	v.Says(identity(), uid)

	// With no replica to mend them: one saved value is wiped, one is torn, and one is out of the account's reach.
	v.Until("the spares", func() bool {
		return strings.Contains(v.Kubectl("get", "sleeprecord/sleep", "-o", "jsonpath={.spec.spares}"), ":2")
	})
	v.Kubectl("scale", "-n", home, "deployment/suture", "--replicas=0")
	v.Until("the replica to go", func() bool { return len(v.replicas()) == 0 })
	v.Kubectl("annotate", "deployment/web", v1alpha1.SavedAnnotation+"-")
	saved := v.Kubectl("get", "cronjob/report", "-o", `jsonpath={.metadata.annotations.suture\.dev/asleep}`)
	v.Kubectl("annotate", "--overwrite", "cronjob/report", v1alpha1.SavedAnnotation+"={torn")
	v.Kubectl("delete", "rolebinding/nights")
	v.refused("cronjob/report", "cannot be read", "ConfigMap", "cannot list", "run: suture uninstall")(v.suture("uninstall", "--purge"))
	v.Says(v.sleepers(), "Deployment 2 \n", "CronJob true {torn", `{"mode":"night"} {"v":1`)
	v.Kubectl("annotate", "--overwrite", "cronjob/report", v1alpha1.SavedAnnotation+"="+saved)
	v.Given(patchRole)
	v.Says(v.ok(v.suture("uninstall")), "Objects woken: 2.")
	wantAwake()

	if v.purges(); !v.has("sleepinfo/nights") {
		t.Error("the purge took kube-green's CRD")
	}
	v.Kubectl("delete", sleepInfos)
}
