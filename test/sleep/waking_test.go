//go:build e2e

package sleep_test

import (
	"encoding/pem"
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/lab/app"
	"suture.dev/suture/internal/lab/audit"
	"suture.dev/suture/test/story"
)

// deadenWebhook registers Suture's own rules once more, for the story's namespace alone, at a server that hangs up.
// The leader would mend the address of the first registration.
func deadenWebhook(s *story.Story) {
	s.T.Helper()
	var called atomic.Bool
	server := httptest.NewTLSServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		called.Store(true)
		panic(http.ErrAbortHandler)
	}))
	s.T.Cleanup(server.Close)
	var own registrationv1.ValidatingWebhookConfiguration
	s.Must(s.Client().Get(s.Context(), client.ObjectKey{Name: "suture"}, &own))
	dead := &registrationv1.ValidatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: s.Namespace}, Webhooks: own.Webhooks}
	for i := range dead.Webhooks {
		dead.Webhooks[i].NamespaceSelector = &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: s.Namespace}}
		dead.Webhooks[i].ClientConfig = registrationv1.WebhookClientConfig{
			URL: &server.URL, CABundle: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}),
		}
	}
	s.Must(s.Client().Create(s.Context(), dead))
	s.T.Cleanup(func() { s.Must(s.Client().Delete(s.Context(), dead)) })
	s.Until("the dead webhook to be called", func() bool {
		_, err := s.Run(s.Context(), s.Cluster.Kubectl(), "", "-n", s.Namespace, "--as", audit.ServiceAccount(s.Namespace, v1alpha1.RunbookAccount),
			"label", "kiln/kiln", "probe=true")
		return err != nil && called.Load()
	})
}

func TestWithSuturesWebhookDeadAllWakesAndNothingGoesToSleep(t *testing.T) {
	s := begin(t)
	before := furnish(s)
	schedule(s, nights, kubegreen.Asleep, everything)
	becomes(s, allAsleep)
	deadenWebhook(s)

	turn(s, nights, kubegreen.Awake)
	restored(s, before)
	await(s, nights, model.ReasonAwake)

	turn(s, nights, kubegreen.Asleep)
	awaitStatus(s, nights, "tell of five failures", func(status kubegreen.SleepInfoStatus) bool {
		return len(slices.DeleteFunc(status.Notes, func(n kubegreen.Note) bool { return !strings.Contains(n.Message, "webhook") })) == 5
	})
	story.Same(s, "the objects", portrait(s), before)
	s.Kubectl("delete", "sleepinfo", nights)
}

func TestUnderAPauseAllWakesAndNothingGoesToSleep(t *testing.T) {
	s := begin(t)
	before := furnish(s)
	schedule(s, nights, kubegreen.Asleep, everything)
	becomes(s, allAsleep)
	s.Given(`{apiVersion: suture.dev/v1alpha1, kind: Pause, metadata: {name: NAMESPACE}, spec: {namespace: NAMESPACE}}`)
	s.Kubectl("wait", "pause/"+s.Namespace, "--for=condition=Ready", "--timeout="+s.Patience.String())

	turn(s, nights, kubegreen.Awake)
	restored(s, before)
	await(s, nights, model.ReasonAwake)

	turn(s, nights, kubegreen.Asleep)
	await(s, nights, model.ReasonPaused)
	s.GoesQuiet()
	story.Same(s, "the objects", portrait(s), before)
	s.Kubectl("delete", "pause", s.Namespace)
	becomes(s, allAsleep)
}

// fallAsleep waits until the pods are gone too, as one that is still leaving may still serve.
func fallAsleep(s *story.Story) {
	s.T.Helper()
	schedule(s, nights, kubegreen.Asleep, "")
	await(s, nights, model.ReasonAsleep)
	s.Until("the pods to go", func() bool {
		var pods corev1.PodList
		s.Must(s.Client().List(s.Context(), &pods, client.InNamespace(s.Namespace)))
		return len(pods.Items) == 0
	})
}

// wokeAfter checks that a workload was not woken before another's pod was Ready.
func wokeAfter(s *story.Story, name string, needed story.App) {
	s.T.Helper()
	conditions := s.Ready(needed, 1, 0)[0].Status.Conditions
	ready := conditions[slices.IndexFunc(conditions, func(c corev1.PodCondition) bool { return c.Type == corev1.PodReady })].LastTransitionTime
	if woke := awaitChanges(s, name, 2)[1].Time; woke.Before(ready.Time) {
		s.T.Errorf("%s woke at %v, and %s was Ready only at %v", name, woke, needed, ready)
	}
}

func TestDependenciesWakeBeforeTheirDependentsAcrossNamespaces(t *testing.T) {
	s := begin(t)
	data := neighbour(s, "data")
	db := data.Server("db")
	api := s.Server("api", story.Declaring("db."+data.Namespace))
	s.Server("web", story.WithEnv("API_URL", "http://api:80"))
	s.Server("loner")
	fallAsleep(data)
	fallAsleep(s)
	// The database will be unready until the story has seen the others wait.
	disk := data.Deployment("disk", 1)
	s.Must(errors.Join(db.Needs(disk, app.GoesStale), api.SlowStart(2*time.Second)))

	turn(data, nights, kubegreen.Awake)
	turn(s, nights, kubegreen.Awake)
	s.Says(awaitNote(s, nights, "deployment/api", model.ReasonAwaitingNeed), "db")
	s.Says(awaitNote(s, nights, "deployment/web", model.ReasonAwaitingNeed), "api")
	becomes(s, "api=0z loner=1 web=0z")

	s.Must(disk.Create(s.Context()))
	becomes(s, "api=1 loner=1 web=1")
	wokeAfter(s, "api", db)
	wokeAfter(s, "web", api)
}

func TestACycleOfDependenciesWakesTogetherAndBeforeWhatNeedsIt(t *testing.T) {
	s := begin(t)
	ping, pong := s.Server("ping", story.Declaring("pong")), s.Server("pong", story.Declaring("ping"))
	s.Server("web", story.Declaring("ping"))
	fallAsleep(s)
	table := s.Deployment("table", 1)
	s.Must(errors.Join(ping.Needs(table, app.GoesStale), pong.Needs(table, app.GoesStale)))

	turn(s, nights, kubegreen.Awake)
	becomes(s, "ping=1 pong=1 web=0z")
	awaitNote(s, nights, "deployment/web", model.ReasonAwaitingNeed)
	s.Must(table.Create(s.Context()))
	becomes(s, "ping=1 pong=1 table=1 web=1")
	wokeAfter(s, "web", ping)
}

func TestADependencyThatIsToStayAsleepKeepsNobodyWaiting(t *testing.T) {
	s := begin(t)
	s.Server("db")
	s.Server("web", story.Declaring("db"))
	fallAsleep(s)
	schedule(s, nights, kubegreen.Asleep, "excludeRef: ["+deploymentRef("web")+"]")
	awaitStatus(s, nights, "let web go", func(status kubegreen.SleepInfoStatus) bool {
		if slices.ContainsFunc(status.Notes, func(n kubegreen.Note) bool { return n.Reason == string(model.ReasonAwaitingNeed) }) {
			t.Fatalf("it waits: %v", status.Notes)
		}
		return roll(s) == "db=0z web=1"
	})
}
