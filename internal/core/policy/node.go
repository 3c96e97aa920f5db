package policy

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

// Nodes are the rules for nodes and racks, with every blank filled.
type Nodes struct {
	Mode       v1alpha1.Mode
	RackMode   v1alpha1.Mode
	RackLabel  string
	BadFor     time.Duration
	ClearAfter time.Duration

	spec   v1alpha1.NodeRules
	policy *compiled
}

const zoneLabel = "topology.kubernetes.io/zone"

var (
	poolLabels = []string{
		"cloud.google.com/gke-nodepool", "eks.amazonaws.com/nodegroup", "alpha.eksctl.io/nodegroup-name", "kubernetes.azure.com/agentpool",
		"karpenter.sh/nodepool", "kops.k8s.io/instancegroup", "doks.digitalocean.com/node-pool",
	}
	// networkPlugins are the names of their DaemonSets.
	networkPlugins = regexp.MustCompile(`^(rke2-)?(calico-node|canal|cilium|anetd|netd|aws-node|azure-cns|kube-flannel|weave-net|antrea-agent|kindnet|ovnkube-node|kube-router|kube-ovn-cni)(-ds|-agent|-windows)?$`)
	// faultWords are how Kubernetes and node-problem-detector name a condition that is bad when it is True.
	// Many others are news, such as EtcdIsVoter or SysctlChanged.
	faultWords = regexp.MustCompile(`Pressure|Problem|Unhealthy|Unavailable|Unreachable|Deadlock|Read[oO]nly|Corrupt|Frequent|Error|Fail|Fault|Broken`)
)

func (b *Book) openNodes(source model.Subject, spec *v1alpha1.ClusterHealingPolicySpec) {
	n := &b.Nodes
	if spec.Nodes != nil {
		n.spec = *spec.Nodes
	}
	if spec.Nodes != nil || spec.Racks != nil {
		n.policy = b.compile(source, cmp.Or(n.spec.Selector, &v1alpha1.Selector{}), v1alpha1.Rules{MaintenanceWindows: n.spec.MaintenanceWindows})
	}
	n.Mode, n.RackLabel = cmp.Or(n.spec.Mode, n.Mode), cmp.Or(n.spec.RackLabel, n.RackLabel)
	n.BadFor, n.ClearAfter = durationOr(n.spec.BadFor, n.BadFor), durationOr(n.spec.ClearAfter, n.ClearAfter)
	if spec.Racks != nil {
		n.RackMode = cmp.Or(spec.Racks.Mode, v1alpha1.Approve)
	} else if n.Mode == v1alpha1.Enforce {
		n.RackMode = v1alpha1.Approve
	}
}

// settings are those of a node or a rack.
func (n Nodes) settings(kind model.Kind) Settings {
	s := Defaults()
	if n.policy != nil {
		s = s.under(n.policy)
	}
	if s.Mode = n.Mode; kind == model.KindRack {
		s.Mode = n.RackMode
	}
	return s
}

// Selects is true of a node that Suture measures and judges.
func (n Nodes) Selects(node *model.Node) bool {
	return n.policy == nil || n.policy.selector.Matches(labels.Set(node.Labels))
}

// Groups names what a node is part of, and must not be left without a usable node.
func (n Nodes) Groups(node *model.Node) []string {
	groups := []string{"the cluster"}
	if zone := node.Labels[zoneLabel]; zone != "" {
		groups = append(groups, "zone "+zone)
	}
	for _, label := range append([]string{n.spec.PoolLabel}, poolLabels...) {
		if pool := node.Labels[label]; pool != "" {
			return append(groups, "pool "+pool)
		}
	}
	return groups
}

// Faulty is true of a condition that tells of a fault. One that is not True is only ever a condition of readiness.
func (n Nodes) Faulty(c model.Condition) bool {
	switch {
	case slices.Contains(n.spec.IgnoredConditions, c.Type):
		return false
	case !c.True:
		return true
	default:
		return slices.Contains(n.spec.FaultConditions, c.Type) || (faultWords.MatchString(c.Type) && !strings.HasPrefix(c.Type, "Deprecated"))
	}
}

// NetworkPlugin is true of the DaemonSet of a well-known CNI.
func NetworkPlugin(owner model.Subject) bool {
	return owner.Kind == model.KindDaemonSet && networkPlugins.MatchString(owner.Name)
}
