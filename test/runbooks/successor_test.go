//go:build e2e

package runbooks_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/lab/stage"
	"suture.dev/suture/test/story"
)

// executioner kills the leader as it first tries each write of a run, and refuses that write. So one leader dies
// between any two: before a step is recorded, between an intent and its call, and between a call and its outcome.
type executioner struct {
	mu       sync.Mutex
	replicas []*stage.Replica
	// progress is the run's, as of the last write of its status that was let through.
	progress string
	tried    []string
	killed   chan int
}

func (e *executioner) judge(ctx context.Context, call *admissionv1.AdmissionRequest) *metav1.Status {
	e.mu.Lock()
	defer e.mu.Unlock()
	write := e.progress + ": the call"
	switch {
	case call.Resource.Resource == "runbookruns":
		write = progressOf(call)
	case *call.DryRun || call.UserInfo.Username == stage.User:
		return nil
	}
	leader := slices.IndexFunc(e.replicas, func(r *stage.Replica) bool { leads, _ := r.Leads(ctx); return leads })
	if leader < 0 || slices.Contains(e.tried, write) {
		if call.Resource.Resource == "runbookruns" {
			e.progress = write
		}
		return nil
	}
	e.tried = append(e.tried, write)
	e.replicas[leader].Kill()
	e.killed <- leader
	return &metav1.Status{Message: "the leader is dead"}
}

func progressOf(call *admissionv1.AdmissionRequest) string {
	var run v1alpha1.RunbookRun
	_ = json.Unmarshal(call.Object.Raw, &run) // the API server sent it
	steps := run.Status.Steps
	progress := fmt.Sprint(run.Status.Phase, " ", len(steps), " ", run.Status.Journalled)
	if n := len(steps); n > 0 && steps[n-1].Call != nil {
		progress += " " + string(steps[n-1].Call.Outcome)
		if steps[n-1].Eviction != nil {
			progress += " " + steps[n-1].Eviction.Leaving
		}
	}
	return progress
}

func TestWithTheLeaderKilledAtEveryStepARunEndsAsAnUndisturbedOneDoes(t *testing.T) {
	s := withWeb(t, 1)
	before := get(s, "deployment/web", ".spec")
	declare(s, everyKind("{until: 'false', timeout: 1s}"), "Active")

	e := &executioner{killed: make(chan int, 100), replicas: make([]*stage.Replica, 3)}
	var flags [][]string
	start := func(i int) {
		r, err := s.Start(s.Context(), flags[i]...)
		s.Must(err)
		e.mu.Lock()
		defer e.mu.Unlock()
		e.replicas[i] = r
	}
	for i := range e.replicas {
		flags = append(flags, []string{"--state-dir", t.TempDir(), "--ring-address", story.FreeAddress(t, s)})
		start(i)
		s.Must(e.replicas[i].AwaitReady(s.Context(), true))
	}
	s.Must(s.Replica.Terminate(s.Context()))
	t.Cleanup(func() {
		for _, r := range e.replicas {
			_ = r.Terminate(s.Context()) // it may be dead, if the story has failed
		}
		s.Kubectl("delete", "mutatingwebhookconfiguration", s.Namespace)
		s.Must(s.StartLeader(s.Context()))
	})
	s.Webhook(story.Anything, e.judge)

	began := time.Now()
	byHand(s, "run", approved)
	for journalled := false; !journalled; {
		s.Until("a leader to die, or the run to end", func() bool {
			journalled = allRuns(s)[0].Status.Journalled
			return journalled || len(e.killed) > 0
		})
		for len(e.killed) > 0 {
			start(<-e.killed)
		}
	}
	t.Logf("%d leaders were killed in %v", len(e.tried), time.Since(began).Round(time.Second))
	if calls, steps := 8, 11; len(e.tried) < 3*calls+steps {
		t.Errorf("leaders were killed only at %q", e.tried)
	}
	story.Same(s, "the steps", stepsOf(reaches(s, "run", model.ReasonTroubleRemains)), undoneSteps)
	story.Same(s, "the deeds", deeds(s), undoneDeeds)
	story.Same(s, "the Deployment", get(s, "deployment/web", ".spec"), before)
	story.Same(s, "the failures in the journal", len(s.Journal("runbook-fix", 1, model.Failed)), 1)
}
