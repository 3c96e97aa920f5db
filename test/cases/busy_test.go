package cases_test

import (
	"context"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/lab/app"
	"suture.dev/suture/internal/lab/audit"
	"suture.dev/suture/internal/lab/stage"
	"suture.dev/suture/test/story"
)

// The stories here meet an API server that is slow, or that sheds load.

func TestAnEvictionToldToRetryNeverLandsAfterItsWindow(t *testing.T) {
	s := begin(t)
	s.Policy(enforce)
	web := s.Deployment("web", 2)
	pods := s.Launch(web, 2, steady)
	// A call that follows a refusal closely is let in, so a client that honoured Retry-After would land it and hear of no refusal.
	// A later one is refused again until the journal has the refusal, since a slow API server may lose the answer.
	var refusedAt atomic.Int64
	var journalled atomic.Bool
	s.Webhook(story.Evictions, func(context.Context, *admissionv1.AdmissionRequest) *metav1.Status {
		if journalled.Load() || time.Since(time.UnixMilli(refusedAt.Load())) < policy.WindowLength {
			return nil
		}
		refusedAt.Store(time.Now().UnixMilli())
		return &metav1.Status{Code: http.StatusTooManyRequests, Message: "not now", Details: &metav1.StatusDetails{RetryAfterSeconds: 1}}
	})

	s.Must(web.Wedge(pods[0]))

	s.Entry("deployment-web", model.Blocked, "the refusal", func(e model.Entry) bool {
		return e.Reason == model.ReasonThrottled && strings.Contains(e.Message, "not now")
	})
	journalled.Store(true)
	second := s.Journal("deployment-web", 1, model.Succeeded)[0]
	if eviction := s.Removed(1)[0]; eviction.Time.Before(second.Time) || eviction.Time.After(second.WindowEnd) {
		t.Errorf("the second window was from %v to %v, and Suture made %s", second.Time, second.WindowEnd, eviction)
	}
}

func TestAdmissionThatIsSlowerThanAWindowStopsNoHealing(t *testing.T) {
	s := begin(t)
	s.Policy(enforce)
	web := s.Deployment("web", 2)
	pods := s.Launch(web, 2, steady)
	s.Webhook(story.Rehearsals, func(context.Context, *admissionv1.AdmissionRequest) *metav1.Status {
		time.Sleep(policy.WindowLength + time.Second)
		return nil
	})

	s.Must(web.Wedge(pods[0]))

	attempt := s.Journal("deployment-web", 1, model.Succeeded)[0]
	if eviction := s.Removed(1)[0]; eviction.Time.After(attempt.WindowEnd) {
		t.Errorf("the window closed at %v, before %s", attempt.WindowEnd, eviction)
	}
}

func TestAnEventThatIsTurnedAwayIsSentAgain(t *testing.T) {
	s := begin(t)
	s.Policy(enforce)
	bare := app.Pod(s.Cluster, s.Namespace, "bare")
	pods := s.Launch(bare, 1, steady)
	answers := []*metav1.Status{{Code: http.StatusTooManyRequests}, {Code: http.StatusGatewayTimeout}, nil}
	var calls atomic.Int32
	s.Webhook(story.Events, func(context.Context, *admissionv1.AdmissionRequest) *metav1.Status {
		return answers[min(int(calls.Add(1)), len(answers))-1]
	})

	s.Must(bare.Wedge(pods[0]))

	s.Told(model.ReasonProtected)
	if int(calls.Load()) < len(answers) {
		t.Errorf("admission was asked only %d times", calls.Load())
	}
}

func TestARehearsalThatTimesOutIsNoRefusal(t *testing.T) {
	s := begin(t)
	s.Policy(enforce)
	web := s.Deployment("web", 2)
	pods := s.Launch(web, 2, steady)
	var timedOut atomic.Bool
	s.Webhook(story.Rehearsals, func(context.Context, *admissionv1.AdmissionRequest) *metav1.Status {
		if timedOut.Swap(true) {
			return nil
		}
		return &metav1.Status{Code: http.StatusGatewayTimeout}
	})

	s.Must(web.Wedge(pods[0]))

	s.Journal("deployment-web", 1, model.Succeeded)
	s.Journal("deployment-web", 1, model.NotDone)
	s.NeverEscalated()
	s.Removed(1)
}

func TestARepairListsNothingFromStorage(t *testing.T) {
	s := begin(t)
	s.Policy(enforce)
	web := s.Deployment("web", 2)
	pods := s.Launch(web, 2, steady)
	quota(s, "2")
	began := time.Now()

	s.Must(web.Wedge(pods[0]))

	s.Journal("deployment-web", 1, model.Succeeded)
	log, err := s.Audit()
	s.Must(err)
	for _, resource := range []string{"pauses", "resourcequotas"} {
		lists := log.Where(func(e audit.Entry) bool {
			return e.User == stage.User && e.Verb == "list" && e.Resource == resource && e.Time.After(began)
		})
		if dear := lists.Where(func(e audit.Entry) bool { return !e.Cached }); len(dear) > 0 || len(lists) == 0 {
			t.Errorf("of %d lists of %s, these were from storage:\n%s", len(lists), resource, dear)
		}
	}
}
