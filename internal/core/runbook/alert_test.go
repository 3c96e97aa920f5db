package runbook

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

var alertEpoch = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

// listener is a Runbook for the alert Backlog, and the time.
type listener struct {
	model.Runbook
	now time.Time
}

func newListener() *listener {
	l := &listener{now: alertEpoch.Add(time.Minute)}
	l.Namespace = "shop"
	l.Spec = &v1alpha1.RunbookSpec{Trigger: &v1alpha1.Trigger{Alert: &v1alpha1.AlertTrigger{MatchLabels: map[string]string{"alertname": "Backlog"}}}}
	return l
}

func (l *listener) hear(after time.Duration, alerts ...Alert) Hearing {
	l.now = l.now.Add(after)
	h := Hear(&l.Runbook, alerts, l.now)
	l.Status.Firings = h.Firings
	return h
}

func (l *listener) fires(a Alert) bool {
	f := (&Hearing{Firings: l.Status.Firings}).find(a.ID)
	return f != nil && f.EndedAt.IsZero()
}

func backlogAlert(queue int) Alert {
	return NewAlert(map[string]string{"alertname": "Backlog", "queue": fmt.Sprint(queue)}, alertEpoch, time.Time{})
}

func backlogAlerts(from, to int) (alerts []Alert) {
	for i := from; i < to; i++ {
		alerts = append(alerts, backlogAlert(i))
	}
	return alerts
}

func resolveOf(a Alert) Alert { return NewAlert(a.Labels, a.Since, a.Since.Add(time.Minute)) }

func TestAnAlertsIDIsOfItsLabelsAndItsStart(t *testing.T) {
	a := backlogAlert(1)
	// printf '["suture/v1",1772366400000,{"alertname":"Backlog","queue":"1"}]' | sha256sum
	if a.ID != "ab4a659dd7" {
		t.Errorf("the ID is %s, so an upgrade would start a second run of each alert", a.ID)
	}
	if same := NewAlert(a.Labels, a.Since.In(time.FixedZone("", 3600)), alertEpoch); same.ID != a.ID {
		t.Error("its end or its time zone changes it")
	}
	if a.ID == backlogAlert(2).ID || a.ID == NewAlert(a.Labels, a.Since.Add(time.Millisecond), time.Time{}).ID {
		t.Error("another alert has it too")
	}
}

func TestAnAlertReachesTheRunbooksThatSelectIt(t *testing.T) {
	for want, cases := range map[bool][]map[string]string{
		true:  {{"alertname": "Backlog"}, {"alertname": "Backlog", "namespace": "shop", "pod": "a"}},
		false: {{"alertname": "backlog"}, {"namespace": "shop"}, {"alertname": "Backlog", "namespace": "bank"}},
	} {
		for _, labels := range cases {
			if newListener().hear(0, NewAlert(labels, alertEpoch, time.Time{})).Changed != want {
				t.Errorf("%v: recorded is not %t", labels, want)
			}
		}
	}
	for _, spec := range []*v1alpha1.RunbookSpec{nil, {}, {Trigger: &v1alpha1.Trigger{}}} {
		if backlogAlert(1).Reaches(&model.Runbook{Spec: spec}) {
			t.Errorf("it reaches %+v", spec)
		}
	}
}

func TestLabelsCountAsTheyAreStored(t *testing.T) {
	many := map[string]string{}
	for i := range MaxAlertLabels + 1 {
		many[fmt.Sprint(i)] = ""
	}
	for want, cases := range map[bool][]map[string]string{
		false: {{"a": strings.Repeat("x", v1alpha1.MaxLabelBytes-3), "b": "c"}},
		true:  {{"a": strings.Repeat("x", v1alpha1.MaxLabelBytes-2), "b": "c"}, {"a": strings.Repeat("\x01", 1000)}, many},
	} {
		for i, labels := range cases {
			if (Alert{Labels: labels}).Oversized() != want {
				t.Errorf("case %d: oversized is not %t", i, want)
			}
		}
	}
}

func TestARepeatCostsOneWriteAnHourAndKeepsTheRun(t *testing.T) {
	l, a := newListener(), backlogAlert(1)
	l.hear(0, a, a)
	l.Status.Firings[0].Run = "backlog-" + a.ID
	want := l.Status.Firings[0]
	if l.hear(time.Hour, a).Changed {
		t.Error("a repeat within the hour is written")
	}
	h := l.hear(time.Second, a)
	if want.HeardAt.Time = l.now; !h.Changed || !reflect.DeepEqual(h.Firings, []v1alpha1.Firing{want}) {
		t.Errorf("after the hour: %+v", h)
	}
}

