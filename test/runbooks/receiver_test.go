//go:build e2e

package runbooks_test

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/lab/audit"
	"suture.dev/suture/internal/lab/pki"
	"suture.dev/suture/internal/lab/stage"
	"suture.dev/suture/test/story"
)

// receiver is a follower that takes alerts. It joins the suite's ring, so its story must not be parallel.
type receiver struct {
	*stage.Replica
	url, token, tokenFile string
}

func startReceiver(s *story.Story, args ...string) *receiver {
	s.T.Helper()
	r := &receiver{token: rand.Text(), tokenFile: filepath.Join(s.T.TempDir(), "token")}
	s.Must(os.WriteFile(r.tokenFile, []byte(r.token+"\n"), 0o600))
	var err error
	r.Replica, err = s.Start(s.Context(), append(args, "--alerts-address=127.0.0.1:0", "--alerts-token-file="+r.tokenFile, "--log-level=debug")...)
	s.Must(err)
	s.T.Cleanup(func() {
		if r.Err() == nil {
			s.Must(r.Terminate(s.Context()))
		}
		s.Must(s.Replica.AwaitReady(s.Context(), true))
		if strings.Contains(r.Log(), r.token) {
			s.T.Error("the token is in the log")
		}
	})
	s.Must(r.AwaitReady(s.Context(), true))
	r.url = r.Logged("receiving alerts")[0].Field("url")
	return r
}

// postedAlert is an alert as the webhook has it, and as Alertmanager's own API takes it.
type postedAlert struct {
	Status   string            `json:"status,omitempty"`
	Labels   map[string]string `json:"labels"`
	StartsAt time.Time         `json:"startsAt"`
	EndsAt   time.Time         `json:"endsAt,omitzero"`
}

var alertsBegan = time.Now().Add(-time.Minute)

func firingAlert(namespace, name string, pod any) postedAlert {
	return postedAlert{Status: "firing", StartsAt: alertsBegan, Labels: map[string]string{"namespace": namespace, "alertname": name, "pod": fmt.Sprint(pod)}}
}

func (a postedAlert) resolved() postedAlert {
	a.Status, a.EndsAt = "resolved", time.Now()
	return a
}

