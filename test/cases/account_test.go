package cases_test

import (
	"slices"
	"strings"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/lab/cluster"
	"suture.dev/suture/test/story"
)

// kubectlAs gives a function that runs kubectl with a kubeconfig.
func kubectlAs(s *story.Story, kubeconfig string) func(args ...string) error {
	return func(args ...string) error {
		_, err := s.Run(s.Context(), s.Cluster.Kubectl(), "", append(args, "--kubeconfig", kubeconfig)...)
		return err
	}
}

func TestSuturesAccountChangesNothingOfANodeButItsOwnTaint(t *testing.T) {
	s := begin(t)
	node := addNodes(s, "guarded", 1, unjudged)[0]
	s.Kubectl("annotate", "node", node.Name, "example.test/note=kept")
	as := kubectlAs(s, s.OwnKubeconfig)
	patch := func(body string) error { return as("patch", "node", node.Name, "--type=merge", "-p", body) }
	const theirs, own = `{"key":"` + ownerKey + `","effect":"NoSchedule"}`, `{"key":"` + v1alpha1.TaintKey + `","effect":"NoSchedule"}`

	for _, taints := range []string{
		``, own,
		theirs + `,{"key":"example.test/other","effect":"NoSchedule"}`,
		theirs + `,{"key":"` + v1alpha1.TaintKey + `","effect":"NoExecute"}`,
		`{"key":"` + ownerKey + `","value":"changed","effect":"NoSchedule"}`,
	} {
		refused(s, patch(`{"spec":{"taints":[`+taints+`]}}`), "adds and removes no taint but")
	}
	for _, body := range []string{
		`{"spec":{"unschedulable":true}}`,
		`{"spec":{"providerID":"lab://other"}}`,
		`{"metadata":{"labels":{"example.test/new":"label"}}}`,
		`{"metadata":{"labels":{"` + ownerKey + `":null}}}`,
		`{"metadata":{"annotations":{"example.test/note":"changed"}}}`,
		`{"metadata":{"annotations":null}}`,
		`{"metadata":{"finalizers":["example.test/hold"]}}`,
	} {
		refused(s, patch(body), "changes nothing of a node but its taints")
	}
	refused(s, as("patch", "node", node.Name, "--subresource=status", "-p", `{"status":{"phase":"Terminated"}}`), "forbidden")
	refused(s, as("delete", "node", node.Name, "--dry-run=server"), "forbidden")

	both := `{"spec":{"taints":[` + theirs + `,` + own + `]}}`
	s.Must(as("patch", "node", node.Name, "--type=merge", "-p", both, "--dry-run=server"))
	refused(s, patch(both), "no window")
	s.Kubectl("patch", "node", node.Name, "--type=merge", "-p", both)
	awaitTaint(s, node, false) // the leader lifts it, since it does not blame the node
	changed(s, 1, node)
}

func TestTheScrapersTokenReadsMetricsAndNoMore(t *testing.T) {
	s := begin(t)
	own := kubectlAs(s, s.OwnKubeconfig)
	s.Must(own("create", "token", "suture-scraper", "-n", v1alpha1.SystemNamespace))
	refused(s, own("create", "token", "suture", "-n", v1alpha1.SystemNamespace), "forbidden")
	kubeconfig, err := s.ServiceAccountKubeconfig(s.Context(), v1alpha1.SystemNamespace, "suture-scraper")
	s.Must(err)

	var granted []string
	for _, rule := range rulesOf(s, kubeconfig) {
		for _, resource := range rule.Resources {
			if !strings.HasPrefix(resource, "selfsubject") { // anyone may ask about themselves
				granted = append(granted, strings.Join(rule.Verbs, ",")+" "+resource)
			}
		}
	}

	if slices.Sort(granted); !slices.Equal(granted, []string{"get nodes/metrics", "get nodes/stats"}) {
		t.Errorf("the scraper may %q", granted)
	}
	refused(s, kubectlAs(s, kubeconfig)("get", "--raw", "/api/v1/nodes/"+cluster.NodeName(1)+"/proxy/healthz"), `cannot get resource "nodes/proxy"`)
	refused(s, own("get", "--raw", "/api/v1/nodes/"+cluster.NodeName(1)+"/proxy/healthz"), `cannot get resource "nodes/proxy"`)
}

// rulesOf gives all that the holder of a kubeconfig may do, in the cluster and in Suture's namespace.
func rulesOf(s *story.Story, kubeconfig string) []authorizationv1.ResourceRule {
	s.T.Helper()
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	s.Must(err)
	c, err := client.New(config, client.Options{})
	s.Must(err)
	review := &authorizationv1.SelfSubjectRulesReview{Spec: authorizationv1.SelfSubjectRulesReviewSpec{Namespace: v1alpha1.SystemNamespace}}
	s.Must(c.Create(s.Context(), review))
	return review.Status.ResourceRules
}
