package chart

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func render(t *testing.T, file string, settings ...string) (string, error) {
	t.Helper()
	name := filepath.Join(t.TempDir(), "values.yaml")
	must(0, os.WriteFile(name, []byte(file), 0o600))
	values, err := Values{}.With([]string{name}, settings)
	if err != nil {
		return "", err
	}
	return must(Load("1.2.3")).Manifests(values)
}

func TestValuesAsPeopleSaveThemGiveTheSameManifests(t *testing.T) {
	const clean = "replicas: 5\nnamespaces: [shop]\n"
	want := must(render(t, clean))
	if !strings.Contains(want, "replicas: 5") || !strings.Contains(want, "--namespaces=shop") || !strings.Contains(want, "/suture:1.2.3") {
		t.Fatal("the values or the version were passed over")
	}
	for name, file := range map[string]string{
		"CRLF":      strings.ReplaceAll(clean, "\n", "\r\n"),
		"BOM":       "\ufeff" + clean,
		"UTF-16":    must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, "\n", "\r\n"))),
		"documents": "---\n# ours\n---\nreplicas: 5 # five\n---\nnamespaces:\n- shop\n---\n",
		"JSON":      `{"replicas": 5, "namespaces": ["shop"]}`,
	} {
		if got, err := render(t, file); got != want {
			t.Errorf("%s gives other manifests, and %v", name, err)
		}
	}
}

func TestAMistypedValueIsRefusedByName(t *testing.T) {
	for file, want := range map[string]string{
		"replicaCount: 3":                                          "replicaCount",
		"replicas: 2":                                              "/replicas",
		"replicas: three":                                          "/replicas",
		"namespaces: shop":                                         "/namespaces",
		"namespaces: [Shop]":                                       "/namespaces/0",
		"namespaces: ['a,b']":                                      "/namespaces/0",
		"webhooks: {enable: false}":                                "enable",
		"webhooks: {enabled: 'false'}":                             "/webhooks/enabled",
		"image: {tag: 1.10}":                                       "/image/tag",
		"image: {repository: 'a.test/suture:1'}":                   "/image/repository",
		"resources: {limits: {memory: 1GB}}":                       "/resources/limits/memory",
		"resources: {limit: {memory: 1Gi}}":                        "limit",
		"env: [{name: A, value: 1}]":                               "/env/0/value",
		"alerts: {token: s3cret}":                                  "token",
		"alerts: {tlsSecret: a}":                                   "needs alerts.tokenSecret",
		"rbac: null":                                               "rbac",
		"webhooks: {enabled: }":                                    "enabled",
		"networkPolicy: {metricsFrom: [{pod: 1}]}":                 "pod",
		"networkPolicy: {metricsFrom: [{podSelector: {app: a}}]}":  "'app'",
		"volumes: [{name: a, secrets: {secretName: a}}]":           "secrets",
		"volumes: [{name: a, secret: {name: a}}]":                  "secretName",
		"volumeMounts: [{name: a, mountPath: /a, readonly: true}]": "readonly",
		"env: [{name: A, valueFrom: {secretRef: {}}}]":             "secretRef",
		"tolerations: [{operator: exists}]":                        "/tolerations/0/operator",
		"affinity: {nodeAffinity: {required: {}}}":                 "'required'",
		"replicas: 3\nnamespaces: [shop,":                          "line 2",
		"# " + strings.Repeat("x", maxValues):                      "limit of 1 MiB",
	} {
		if _, err := render(t, file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gives %v, which does not say %q", file, err, want)
		}
	}
}

func TestASettingReplacesAListAndNullTakesADefaultAway(t *testing.T) {
	text := must(render(t, "namespaces: [a, b]", "namespaces={c}", "resources.limits=null", "podLabels=null", "nodeSelector=null"))
	if !strings.Contains(text, "--namespaces=c\n") || strings.Contains(text, "1Gi") {
		t.Error("the settings were not laid over the file")
	}
}

func TestTheReceiverIsThereOnlyWithAToken(t *testing.T) {
	const guarded = "networkPolicy: {enabled: true, alertsFrom: [{podSelector: {matchLabels: {app: alertmanager}}}]}"
	for _, settings := range [][]string{nil, {"alerts=null"}} {
		if text := must(render(t, guarded, settings...)); strings.Contains(text, "8090") || strings.Contains(text, "/alerts/") {
			t.Errorf("with %v, there is a receiver", settings)
		}
	}
	text := must(render(t, guarded, "alerts.tokenSecret=ours", "alerts.tlsSecret=ours-tls"))
	for _, want := range []string{
		"--alerts-address=:8090", "containerPort: 8090", "port: 8090, targetPort: alerts", "[{port: 8090}]", `"app":"alertmanager"`,
		"--alerts-token-file=/alerts/token/token", "mountPath: /alerts/token", `secretName: "ours"`,
		"--alerts-key-file=/alerts/tls/tls.key", "mountPath: /alerts/tls", `secretName: "ours-tls"`,
	} {
		if !strings.Contains(text, want) {
			t.Errorf("the manifests lack %s", want)
		}
	}
}

func TestTheSchemaAndTheManualHaveEveryValue(t *testing.T) {
	c, page := must(Load("dev")), string(must(os.ReadFile("../../../docs/install.md")))
	for _, name := range slices.Sorted(maps.Keys(c.Values)) {
		if !strings.Contains(string(c.Schema), `"`+name+`": {`) || !strings.Contains(page, "`"+name) {
			t.Errorf("the schema or docs/install.md lacks %s", name)
		}
	}
}
