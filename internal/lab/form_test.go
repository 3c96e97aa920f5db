//go:build e2e

package lab_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/tools/clientcmd"

	"suture.dev/suture/internal/lab/cluster"
	"suture.dev/suture/internal/lab/programs"
)

const scraperManifests = `
apiVersion: v1
kind: ServiceAccount
metadata: {name: scraper}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: scraper}
rules: [{apiGroups: [""], resources: [nodes/stats], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: scraper}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: scraper}
subjects: [{kind: ServiceAccount, name: scraper, namespace: default}]
`

// A simulated kubelet says less than a real one, but nothing in a form that a real one does not use.
func TestSimulatedKubeletsAnswerAsRealOnesDo(t *testing.T) {
	t.Setenv(programs.OriginVariable, "conda")
	forms := map[cluster.Kind]sets.Set[string]{}
	for _, kind := range []cluster.Kind{cluster.Simulated, cluster.Real} {
		t.Run(kind.String(), func(t *testing.T) {
			s := visit(t, start(t, kind), "node-1")
			throttle(s)
			forms[kind] = sets.New(slices.Concat(refusals(s), summaryForm(s), cadvisorForm(s))...)
		})
	}
	if invented := forms[cluster.Simulated].Difference(forms[cluster.Real]); len(invented) > 0 {
		t.Errorf("only the simulated kubelet gave:\n%s\nThe real one gave:\n%s",
			strings.Join(sets.List(invented), "\n"), strings.Join(sets.List(forms[cluster.Real]), "\n"))
	}
	t.Logf("compared %d forms", len(forms[cluster.Simulated]))
}

func throttle(s site) {
	hot := s.deployment("hot", 1)
	must(s.t, hot.Throttle(&hot.Object.Spec.Template.Spec))
	must(s.t, hot.Create(s.t.Context()))
	s.untilReady(hot.Workload, 1)
	const row = `periods_total\{container="app".*pod="hot-.*\}`
	s.until("heavy throttling", func() bool {
		throttled := s.figure(cadvisorPath, "cfs_throttled_"+row)
		return throttled > 50 && throttled > 0.7*s.figure(cadvisorPath, "cfs_"+row)
	})
	s.until("the pod's storage in the summary", func() bool { return s.figure(summaryPath, `(?s)"ephemeral-storage".*?"inodesUsed":`) > 0 })
	s.untilReady(hot.Workload, 1)
}

func refusals(s site) (answers []string) {
	must(s.t, s.cluster.Apply(s.t.Context(), []byte(scraperManifests)))
	kubeconfig, err := s.cluster.ServiceAccountKubeconfig(s.t.Context(), "default", "scraper")
	must(s.t, err)
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	must(s.t, err)
	s.certificates = nil
	for who, token := range map[string]string{"no one": "", "a stranger": "nonsense", "the scraper": config.BearerToken} {
		for _, path := range []string{"/healthz", summaryPath, cadvisorPath} {
			s.token = token
			code, body, err := s.get(path)
			must(s.t, err)
			word, _, _ := strings.Cut(strings.TrimSpace(body), " ")
			if allowed := who == "the scraper" && path == summaryPath; allowed != (code == 200) {
				s.t.Errorf("%s got %d for %s: %s", who, code, path, body)
			} else if !allowed {
				answers = append(answers, fmt.Sprint(who, " at ", path, ": ", code, " ", word))
			}
		}
	}
	return answers
}

// summaryForm gives the path and type of every value.
func summaryForm(s site) []string {
	_, body, err := s.get(summaryPath)
	must(s.t, err)
	var summary any
	must(s.t, json.Unmarshal([]byte(body), &summary))
	return leaves("", summary)
}

func leaves(path string, value any) (paths []string) {
	switch value := value.(type) {
	case map[string]any:
		for key := range maps.Keys(value) {
			paths = append(paths, leaves(path+"."+key, value[key])...)
		}
	case []any:
		for _, element := range value {
			paths = append(paths, leaves(path+"[]", element)...)
		}
	default:
		paths = []string{fmt.Sprintf("%s %T", path, value)}
	}
	return paths
}

// cadvisorForm gives each type and each row, with what varies masked.
func cadvisorForm(s site) (rows []string) {
	_, body, err := s.get(cadvisorPath)
	must(s.t, err)
	for _, mask := range [][2]string{
		{`(?m)^# HELP.*\n`, ""}, {`(?m)\} \S+ \d{13}$`, "} VALUE TIME"},
		{`[0-9a-f]{64}`, "ID"}, {`pod[0-9a-f-]{36}`, "podUID"}, {`pod="[^"]+"`, "pod=NAME"},
	} {
		body = regexp.MustCompile(mask[0]).ReplaceAllString(body, mask[1])
	}
	return strings.Split(body, "\n")
}
