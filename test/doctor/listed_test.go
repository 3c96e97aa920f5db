//go:build e2e

package doctor_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/report"
	"suture.dev/suture/internal/lab/stage"
	"suture.dev/suture/test/story"
)

// The roles are the chart's. The replicas run beside the cluster, as its account.
func TestAConfinedReplicaGoesOnWithoutANamespaceAndTakesItBack(t *testing.T) {
	v := begin(t)
	v.Must(v.Replica.Terminate(v.Context()))
	other := v.In(suite.Revoked)
	listed := other.Namespace + "," + v.Namespace
	install := func() {
		v.Must(v.EnsureNamespace(v.Context(), other.Namespace))
		v.obey("suture install --set nodeSelector.pool=none,webhooks.enabled=false --set namespaces={" + listed + "}")
		v.finds("permissions", report.GradeOK)
	}
	heals := func(s *story.Story, name string) {
		s.Policy("mode: Enforce, thresholds: {unreadyFor: 3s, steadyAfter: 3s, retryAfter: 2s}")
		app := s.Deployment(name, 2)
		s.Must(app.Wedge(s.Launch(app, 2, 8*time.Second)[0]))
		s.Journal("deployment-"+name, 1, model.Healed)
	}
	follower := func() *stage.Replica {
		r, err := v.Start(v.Context(), "--namespaces", listed)
		v.Must(err)
		return r
	}
	const leftOut = "a listed namespace is left out until Suture may watch it"
	install()
	var err error
	v.OwnKubeconfig, err = v.ServiceAccountKubeconfig(v.Context(), "suture-system", "suture")
	v.Must(err)
	v.Must(v.StartLeader(v.Context(), "--namespaces", listed))
	successor := follower()

	v.Kubectl("delete", "namespace", other.Namespace)
	v.finds("namespaces", report.GradeWarning, "have been deleted", other.Namespace)
	v.Must(v.Replica.Terminate(v.Context()))
	v.Replica = successor
	heals(v.Story, "first")
	v.Says(successor.Log(), leftOut)

	v.Must(successor.Terminate(v.Context()))
	v.Must(v.StartLeader(v.Context(), "--namespaces", listed))
	heals(v.Story, "second")
	v.Says(v.Replica.Log(), leftOut)

	install()
	v.Until("the namespace to be taken back", func() bool { return len(v.Replica.Logged("a listed namespace is watched again")) > 0 })
	heals(other, "third")
}

// Each namespace takes dozens of paced calls as a replica starts.
func TestAReplicaStartsWithAHundredListedNamespaces(t *testing.T) {
	v := begin(t)
	args := []string{"--kubeconfig", v.Kubeconfig()}
	for i := range 100 {
		args = append(args, fmt.Sprint("--namespaces=team-", i))
	}
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	began := time.Now()
	replica, err := v.Start(ctx, args...)
	v.Must(err)
	t.Logf("measured: it was watching after %s", model.Span(time.Since(began)))
	v.Must(replica.Terminate(ctx))
}