// postJSON gives 0 if there is no answer.
func postJSON(s *story.Story, url, token string, document any) (code int, words string) {
	body, _ := json.Marshal(document)
	request, _ := http.NewRequestWithContext(s.Context(), http.MethodPost, url, bytes.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close() //nolint:errcheck // it has been read
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(text)
}

func (r *receiver) post(s *story.Story, alerts ...postedAlert) (code int, words string) {
	return postJSON(s, r.url, r.token, map[string]any{"version": "4", "alerts": alerts})
}

// answers posts until it is answered so. Only a 503 may come first, as it does whenever the API server stalls.
func (r *receiver) answers(s *story.Story, want int, saying string, alerts ...postedAlert) {
	s.T.Helper()
	s.Until(fmt.Sprintf("a %d that says %q", want, saying), func() bool {
		code, words := r.post(s, alerts...)
		if code != want && code != http.StatusServiceUnavailable {
			s.T.Fatalf("the answer is %d, not %d: %s", code, want, words)
		}
		return code == want && strings.Contains(words, saying)
	})
}

// listenFor gives a Runbook for the alert of its name, once the receivers know of it. It has one short run an hour.
func listenFor(s *story.Story, name string, receivers ...*receiver) {
	s.T.Helper()
	s.Given(`{apiVersion: suture.dev/v1alpha1, kind: Runbook, metadata: {name: ` + name + `, namespace: NAMESPACE},
  spec: {trigger: {alert: {matchLabels: {alertname: ` + name + `}}}, cooldown: 1h, steps: [{name: idle, wait: {for: 1s}}]}}`)
	for _, r := range receivers {
		s.Until("the receiver to know of it", func() bool { // only an alert that reaches a Runbook is refused for its size
			code, _ := r.post(s, firingAlert(s.Namespace, name, strings.Repeat("x", v1alpha1.MaxLabelBytes)))
			return code == http.StatusRequestEntityTooLarge
		})
	}
}

// firingsOf reads from etcd.
func firingsOf(s *story.Story, name string) (all []v1alpha1.Firing, live int) {
	s.T.Helper()
	var b v1alpha1.Runbook
	s.Must(s.Client().Get(s.Context(), client.ObjectKey{Namespace: s.Namespace, Name: name}, &b))
	for _, f := range b.Status.Firings {
		if f.EndedAt.IsZero() {
			live++
		}
	}
	return b.Status.Firings, live
}

func hasFirings(s *story.Story, name string, wantAll, wantLive int) {
	s.T.Helper()
	if all, live := firingsOf(s, name); len(all) != wantAll || live != wantLive {
		s.T.Fatalf("%s has %d firings of which %d fire, not %d and %d", name, len(all), live, wantAll, wantLive)
	}
}

func TestARealAlertmanagerTellsAFollowerOverTLS(t *testing.T) {
	s := suite.Begin(t)
	defer s.Leave()
	authority, err := pki.New(t.TempDir())
	s.Must(err)
	pair, err := authority.Issue("receiver", pki.Identity{Hosts: []string{"127.0.0.1"}})
	s.Must(err)
	listenFor(s, "backlog")
	r := startReceiver(s, "--alerts-cert-file="+pair.Cert, "--alerts-key-file="+pair.Key)
	if leads, err := r.Leads(s.Context()); leads || err != nil {
		t.Fatalf("it is no follower: %v", err)
	}
	config := fmt.Sprintf(`{route: {receiver: suture, group_wait: 0s, group_interval: 1s, repeat_interval: 1s}, receivers: [{name: suture, webhook_configs: [
  {url: %q, http_config: {authorization: {credentials_file: %q}, tls_config: {ca_file: %q}}}]}]}`, r.url, r.tokenFile, authority.Cert)
	first, second := story.StartAlertmanager(t, s, config), story.StartAlertmanager(t, s, config)
	accepted := func(more int) {
		count := func() int { return strings.Count(r.Log(), "result=accepted") }
		goal := count() + more
		s.Until("more posts", func() bool { return count() >= goal })
	}

	alert := firingAlert(s.Namespace, "backlog", "a-private-value")
	tellAlertmanager(s, first, alert, firingAlert("elsewhere", "backlog", 0))
	tellAlertmanager(s, second, alert)
	accepted(4)
	hasFirings(s, "backlog", 1, 1)
	if all, _ := firingsOf(s, "backlog"); all[0].Labels["pod"] != "a-private-value" || all[0].Since.Unix() != alertsBegan.Unix() {
		t.Errorf("the firing is %+v", all[0])
	}
	s.GoesQuiet() // while both go on repeating it

	tellAlertmanager(s, first, alert.resolved())
	s.Until("the firing to end", func() bool { _, live := firingsOf(s, "backlog"); return live == 0 })
	first.Stop()
	accepted(2) // from the second, which has not heard
	hasFirings(s, "backlog", 1, 0)
	if strings.Contains(r.Log(), "a-private-value") {
		t.Error("a label is in the log")
	}
}

func tellAlertmanager(s *story.Story, m *story.Monitor, alerts ...postedAlert) {
	s.T.Helper()
	alerts = slices.Clone(alerts)
	for i := range alerts {
		alerts[i].Status = ""
	}
	if code, words := postJSON(s, m.URL()+"/api/v2/alerts", "", alerts); code != http.StatusOK {
		s.T.Fatalf("Alertmanager answers %d: %s", code, words)
	}
}

func TestTheReceiverAcknowledgesOnlyWhatIsRecorded(t *testing.T) {
	s := suite.Begin(t)
	one, other := startReceiver(s), startReceiver(s)
	for name, tell := range map[string]func(s *story.Story, one, other *receiver){
		"two replicas at once": postToBoth, "bad posts": postBadly, "a refused write": postWhileRefused, "a full Runbook": postTooMany,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := suite.Begin(t)
			defer s.Leave()
			listenFor(s, "heard", one, other)
			tell(s, one, other)
		})
	}
}

