package cases_test

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/test/story"
)

// reserve holds Deployments for the stories that run one at a time. They are launched together, so that
// their pods turn steady in one wait, and not in one for each story.
var reserve struct {
	webs     []story.App
	launched int
	steadyAt time.Time
}

const reserveSize, reserveReplicas = 6, 3

// alone starts a story that disturbs the shared replica, the policy or the whole cluster.
func alone(t *testing.T) *story.Story {
	t.Helper()
	s := suite.Begin(t)
	clusterPolicy(s, v1alpha1.Enforce)
	if len(reserve.webs) == 0 {
		fillReserve(t)
	}
	return s
}

// aloneWithWeb starts one in a namespace that is in Enforce, and has the steady Deployment web.
func aloneWithWeb(t *testing.T) (*story.Story, story.App, []*corev1.Pod) {
	t.Helper()
	s := alone(t)
	web := reserve.webs[0]
	reserve.webs, s.Namespace = reserve.webs[1:], web.Namespace
	return s, web, s.Ready(web, reserveReplicas, time.Until(reserve.steadyAt))
}

func fillReserve(t *testing.T) {
	t.Helper()
	s := &story.Story{Suite: suite, T: t}
	for range reserveSize {
		reserve.launched++
		s.Namespace = fmt.Sprintf("alone-%02d", reserve.launched)
		web := s.Deployment("web", reserveReplicas)
		s.Must(web.Create(s.Context()))
		s.Policy(enforce)
		reserve.webs = append(reserve.webs, web)
	}
	for _, web := range reserve.webs {
		s.Ready(web, reserveReplicas, 0)
	}
	reserve.steadyAt = time.Now().Add(steady)
}
