package policy

import (
	"cmp"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/depend"
	"suture.dev/suture/internal/core/model"
)

// Book is a cluster's policies and pauses, ready to be asked.
type Book struct {
	Budgets Budgets
	Nodes   Nodes
	// Probes are the hosts that may be probed.
	Probes      depend.Allowlist
	OutageScope v1alpha1.OutageScope

	cluster     *compiled
	byNamespace map[string][]*compiled // in the order in which they win
	exempt      []string
	pauses      []model.Directive
	invalid     map[model.Subject]error
	// declares is true if any policy has a dependsOn.
	declares bool
}

type compiled struct {
	source   model.Subject
	selector labels.Selector
	terms    int
	rules    v1alpha1.Rules
	windows  []Window
	invalid  error
}

// Open reads the directives of a Snapshot.
func Open(directives []model.Directive) *Book {
	b := &Book{Budgets: DefaultBudgets(), Nodes: DefaultNodes(), byNamespace: map[string][]*compiled{}, invalid: map[model.Subject]error{}}
	for _, d := range directives {
		switch {
		case d.Pause != nil:
			b.pauses = append(b.pauses, d)
		case d.Policy != nil:
			b.byNamespace[d.Namespace] = append(b.byNamespace[d.Namespace], b.compile(d.Subject, d.Policy.Selector, d.Policy.Rules))
		case d.Cluster != nil:
			b.openCluster(d.Subject, d.Cluster)
		}
	}
	for _, policies := range b.byNamespace {
		slices.SortFunc(policies, precedence)
	}
	return b
}

func (b *Book) openCluster(source model.Subject, spec *v1alpha1.ClusterHealingPolicySpec) {
	b.Budgets, b.OutageScope, b.exempt = b.Budgets.under(spec.Budgets), spec.Outages.Scope, spec.Holds.ExemptServiceAccounts
	if w := spec.Workloads; w != nil {
		b.cluster = b.compile(source, w.NamespaceSelector, w.Rules)
	}
	b.openNodes(source, spec)
	var err error
	if b.Probes, err = depend.Allow(spec.Probes.AllowedHosts); err != nil { // nothing is probed, which holds no repair
		b.invalid[source] = fmt.Errorf("%s: probes.allowedHosts: %w", source.Short(), err)
	}
	if _, err := depend.Allow(spec.Escalation.AllowedHosts); err != nil { // the others still hold
		b.invalid[source] = cmp.Or(b.invalid[source], fmt.Errorf("%s: escalation.allowedHosts: %w", source.Short(), err))
	}
}

// precedence puts the narrower selector first, so that an exception beats the rule. Between equals, restraint wins.
func precedence(a, b *compiled) int {
	enforces := func(p *compiled) int {
		if p.rules.Mode == v1alpha1.Enforce {
			return 1
		}
		return 0
	}
	return cmp.Or(b.terms-a.terms, enforces(a)-enforces(b), a.source.Compare(b.source))
}

// For gives a subject's settings. A workload has the defaults, under the cluster's policy, under its namespace's.
func (b *Book) For(p *model.Patient) Settings {
	if p.Kind.Infrastructure() {
		return b.Nodes.settings(p.Kind)
	}
	s := Defaults()
	if b.cluster != nil && b.cluster.selector.Matches(labels.Set(p.NamespaceLabels)) {
		s = s.under(b.cluster)
	}
	for _, policy := range b.byNamespace[p.Namespace] {
		if policy.selector.Matches(labels.Set(p.Labels)) {
			return s.under(policy)
		}
	}
	return s
}

// DependsOn gives that part of a workload's settings, and is quick where no policy has one.
func (b *Book) DependsOn(p *model.Patient) []Declaration {
	if !b.declares {
		return nil
	}
	return b.For(p).DependsOn
}

// Invalid says why a policy could not be understood, or is nil.
func (b *Book) Invalid(policy model.Subject) error { return b.invalid[policy] }

func (b *Book) compile(source model.Subject, selector *v1alpha1.Selector, rules v1alpha1.Rules) *compiled {
	p := &compiled{source: source, rules: rules}
	b.declares = b.declares || len(rules.DependsOn) > 0
	if selector != nil {
		p.terms = len(selector.MatchLabels) + len(selector.MatchExpressions)
	}
	var err error
	if p.selector, err = Selector(selector); err != nil {
		// Nobody can tell what it was meant to select, so it holds all that it might.
		p.selector, p.invalid = labels.Everything(), fmt.Errorf("%s: selector: %w", source.Short(), err)
	}
	for i, spec := range rules.MaintenanceWindows {
		window, err := newWindow(spec)
		if err != nil {
			p.invalid = fmt.Errorf("%s: maintenanceWindows[%d]: %w", source.Short(), i, err)
			continue
		}
		p.windows = append(p.windows, window)
	}
	b.invalid[source] = cmp.Or(b.invalid[source], p.invalid)
	return p
}

// Selector compiles one.
func Selector(s *v1alpha1.Selector) (labels.Selector, error) {
	if s != nil && len(s.MatchLabels)+len(s.MatchExpressions) == 0 {
		return labels.Everything(), nil
	}
	return metav1.LabelSelectorAsSelector(labelSelector(s))
}

// labelSelector keeps nil, which selects nothing, apart from {}, which selects everything.
func labelSelector(s *v1alpha1.Selector) *metav1.LabelSelector {
	if s == nil {
		return nil
	}
	out := &metav1.LabelSelector{MatchLabels: map[string]string{}}
	for key, value := range s.MatchLabels {
		out.MatchLabels[key] = string(value)
	}
	for _, r := range s.MatchExpressions {
		term := metav1.LabelSelectorRequirement{Key: r.Key, Operator: metav1.LabelSelectorOperator(r.Operator)}
		for _, value := range r.Values {
			term.Values = append(term.Values, string(value))
		}
		out.MatchExpressions = append(out.MatchExpressions, term)
	}
	return out
}
