package notify

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/tell/notify/notifytest"
)

// moment is time enough for whatever is due.
const moment = 5 * time.Second

func TestADestinationThatIsDownCostsNoWriteAndDelaysNoOther(t *testing.T) {
	inWorld(t, func(w *world) {
		up, down, hung := w.hook("up"), w.hook("down"), w.hook("hung")
		down.Fail(notifytest.Answer(http.StatusBadGateway))
		hung.Fail(notifytest.Hang)
		w.latch("web")
		w.pass(moment)
		w.saw(up, 1, 0)
		w.pass(callTimeout)
		w.is("down", model.ReasonUndelivered, "the host in secret/keys answered 502")
		w.is("hung", model.ReasonUndelivered, "did not answer in 10s")

		writes := w.writes
		w.pass(30 * time.Minute)
		w.saw(down, 0, 21) // seven in the first 126 s, and then one in two minutes
		w.depose()
		w.lead()
		w.pass(time.Minute)
		if w.writes != writes {
			w.t.Errorf("it wrote %d times more", w.writes-writes)
		}

		down.Fail(nil)
		w.pass(lastRetry)
		w.is("down", model.ReasonActive, "")
		if len(down.Taken()) != 1 || len(up.Taken()) != 1 || w.counts[model.Delivered] != 2 {
			w.t.Errorf("they took %v and %v, and the counts are %v", down.Taken(), up.Taken(), w.counts)
		}
	})
}

func TestAFailedWriteRepeatsNothingAndSendsNothingUnrecorded(t *testing.T) {
	inWorld(t, func(w *world) {
		hook := w.hook("hook")
		hook.Fail(notifytest.Answer(http.StatusServiceUnavailable, "Retry-After", "60"))
		w.latch("api", "web")
		w.pass(moment)
		hook.Fail(nil)
		w.change(func() { w.writesFail = true })
		w.pass(10 * time.Minute)
		w.saw(hook, 1, 1)
		w.change(func() { w.writesFail = false })
		w.pass(errorRest + moment)
		w.saw(hook, 2, 1)
	})
}

func TestSlackGetsAPostASecondAndItsRetryAfterIsKept(t *testing.T) {
	inWorld(t, func(w *world) {
		slack := notifytest.Slack(slackPath)
		slack.Fail(notifytest.Answer(http.StatusTooManyRequests, "Retry-After", "30"))
		w.add("slack", v1alpha1.DestinationSpec{Slack: &v1alpha1.Slack{URLFrom: w.secret("url", w.serve(slack)+slackPath)}})
		w.latch("a", "b", "c")
		w.pass(moment)
		slack.Fail(nil)
		w.pass(24 * time.Second)
		w.saw(slack, 0, 1)
		w.pass(moment)
		w.saw(slack, 3, 1)
		if calls := slack.Taken(); calls[2].At.Sub(calls[0].At) < 2*time.Second {
			w.t.Errorf("the calls were %v", calls)
		}
	})
}

func TestPagerDutysRefusalStandsUntilTheSecretChanges(t *testing.T) {
	inWorld(t, func(w *world) {
		pager := notifytest.PagerDuty(routingKey)
		w.add("pager", v1alpha1.DestinationSpec{PagerDuty: &v1alpha1.PagerDuty{
			URL: v1alpha1.URL(w.serve(pager) + "/v2/enqueue"), RoutingKeyFrom: w.secret("key", hush),
		}})
		w.latch("web")
		w.pass(moment)
		w.is("pager", model.ReasonInvalidDestination, "32 characters")
		w.secret("key", strings.ToUpper(routingKey))
		w.pass(time.Minute)
		w.depose()
		w.lead()
		w.pass(10 * time.Minute)
		w.saw(pager, 0, 1)
		w.is("pager", model.ReasonRefused, "routing key")

		pager.Fail(notifytest.Answer(http.StatusTooManyRequests))
		w.secret("key", "\ufeff"+routingKey+"\r\n")
		w.pass(rereadUnwellAfter + moment)
		pager.Fail(nil)
		w.heal()
		w.pass(40 * time.Second)
		w.saw(pager, 0, 2)
		w.pass(20 * time.Second)
		w.saw(pager, 2, 2)
		trigger, resolve := decoded[notifytest.Event](w.t, pager.Taken()[0]), decoded[notifytest.Event](w.t, pager.Taken()[1])
		if trigger.Payload.Severity != "info" || resolve.Action != "resolve" || resolve.DedupKey != trigger.DedupKey {
			w.t.Errorf("it was told late of %+v and %+v", trigger, resolve)
		}
	})
}

