package telemetry

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	eventsv1 "k8s.io/api/events/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

// postbox passes on the Events that it is given.
type postbox struct {
	client.Writer
	events chan *eventsv1.Event
}

func (p postbox) Create(_ context.Context, o client.Object, _ ...client.CreateOption) error {
	p.events <- o.(*eventsv1.Event)
	return nil
}

func TestNewsOfSleepIsALineAndAnEventOfItsOwnGravity(t *testing.T) {
	var log bytes.Buffer
	box := postbox{events: make(chan *eventsv1.Event, 1)}
	teller := &Teller{Metrics: NewMetrics(), Log: slog.New(slog.NewTextHandler(&log, nil))}
	teller.Events = SendEvents(t.Context(), box, func() bool { return false }, teller.Log)
	defer teller.Events.Close(t.Context())
	nights := model.Ref{Subject: model.Subject{Kind: model.KindSleepInfo, Namespace: "staging", Name: "nights"}, APIVersion: "kube-green.com/v1alpha1", UID: "u"}
	for _, c := range []struct {
		news        model.SleepNews
		event, line string
	}{
		{model.SleepNews{Reason: model.ReasonAsleep, Message: "3 objects\nsleep."}, "Normal Asleep 3 objects sleep.", `level=INFO msg="3 objects sleep."`},
		{model.SleepNews{Reason: model.ReasonNameUnmatched, Message: "None.", Warning: true}, "Warning NameUnmatched None.", "level=WARN msg=None."},
	} {
		c.news.About = nights
		teller.Slept(c.news)
		e := <-box.events
		if got := fmt.Sprint(e.Type, " ", e.Reason, " ", e.Note); got != c.event || e.Action == "" || e.Namespace != "staging" {
			t.Errorf("the Event is %+v", e)
		}
		if on := e.Regarding; on.Kind != "SleepInfo" || on.APIVersion != nights.APIVersion || on.UID != "u" {
			t.Errorf("the Event is on %+v", on)
		}
		if !strings.Contains(log.String(), c.line+" kind=SleepInfo.kube-green.com namespace=staging name=nights reason="+string(c.news.Reason)) {
			t.Errorf("the log is:\n%s", &log)
		}
	}
	expectSeries(t, teller.Metrics, "sleep|defer|incidents|repairs")
}

func dormant(namespace string, replicas int64) model.SleepDecision {
	return model.SleepDecision{
		Dormitory: &model.Dormitory{Subject: model.DormitoryOf(namespace)},
		Saving:    model.Saving{Replicas: replicas, MilliCPU: 250 * replicas, MemoryBytes: 1000 * replicas},
	}
}

func TestSavingsAreCountedOnlyBetweenTwoEvaluationsOfOneTerm(t *testing.T) {
	m := NewMetrics()
	at := func(second int64, result model.Result, sleep ...model.SleepDecision) {
		m.Evaluated(model.Evaluation{Result: result, Began: time.Unix(second, 0), Plan: model.Plan{Sleep: sleep}})
	}
	none := func(when string) {
		t.Helper()
		if strings.Contains(served(t, m), "suture_sleep") {
			t.Errorf("there are series of sleep %s", when)
		}
	}
	m.lead(true)
	at(0, model.Decided)
	none("while it is off")
	at(100, model.Decided, dormant("a", 2), dormant("b", 1))
	at(110, model.Ungranted, dormant("a", 4), dormant("b", 1))
	at(115, model.Decided, dormant("a", 4), dormant("b", 1))
	at(118, model.Skipped)
	at(900, model.Decided, dormant("a", 4), dormant("b", 1))
	expectSeries(t, m, "sleep_saved_replica", `suture_sleep_saved_replica_seconds_total{namespace="a"} 40`, `suture_sleep_saved_replica_seconds_total{namespace="b"} 15`)
	at(901, model.Decided, dormant("a", 0))
	at(990, model.Decided, dormant("a", 4))
	expectSeries(t, m, "sleep", `suture_sleep_saved_cpu_core_seconds_total{namespace="a"} 11`,
		`suture_sleep_saved_memory_byte_seconds_total{namespace="a"} 44000`, `suture_sleep_saved_replica_seconds_total{namespace="a"} 44`)
	m.lead(false)
	none("on a follower")
	m.lead(true)
	at(2000, model.Decided, dormant("a", 4))
	at(2001, model.Decided, dormant("a", 4))
	expectSeries(t, m, "sleep_saved_replica", `suture_sleep_saved_replica_seconds_total{namespace="a"} 4`)
}

func TestEachSleeperIsCountedOnce(t *testing.T) {
	sleeper := func(name string, saved *model.Saved) *model.Sleeper {
		return &model.Sleeper{Ref: model.Ref{Subject: model.Subject{Name: name}}, Saved: saved}
	}
	d := dormant("a", 0)
	d.Overdue, d.Dormitory.Sleepers = 1, []*model.Sleeper{sleeper("web", &model.Saved{}), sleeper("awake", nil)}
	d.Dormitory.Answers = map[model.Topic]*model.Answer{model.TopicPatches: {Listings: map[kubegreen.Target]model.Listing{
		{}: {Sleepers: append(slices.Clone(d.Dormitory.Sleepers), sleeper("scaler", &model.Saved{}))},
	}}}
	d.Standings = []model.SleepStanding{{}, {Status: kubegreen.SleepInfoStatus{Conditions: []metav1.Condition{{Type: v1alpha1.ConditionStalled, Status: metav1.ConditionTrue}}}}}
	m := NewMetrics()
	m.Evaluated(model.Evaluation{Result: model.Decided, Plan: model.Plan{Sleep: []model.SleepDecision{d}}})
	expectSeries(t, m, "sleep", `suture_sleep_objects_asleep{namespace="a"} 2`, `suture_sleep_objects_overdue{namespace="a"} 1`, `suture_sleep_schedules_stalled{namespace="a"} 1`)
}
