//go:build e2e

package sleep_test

import (
	"fmt"
	"testing"

	"suture.dev/suture/api/kubegreen"
)

func TestAServerSideApplyConflictsWithSleepOnlyOverTheCount(t *testing.T) {
	s := begin(t)
	apply := func(replicas int, team string) error {
		manifest := fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, labels: {team: %s}},
  spec: {replicas: %d, selector: {matchLabels: {app: none}}, %s}}}}`, team, replicas, noPod)
		_, err := s.Run(s.Context(), s.Cluster.Kubectl(), "---\n"+manifest, "apply", "--server-side", "-n", s.Namespace, "-f", "-")
		return err
	}
	reach := func(replicas string) {
		s.Until("web to be at "+replicas, func() bool { return s.Kubectl("get", "deployment/web", "-o", "jsonpath={.spec.replicas}") == replicas })
	}
	const conflict = `1 conflict: conflict with "suture-sleep" using apps/v1: .spec.replicas`
	s.Must(apply(2, "a"))
	schedule(s, nights, kubegreen.Asleep, "")
	reach("0")
	wantAnswer(s, "while it is asleep", apply(2, "a"), conflict)
	turn(s, nights, kubegreen.Awake)
	reach("2")
	wantAnswer(s, "with another count", apply(3, "a"), conflict)
	wantAnswer(s, "with the same count", apply(2, "b"), "")
}