func TestEveryAlertmanagerIsRemindedUntilAfterTheEnd(t *testing.T) {
	inWorld(t, func(w *world) {
		one, other := notifytest.Plain(), notifytest.Plain()
		other.Fail(notifytest.Answer(http.StatusInternalServerError))
		w.add("am", v1alpha1.DestinationSpec{Alertmanager: &v1alpha1.Alertmanager{URLs: []v1alpha1.URL{v1alpha1.URL(w.serve(one)), v1alpha1.URL(w.serve(other))}}})
		w.latch("api", "web")
		w.pass(moment)
		w.is("am", model.ReasonUndelivered, "127.0.0.1:2 answered 500")
		other.Fail(nil)
		w.pass(time.Minute)
		w.is("am", model.ReasonActive, "")

		writes, calls := w.writes, len(other.Taken())
		w.change(func() { w.troubles.ControlPlane.Sick = "etcd is slow" })
		w.latch("new")
		w.pass(10 * time.Minute)
		w.saw(other, calls+10, other.TurnedAway())
		last := other.Taken()[calls+9]
		if batch := decoded[[]alert](w.t, last); w.writes != writes || len(batch) != 2 || !batch[0].EndsAt.After(time.Now()) || !strings.Contains(last.Body, "Mend it.") {
			w.t.Errorf("after %d writes, it was reminded of %+v", w.writes-writes, batch)
		}

		w.heal()
		w.change(func() { w.troubles.ControlPlane.Sick = "" })
		w.pass(20 * time.Minute)
		w.saw(other, calls+16, other.TurnedAway())
		if batch := decoded[[]alert](w.t, other.Taken()[calls+15]); time.Since(batch[0].EndsAt) < 19*time.Minute {
			w.t.Errorf("the last reminder was %+v", batch)
		}
	})
}

func TestAHostThatIsTakenOffTheListGetsNoMore(t *testing.T) {
	inWorld(t, func(w *world) {
		hook := w.hook("hook")
		w.latch("web")
		w.pass(moment)
		w.change(func() { w.troubles.AllowedHosts = []string{"127.0.0.1:2", "not a host"} })
		w.heal()
		w.pass(time.Minute)
		w.saw(hook, 1, 0)
		w.is("hook", model.ReasonHostNotAllowed, "the host in secret/keys")
	})
}

func TestASecretIsJudgedAsItIsAtTheCall(t *testing.T) {
	for value, want := range map[string]model.Reason{
		"http://127.0.0.2:1/" + hush:             model.ReasonHostNotAllowed,
		"http://127.0.0.1@localhost:1/" + hush:   model.ReasonHostNotAllowed,
		"":                                       model.ReasonInvalidDestination,
		hush:                                     model.ReasonInvalidDestination,
		"ftp://127.0.0.1:1/" + hush:              model.ReasonInvalidDestination,
		"http://127.0.0.1:99999/" + hush:         model.ReasonInvalidDestination,
		"http://127.0.0.1:1/%zz" + hush:          model.ReasonInvalidDestination,
		"http://%C4%B0.localhost/" + hush:        model.ReasonInvalidDestination,
		"http://127.0.0.1:1/\n" + hush:           model.ReasonInvalidDestination,
		"http://" + strings.Repeat(hush, 10_000): model.ReasonInvalidDestination,
	} {
		inWorld(t, func(w *world) {
			hook := w.hook("hook")
			w.pass(moment)
			w.secret("hook", value)
			w.latch("web")
			w.pass(moment)
			w.is("hook", want, "secret/keys")
			w.saw(hook, 0, 0)
		})
	}
}

func TestALaterReleasesStatusIsLeftAlone(t *testing.T) {
	inWorld(t, func(w *world) {
		w.depose()
		hook := w.hook("hook")
		w.Destinations()[0].Status.Version = 2
		w.latch("web")
		w.lead()
		w.pass(time.Minute)
		if w.saw(hook, 0, 0); w.writes > 0 {
			w.t.Error("it was written to")
		}
	})
}
