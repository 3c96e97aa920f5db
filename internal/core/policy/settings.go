package policy

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

// Settings are the rules for one workload, with every blank filled.
type Settings struct {
	// Source is the policy that has the last word. It is zero where none selects the workload.
	Source model.Subject
	// Invalid says why a policy that may apply could not be understood.
	Invalid error

	Mode         v1alpha1.Mode
	BlockedByPDB v1alpha1.PDBResponse
	ScaleUp      v1alpha1.ScaleUpResponse
	OptInKinds   []string
	Windows      []Window
	DependsOn    []Declaration

	UnreadyFor      time.Duration
	StartWithin     time.Duration
	SteadyAfter     time.Duration
	RetryAfter      time.Duration
	FailuresToLatch int
}

// Declaration is one entry of a policy's dependsOn.
type Declaration struct {
	Policy model.Subject
	Entry  string
}

// Budgets bound all repairs together.
type Budgets struct {
	WorkloadPercent int
	Namespace       int
	Cluster         int
	NodePercent     int
	MassStopPercent int
	NamespaceRuns   int
	ClusterRuns     int
}

// Workload is how many pods of a workload may be replaced at one time.
func (b Budgets) Workload(replicas int) int {
	return max(1, replicas*b.WorkloadPercent/100)
}

// OptedIn is true of a kind of owner whose pods may be replaced.
func (s Settings) OptedIn(kind model.Kind) bool {
	if kind == model.KindDeployment || slices.Contains(s.OptInKinds, string(kind)) {
		return true
	}
	// "StatefulSet" is Kubernetes' own, and not another group's kind of that name.
	return kind.Bare() != string(model.KindStatefulSet) && slices.Contains(s.OptInKinds, kind.Bare())
}

// under lays a policy over the settings so far. Maintenance windows and dependencies add up; all else that the policy sets wins.
func (s Settings) under(p *compiled) Settings {
	s.Source = p.source
	s.Invalid = cmp.Or(s.Invalid, p.invalid)
	s.Mode = cmp.Or(p.rules.Mode, v1alpha1.Observe)
	s.BlockedByPDB = cmp.Or(p.rules.BlockedByPDB, v1alpha1.Wait)
	s.ScaleUp = cmp.Or(p.rules.ScaleUp, s.ScaleUp)
	s.Windows = slices.Concat(s.Windows, p.windows)
	for _, entry := range p.rules.DependsOn {
		s.DependsOn = append(s.DependsOn, Declaration{p.source, entry})
	}
	if p.rules.OptInKinds != nil {
		s.OptInKinds = p.rules.OptInKinds
	}
	t := p.rules.Thresholds
	s.UnreadyFor = durationOr(t.UnreadyFor, s.UnreadyFor)
	s.StartWithin = durationOr(t.StartWithin, s.StartWithin)
	s.SteadyAfter = durationOr(t.SteadyAfter, s.SteadyAfter)
	s.RetryAfter = durationOr(t.RetryAfter, s.RetryAfter)
	s.FailuresToLatch = countOr(t.FailuresToLatch, s.FailuresToLatch)
	return s
}

func (b Budgets) under(set v1alpha1.Budgets) Budgets {
	return Budgets{
		WorkloadPercent: countOr(set.WorkloadPercent, b.WorkloadPercent),
		Namespace:       countOr(set.Namespace, b.Namespace),
		Cluster:         countOr(set.Cluster, b.Cluster),
		NodePercent:     countOr(set.NodePercent, b.NodePercent),
		MassStopPercent: countOr(set.MassStopPercent, b.MassStopPercent),
		NamespaceRuns:   countOr(set.NamespaceRuns, b.NamespaceRuns),
		ClusterRuns:     countOr(set.ClusterRuns, b.ClusterRuns),
	}
}

func durationOr(set *metav1.Duration, otherwise time.Duration) time.Duration {
	if set == nil {
		return otherwise
	}
	return set.Duration
}

func countOr(set *int32, otherwise int) int {
	if set == nil {
		return otherwise
	}
	return int(*set)
}
