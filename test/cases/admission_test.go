package cases_test

import (
	"context"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/lab/audit"
	"suture.dev/suture/test/story"
)

func budget(s *story.Story, name string) {
	s.T.Helper()
	s.Kubectl("create", "pdb", name, "--selector=app=web", "--min-available=1")
	s.Kubectl("wait", "pdb/"+name, "--for=jsonpath={.status.observedGeneration}=1", "--timeout=2m")
}

// evict asks the API server itself, so that what Suture foresees is held to the real answer.
func evict(s *story.Story, pod string) error {
	eviction := `{"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": "` + pod + `"}}`
	_, err := s.Run(s.Context(), s.Cluster.Kubectl(), eviction, "create", "-f", "-", "--raw", "/api/v1/namespaces/"+s.Namespace+"/pods/"+pod+"/eviction?dryRun=All")
	return err
}

func TestADefaultPDBBlocksAndThatIsNoFailure(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		relent func(*story.Story)
		verb   string
	}{
		"always allow": {verb: "create", relent: func(s *story.Story) {
			s.Kubectl("patch", "pdb", "web", "-p", `{"spec":{"unhealthyPodEvictionPolicy":"AlwaysAllow"}}`)
		}},
		"delete unready": {verb: "delete", relent: func(s *story.Story) { s.Policy(enforce + ", blockedByPDB: DeleteUnready") }},
	} {
		t.Run(name, func(t *testing.T) {
			s := begin(t)
			s.Policy(enforce)
			web := s.Deployment("web", 2)
			pods := s.Launch(web, 2, steady)
			budget(s, "web")

			s.Must(web.CrashLoop(pods[0]))
			s.Must(web.CrashLoop(pods[1]))

			status := escalated(s, "deployment-web", model.ReasonBlockedByPDB)
			s.Says(status.Message, "kubectl patch pdb -n "+s.Namespace+" web", "AlwaysAllow")
			refused(s, evict(s, pods[0].Name), "disruption budget")
			s.Until("both pods to be due", func() bool { return !strings.Contains(s.CLI("explain", "web"), "NotSickYet") })
			s.Removed(0)

			c.relent(s)

			s.Journal("deployment-web", 1, model.Healed)
			if canary := s.Removed(2)[0]; canary.Verb != c.verb {
				t.Errorf("the canary went by %s", canary)
			}
			if failed := s.Journal("deployment-web", 0, model.Failed); len(failed) > 0 {
				t.Errorf("the block counted as a failure: %+v", failed)
			}
		})
	}
}

func TestTwoPDBsAreAConfigurationError(t *testing.T) {
	s := begin(t)
	s.Policy(enforce + ", blockedByPDB: DeleteUnready")
	web := s.Deployment("web", 2)
	pods := s.Launch(web, 2, steady)
	budget(s, "first")
	budget(s, "second")

	s.Must(web.Wedge(pods[0]))

	s.Says(escalated(s, "deployment-web", model.ReasonMultiplePDBs).Message, "first and second")
	refused(s, evict(s, pods[0].Name), "more than one PodDisruptionBudget")
	s.GoesQuiet()
	if tries := s.Calls(audit.Entry.RemovesPod); len(tries) > 0 {
		t.Errorf("Suture tried all the same:\n%s", tries)
	}

	s.Kubectl("delete", "pdb", "second")
	s.Journal("deployment-web", 1, model.Succeeded)
}

func TestNothingIsEvictedWhileNoPodCanBeCreated(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		breakIt func(*story.Story)
		mend    func(*story.Story)
		words   string
	}{
		"injector down": {
			breakIt: func(s *story.Story) {
				s.Webhook(story.Rehearsals, func(context.Context, *admissionv1.AdmissionRequest) *metav1.Status { return nil }).Store(true)
			},
			mend:  func(s *story.Story) { s.Kubectl("delete", "mutatingwebhookconfiguration", s.Namespace) },
			words: "injector.example.test",
		},
		"pod security tightened": {
			breakIt: func(s *story.Story) {
				s.Kubectl("label", "namespace", s.Namespace, "pod-security.kubernetes.io/enforce=restricted")
			},
			mend: func(s *story.Story) {
				s.Kubectl("label", "namespace", s.Namespace, "pod-security.kubernetes.io/enforce-")
			},
			words: "violates PodSecurity",
		},
		"quota lowered": {
			breakIt: func(s *story.Story) { quota(s, "1") },
			mend:    func(s *story.Story) { s.Kubectl("delete", "quota", "pods") },
			words:   "exceeded quota",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := begin(t)
			s.Policy(enforce)
			web := s.Deployment("web", 2)
			pods := s.Launch(web, 2, steady)
			c.breakIt(s)

			s.Must(web.Wedge(pods[0]))

			s.Says(escalated(s, "deployment-web", model.ReasonReplacementRefused).Message, c.words)
			s.Entry("deployment-web", model.Blocked, "a retry, folded into the entry before", func(e model.Entry) bool { return e.Repeats > 0 })
			if tries := s.Calls(audit.Entry.RemovesPod); len(tries) > 0 {
				t.Errorf("Suture tried all the same:\n%s", tries)
			}

			c.mend(s)
			s.Journal("deployment-web", 1, model.Succeeded)
			s.Removed(1)
		})
	}
}

func TestObserveModeReportsWhatEnforceWouldMeet(t *testing.T) {
	s := begin(t)
	s.Policy(quick)
	web := s.Deployment("web", 1)
	pods := s.Launch(web, 1, steady)
	budget(s, "web")

	s.Must(web.Wedge(pods[0]))

	if status := s.Reason("deployment-web", model.ReasonBlockedByPDB); status.Mode != v1alpha1.Observe {
		t.Errorf("the default mode is %s", status.Mode)
	}
	refused(s, evict(s, pods[0].Name), "disruption budget")

	s.Policy(quick + ", blockedByPDB: DeleteUnready")
	s.Entry("deployment-web", model.Observed, "a delete as a dry run", func(e model.Entry) bool { return strings.Contains(e.Message, "would have deleted") })

	s.Kubectl("delete", "pdb", "web")
	s.Until("an eviction as a dry run", func() bool {
		return len(s.Calls(func(e audit.Entry) bool { return e.Subresource == "eviction" && e.DryRun && e.Succeeded() })) > 0
	})
	s.Removed(0)
	if uid := s.Kubectl("get", "pod", pods[0].Name, "-o", "jsonpath={.metadata.uid}{.metadata.deletionTimestamp}"); uid != string(pods[0].UID) {
		t.Errorf("the pod has been touched: %s", uid)
	}

	s.Policy(enforce)
	s.Journal("deployment-web", 1, model.Succeeded)
}

func TestSuturesAccountCanCreateNoRealPodAndReadNoSecret(t *testing.T) {
	s := begin(t)
	as := func(args ...string) error {
		_, err := s.Run(s.Context(), s.Cluster.Kubectl(), "", append(args, "--kubeconfig", s.OwnKubeconfig, "-n", s.Namespace)...)
		return err
	}
	s.Must(as("run", "rehearsal", "--image=lab.test/busybox:1", "--dry-run=server"))
	refused(s, as("run", "real", "--image=lab.test/busybox:1"), "only as dry runs")
	refused(s, as("get", "secrets"), "forbidden")
	refused(s, as("create", "deployment", "web", "--image=lab.test/busybox:1"), "forbidden")
}
