package cases_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/lab/cluster"
	"suture.dev/suture/test/story"
)

// A story about nodes adds its own. Those of all stories are one fleet to Suture.
const (
	judgedLabel = "example.test/judged"
	// ownerKey is a label and a taint, which keep a story's pods on its nodes and all other pods off them.
	ownerKey = "example.test/story"
	// patient leaves a wedged pod alone for long enough that its node is blamed first.
	patient = "thresholds: {unreadyFor: 10m, steadyAfter: 3s, retryAfter: 2s}"
)

// unblamed is held from a fault of a node's pods until the node is blamed. Sick pods on other nodes would speak for it.
var unblamed sync.Mutex

// addNodes adds judged nodes for the length of the story, named prefix-1 and onward. The labels override their own.
func addNodes(s *story.Story, prefix string, n int, labels map[string]string) (nodes []cluster.Node) {
	s.T.Helper()
	all := map[string]string{judgedLabel: "true", ownerKey: s.Namespace}
	maps.Copy(all, labels)
	errs := make(chan error)
	for i := range n {
		name := fmt.Sprint(prefix, "-", i+1)
		go func() {
			errs <- s.AddNode(s.Context(), name, maps.Clone(all), corev1.Taint{Key: ownerKey, Effect: corev1.TaintEffectNoSchedule})
		}()
		nodes = append(nodes, cluster.Node{Name: name})
	}
	for range n {
		s.Must(<-errs)
	}
	for i, node := range nodes {
		nodes[i] = s.Node(node.Name)
		s.T.Cleanup(func() { removeNode(s, node.Name) })
	}
	return nodes
}

func removeNode(s *story.Story, name string) {
	for line := range strings.Lines(s.Logs()) {
		if s.T.Failed() && strings.Contains(line, name) && !strings.Contains(line, s.Namespace) {
			s.T.Log(strings.TrimSpace(line))
		}
	}
	s.Must(s.RemoveNode(s.Context(), name))
}

// spread launches unrelated Deployments with one pod on each of the story's nodes, and waits until they are steady.
func spread(s *story.Story, workloads, nodes int) (apps []story.App) {
	s.T.Helper()
	for i := range workloads {
		a := s.Deployment(fmt.Sprint("app-", i+1), int32(nodes))
		pod := &a.Object.Spec.Template.Spec
		pod.NodeSelector = map[string]string{ownerKey: s.Namespace}
		pod.Tolerations = []corev1.Toleration{{Key: ownerKey, Operator: corev1.TolerationOpExists}}
		pod.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{{
			MaxSkew: 1, TopologyKey: corev1.LabelHostname, WhenUnsatisfiable: corev1.DoNotSchedule,
			LabelSelector: a.Selector(), NodeTaintsPolicy: new(corev1.NodeInclusionPolicyHonor),
		}}
		s.Must(a.Create(s.Context()))
		apps = append(apps, a)
	}
	s.T.Cleanup(func() { s.Kubectl("delete", "deployments", "--all", "--wait=false") })
	for _, a := range apps {
		s.Ready(a, nodes, 0)
	}
	s.Ready(apps[0], nodes, steady)
	return apps
}

func nodeObject(s *story.Story, node cluster.Node) *corev1.Node {
	s.T.Helper()
	object := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: node.Name}}
	s.Must(s.Client().Get(s.Context(), client.ObjectKeyFromObject(object), object))
	return object
}

func hasTaint(node *corev1.Node, key string) bool {
	return slices.ContainsFunc(node.Spec.Taints, func(t corev1.Taint) bool { return t.Key == key })
}

// awaitTaint waits until a node has Suture's taint, or does not.
func awaitTaint(s *story.Story, node cluster.Node, want bool) {
	s.T.Helper()
	s.Until(fmt.Sprintf("Suture's taint on %s to be there (%t)", node.Name, want), func() bool {
		return hasTaint(nodeObject(s, node), v1alpha1.TaintKey) == want
	})
}