func postToBoth(s *story.Story, one, other *receiver) {
	const n = 60
	var posting sync.WaitGroup
	for i := range n {
		// Every third is sent to both. Of the rest, each replica has its own, which the other's writes must not undo.
		for _, r := range [][]*receiver{{one}, {other}, {one, other}}[i%3] {
			posting.Go(func() { r.answers(s, http.StatusOK, "1 recorded", firingAlert(s.Namespace, "heard", i)) })
		}
	}
	posting.Wait()
	hasFirings(s, "heard", n, n)

	late := firingAlert(s.Namespace, "heard", "late")
	one.answers(s, http.StatusOK, "", late.resolved())
	other.answers(s, http.StatusOK, "", late, firingAlert(s.Namespace, "heard", 0).resolved())
	hasFirings(s, "heard", n+1, n-1)
}

func postBadly(s *story.Story, r, _ *receiver) {
	good := firingAlert(s.Namespace, "heard", "good")
	if code, _ := postJSON(s, r.url, "not-"+r.token, map[string]any{"alerts": []postedAlert{good}}); code != http.StatusUnauthorized {
		s.T.Errorf("a wrong token gets %d", code)
	}
	if _, err := story.Get(s.Context(), s, r.url); err == nil || !strings.Contains(err.Error(), "405") {
		s.T.Errorf("a GET gets %v", err)
	}
	r.answers(s, http.StatusBadRequest, "must have labels", good, postedAlert{Status: "firing", StartsAt: alertsBegan})
	hasFirings(s, "heard", 0, 0)

	// The API server must take all that the receiver does, or one such alert would keep out the rest.
	widest := firingAlert(s.Namespace, "heard", "\x00\n\"{{ é }}: $(x)")
	for i := 0; len(widest.Labels) < 256; i++ {
		widest.Labels[fmt.Sprint("l", i)] = ""
	}
	widest.StartsAt = time.Date(9999, 12, 31, 23, 59, 59, 0, time.UTC)
	r.answers(s, http.StatusRequestEntityTooLarge, "the rest were taken", good, widest, firingAlert(s.Namespace, "heard", strings.Repeat("<", 1000)))
	hasFirings(s, "heard", 2, 2)
}

const refuseFirings = `
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: NAMESPACE}, spec: {
  matchConstraints: {resourceRules: [{apiGroups: [suture.dev], apiVersions: [v1alpha1], operations: [UPDATE], resources: [runbooks/status]}]},
  validations: [{expression: "request.namespace != 'NAMESPACE'", message: "not today"}]}}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: NAMESPACE}, spec: {policyName: NAMESPACE, validationActions: [Deny]}}`

func postWhileRefused(s *story.Story, r, _ *receiver) {
	s.Given(refuseFirings)
	s.Until("the policy to bind", func() bool {
		_, err := s.Run(s.Context(), s.Cluster.Kubectl(), "", "patch", "-n", s.Namespace, "runbook/heard", "--subresource=status", "--type=merge", "-p={}", "--dry-run=server")
		return err != nil && strings.Contains(err.Error(), "not today")
	})
	alert := firingAlert(s.Namespace, "heard", 0)
	r.answers(s, http.StatusServiceUnavailable, "not today", alert)
	hasFirings(s, "heard", 0, 0)

	s.Kubectl("delete", "validatingadmissionpolicybinding,validatingadmissionpolicy", s.Namespace)
	r.answers(s, http.StatusOK, "1 recorded", alert)
	hasFirings(s, "heard", 1, 1)
}

func postTooMany(s *story.Story, one, other *receiver) {
	group := make([]postedAlert, 1000)
	for i := range group {
		group[i] = firingAlert(s.Namespace, "heard", i)
	}
	one.answers(s, http.StatusServiceUnavailable, "900 of the alerts must wait", group...)
	hasFirings(s, "heard", v1alpha1.MaxFirings, v1alpha1.MaxFirings)
	s.GoesQuiet()

	writes := len(s.Calls(audit.Entry.IsWrite))
	for _, r := range []*receiver{one, other, one} {
		r.answers(s, http.StatusServiceUnavailable, "900 of the alerts must wait", group...)
	}
	if calls := s.Calls(audit.Entry.IsWrite); len(calls) > writes {
		s.T.Errorf("the retries cost writes:\n%s", calls[writes:])
	}

	for i := range group {
		group[i] = group[i].resolved()
	}
	other.answers(s, http.StatusOK, "1000 recorded", group...)
	hasFirings(s, "heard", v1alpha1.MaxFirings, 0)
}