func TestAResolvedAlertStaysEndedInWhateverOrderItIsTold(t *testing.T) {
	a := backlogAlert(1)
	for name, posts := range map[string][][]Alert{
		"in order": {{a}, {resolveOf(a)}}, "overtaken": {{resolveOf(a)}}, "together": {{a, resolveOf(a)}}, "together, overtaken": {{resolveOf(a), a}},
	} {
		l := newListener()
		for _, post := range posts {
			l.hear(time.Second, post...)
		}
		if h := l.hear(2*time.Hour, a); h.Changed || len(h.Firings) != 1 || l.fires(a) {
			t.Errorf("%s: %+v", name, h)
		}
	}
}

func TestAResolveEndsWhatBeganBeforeItAndNothingLater(t *testing.T) {
	l, a := newListener(), backlogAlert(1)
	twin := NewAlert(a.Labels, a.Since.Add(5*time.Second), time.Time{}) // as a second Prometheus dates it
	again := NewAlert(a.Labels, resolveOf(a).Until.Add(time.Millisecond), time.Time{})
	l.hear(0, a, twin, again, backlogAlert(2))
	if l.hear(time.Minute, resolveOf(a)); l.fires(a) || l.fires(twin) || !l.fires(again) || !l.fires(backlogAlert(2)) {
		t.Errorf("the firings are %+v", l.Status.Firings)
	}
}

func TestAFullRunbookDropsWhatEndedFirstAndNothingThatFires(t *testing.T) {
	l := newListener()
	if h := l.hear(0, backlogAlerts(0, 1000)...); len(h.Firings) != v1alpha1.MaxFirings || len(h.NoRoom) != 900 {
		t.Fatalf("%d are recorded, and %d are not", len(h.Firings), len(h.NoRoom))
	}
	if h := l.hear(time.Second, resolveOf(backlogAlert(500))); h.Changed || len(h.NoRoom) > 0 {
		t.Error("the resolve of what was never recorded takes room, or is refused")
	}
	l.hear(time.Second, resolveOf(backlogAlert(70)))
	l.hear(time.Second, resolveOf(backlogAlert(7)))
	h := l.hear(time.Second, backlogAlert(200))
	if h.find(backlogAlert(70).ID) != nil || h.find(backlogAlert(7).ID) == nil || !l.fires(backlogAlert(200)) || len(h.NoRoom) > 0 {
		t.Error("the first to end has not made way")
	}
	if h = l.hear(time.Second, backlogAlert(201), backlogAlert(7)); h.Changed {
		t.Error("a tombstone has made way while a late copy of its alert is still sent")
	}
	h = l.hear(time.Second, backlogAlert(201), backlogAlert(202), backlogAlert(203), resolveOf(backlogAlert(8)))
	if !reflect.DeepEqual(h.NoRoom, map[string]bool{backlogAlert(203).ID: true}) {
		t.Errorf("a resolve has made no room for its own post: %v", h.NoRoom)
	}
}

func TestARetryChangesNothing(t *testing.T) {
	random, known := rand.New(rand.NewPCG(1, 2)), backlogAlerts(0, 250)
	for range 100 {
		l := newListener()
		for range 4 {
			from, resolveEvery := random.IntN(200), 1<<random.IntN(7)
			var post []Alert
			for i, a := range known[from : from+random.IntN(len(known)-from)] {
				if i%resolveEvery == 0 {
					a = resolveOf(a)
				}
				post = append(post, a)
			}
			before := *l
			stored := before.Status.DeepCopy()
			h := l.hear(time.Second, post...)
			if !reflect.DeepEqual(&before.Status, stored) || h.Changed == reflect.DeepEqual(h.Firings, stored.Firings) || len(h.Firings) > v1alpha1.MaxFirings {
				t.Fatalf("it changed its input, misreports a change, or has %d firings", len(h.Firings))
			}
			for _, a := range post {
				if a.Resolved() && l.fires(a) || !a.Resolved() && before.fires(a) && !l.fires(a) {
					t.Fatalf("%v is not as it was told", a)
				}
			}
			if l.hear(time.Second, post...).Changed {
				t.Fatal("the retry is written")
			}
		}
	}
}
