package notify

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/tell/notify/notifytest"
)

func latched() letter {
	web := model.Subject{Kind: model.KindDeployment, Namespace: "shop", Name: "web"}.Stored()
	return write(&model.Destination{Spec: v1alpha1.DestinationSpec{Labels: map[string]v1alpha1.MessageLabel{"cluster": "eu-1"}}}, v1alpha1.Message{
		ID: "9f1c0e7a5b3d4c2e8a6f1b0d7c5e3a21", Subject: web, Reason: "Latched", StartedAt: metav1.Date(2030, 1, 31, 9, 0, 0, 0, time.UTC),
		Details: &v1alpha1.MessageDetails{
			Cause: v1alpha1.CauseUnknown, Culprit: web, Summary: "Its only replica fails.",
			Advice: "Suture has stopped trying, until there is a new revision or you run: suture override -n shop deployment/web",
			Tried:  []string{"2030-01-31T09:01:00Z RESTART_POD web-1: Failed. Its replacement crashed."},
		},
	}, nil)
}

func listen(t *testing.T, server *notifytest.Server) (url string) {
	listening := httptest.NewServer(server)
	t.Cleanup(listening.Close)
	return listening.URL
}

// postTo makes a real call.
func postTo(t *testing.T, to model.Service, url string, l letter) reply {
	t.Helper()
	e, fit := endpointAt(url)
	if !fit {
		t.Fatalf("%s is unfit", url)
	}
	r := services[to].post(t.Context(), NewTransport(), route{endpoints: []endpoint{e}, routingKey: routingKey}, []letter{l})
	if strings.Contains(r.words, hush) {
		t.Errorf("a secret is in %q", r.words)
	}
	return r
}

func TestAWebhookGetsTheJSONOfTheManual(t *testing.T) {
	page, err := os.ReadFile("../../../docs/escalation.md")
	if err != nil {
		t.Fatal(err)
	}
	var want any
	if err := json.Unmarshal(regexp.MustCompile("(?s)```json(.*?)```").FindSubmatch(page)[1], &want); err != nil {
		t.Fatal(err)
	}
	hook := notifytest.Plain()
	postTo(t, model.Webhook, strings.Replace(listen(t, hook), "//", "//me:"+hush+"@", 1), latched())
	call := hook.Taken()[0]
	if _, password, _ := (&http.Request{Header: call.Header}).BasicAuth(); password != hush || !reflect.DeepEqual(decoded[any](t, call), want) {
		t.Errorf("it got %+v", call)
	}
}

func TestPagerDutyTakesATriggerAndItsResolve(t *testing.T) {
	pager, l := notifytest.PagerDuty(routingKey), latched()
	url := listen(t, pager) + "/v2/enqueue"
	for _, c := range []struct {
		label            v1alpha1.MessageLabel
		state            state
		action, severity string
	}{{"critical", firing, "trigger", "critical"}, {"page", firing, "trigger", "error"}, {"page", resolved, "resolve", ""}} {
		l.State, l.Labels["severity"] = c.state, c.label
		if r := postTo(t, model.PagerDuty, url, l); r.delivery != model.Delivered {
			t.Fatalf("%+v: %+v", c, r)
		}
		calls := pager.Taken()
		if e := decoded[notifytest.Event](t, calls[len(calls)-1]); e.Action != c.action || e.Payload.Severity != c.severity || e.DedupKey != l.ID {
			t.Errorf("%+v: it got %+v", c, e)
		}
	}
}

func TestAPodsWordsStayTextInSlack(t *testing.T) {
	slack, l := notifytest.Slack(slackPath), latched()
	l.Summary = "<!channel> & <http://localhost|me>"
	postTo(t, model.Slack, listen(t, slack)+slackPath, l)
	const want = `shop/deployment/web needs a person: Latched
Cause: Unknown. &lt;!channel&gt; &amp; &lt;http://localhost|me&gt;
Tried: 2030-01-31T09:01:00Z RESTART_POD web-1: Failed. Its replacement crashed.
Next: Suture has stopped trying, until there is a new revision or you run: suture override -n shop deployment/web
More: suture explain -n shop deployment/web
cluster=eu-1`
	if got := decoded[map[string]any](t, slack.Taken()[0]); got["text"] != want || got["mrkdwn"] != false {
		t.Errorf("it got %v", got)
	}
}

func TestWhichAnswersAreFinal(t *testing.T) {
	server := notifytest.Plain()
	url := listen(t, server) + "/" + hush
	for to, c := range map[model.Service]struct{ final, passing []int }{
		model.Alertmanager: {[]int{400}, []int{404, 500}},
		model.PagerDuty:    {[]int{400}, []int{429, 500, 503}},
		model.Slack:        {[]int{400, 403, 404, 410}, []int{429, 500}},
		model.Webhook:      {[]int{400, 413, 422}, []int{401, 404, 408, 429, 502}},
	} {
		for want, codes := range map[model.Delivery][]int{model.DeliveryRefused: c.final, model.DeliveryFailed: c.passing} {
			for _, code := range codes {
				server.Fail(notifytest.Answer(code))
				if r := postTo(t, to, url, latched()); r.delivery != want {
					t.Errorf("after %d from %s, it is %+v", code, to, r)
				}
			}
		}
	}
}

func TestNoRedirectIsFollowed(t *testing.T) {
	first, elsewhere := notifytest.Plain(), notifytest.Plain()
	first.Fail(notifytest.Answer(http.StatusTemporaryRedirect, "Location", listen(t, elsewhere)+"/"+hush))
	if r := postTo(t, model.Webhook, listen(t, first), latched()); r.delivery != model.DeliveryFailed || len(elsewhere.Taken())+elsewhere.TurnedAway() > 0 {
		t.Errorf("it is %+v, and the other server took %v", r, elsewhere.Taken())
	}
}

func TestAFailedConnectionIsToldInSuturesOwnWords(t *testing.T) {
	untrusted := httptest.NewTLSServer(notifytest.Plain())
	defer untrusted.Close()
	abrupt := notifytest.Plain()
	abrupt.Fail(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	for url, words := range map[string]string{
		untrusted.URL:     "certificate",
		listen(t, abrupt): "broke off",
		strings.Replace(listen(t, notifytest.Plain()), "http", "https", 1): "does not speak TLS",
	} {
		if r := postTo(t, model.Slack, url+slackPath, latched()); r.delivery != model.DeliveryFailed || !strings.Contains(r.words, words) {
			t.Errorf("it is %+v, with nothing of %q", r, words)
		}
	}
}
