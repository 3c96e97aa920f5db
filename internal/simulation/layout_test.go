package simulation

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

// layout is the cluster of a history, before anything goes wrong.
type layout struct {
	nodes, rackSize int
	// ring gives the leader two followers, which take over from it. Without one it starts again, cold.
	ring bool
	// workloads and rest are the parts of the policy.
	workloads, rest string
	// apps begin with the database. One that has no replicas is left out.
	apps []blueprint
}

type blueprint struct {
	name     string
	replicas int
	warmUp   time.Duration
	traits   []*trait
}

// trait is a way in which an app differs from the plainest. An app has at most one of each group.
type trait struct {
	name string
	give func(*world, *app)
}

var unprobed = &trait{"has no readiness probe", func(_ *world, a *app) { a.unprobed = true }}

var traits = [][]*trait{
	{
		{"declares db", func(w *world, a *app) { a.need(w.db(), declaring("db.shop")) }},
		{"declares db", func(w *world, a *app) { a.need(w.db(), declaring("db.shop")) }},
		{"names db in its env", func(w *world, a *app) { a.need(w.db(), withEnv("DB_HOST", "db.shop")) }},
		{"needs db, and names it nowhere", func(w *world, a *app) { a.needs = []server{w.db()} }},
		{"declares the outside database", func(w *world, a *app) { a.need(w.outside, declaring("tcp://"+outsideAddress)) }},
		{"needs the outside database, and names it nowhere", func(w *world, a *app) { a.needs = []server{w.outside} }},
		nil, nil, nil, nil, nil, nil,
	},
	{{"goes stale", func(_ *world, a *app) { a.goesStale = true }}, nil, nil, nil},
	{{"restarts late", func(_ *world, a *app) { a.lateness = 9 * time.Second }}, nil, nil},
	{
		{"has a PDB", func(_ *world, a *app) { a.budget = &disruptionBudget{policyv1.IfHealthyBudget} }},
		{"has a PDB that lets unready pods go", func(_ *world, a *app) { a.budget = &disruptionBudget{policyv1.AlwaysAllow} }},
		nil, nil, nil, nil,
	},
	append([]*trait{
		{"has a claim", func(_ *world, a *app) { withClaim(a) }},
		{"is recreated", func(_ *world, a *app) { a.recreate, a.rolling = true, false }},
		unprobed,
		{"is autoscaled", func(_ *world, a *app) { autoscaled(a) }},
		{"is a StatefulSet", func(_ *world, a *app) { a.Kind = model.KindStatefulSet }},
		{"is a DaemonSet", func(_ *world, a *app) { a.Kind = model.KindDaemonSet }},
		{"is excluded", func(_ *world, a *app) { a.excluded = true }},
		{"has excluded pods", func(_ *world, a *app) { a.template = excluded }},
		{"is system-critical", func(_ *world, a *app) { a.template = func(p *corev1.Pod) { p.Spec.Priority = new(int32(2e9)) } }},
		{"is in kube-system", func(_ *world, a *app) { a.move("kube-system") }},
		{"is in another namespace", func(_ *world, a *app) { a.move("front") }},
		{"is in another namespace", func(_ *world, a *app) { a.move("front") }},
	}, make([]*trait, 16)...),
}

func excluded(p *corev1.Pod) { p.Annotations = map[string]string{v1alpha1.ExcludeMark: "true"} }

func (a *app) need(s server, naming func(*app)) {
	a.needs = append(a.needs, s)
	naming(a)
}

func (a *app) move(namespace string) { a.Namespace, a.manifest.Namespace = namespace, namespace }

func (w *world) db() *app { return w.apps[0] }

// drawLayout makes most clusters small. Those are the hard ones to judge, and cost the least.
func drawLayout(dice *rand.Rand) layout {
	l := layout{nodes: 3 + dice.IntN(7), rackSize: 3 + dice.IntN(3), ring: dice.IntN(3) == 0}
	switch size := dice.IntN(200); {
	case size == 0:
		l.nodes = 100 + dice.IntN(401)
	case size < 8:
		l.nodes = 25 + dice.IntN(75)
	case size < 48:
		l.nodes = 10 + dice.IntN(15)
	}
	l.workloads = "namespaceSelector: {}, optInKinds: [StatefulSet]" + pick(dice, []string{"", "", ", blockedByPDB: DeleteUnready", ", scaleUp: Hold"})
	l.rest = fmt.Sprintf("nodes: {mode: %s, rackLabel: %s%s}\nracks: {mode: %s}\nbudgets: {%s}\nprobes: {allowedHosts: [pg.example.test]}",
		pick(dice, []string{"Enforce", "Enforce", "Enforce", "Enforce", "Enforce", "Observe"}), rackLabel,
		pick(dice, []string{"", ", clearAfter: 2m", ", clearAfter: 2m", ", handOff: {mode: Enforce, after: 1m, timeout: 5m, " + rebootTemplate + "}"}),
		pick(dice, []string{"Enforce", "Approve"}),
		pick(dice, []string{"", "", "nodePercent: 40", "namespace: 2, cluster: 3, nodePercent: 40"}))
	l.apps = []blueprint{{name: "db", replicas: 1, warmUp: seconds(dice, 0, 40)}}
	if dice.IntN(2) == 0 {
		l.apps[0].traits = []*trait{unprobed}
	}
	for pods, most := 0, l.nodes*(2+dice.IntN(3)); pods < most || len(l.apps) < 4; {
		b := blueprint{name: fmt.Sprint("app", len(l.apps)), replicas: pick(dice, []int{1, 1, 1, 2, 3, 3, 3, 8}), warmUp: seconds(dice, 0, 20)}
		for i, group := range traits {
			// An outage of the database is to be a large one, and not the whole of a large cluster's.
			if t := pick(dice, group); t != nil && (i > 0 || len(l.apps) < 24) {
				b.traits = append(b.traits, t)
			}
		}
		l.apps, pods = append(l.apps, b), pods+b.replicas
	}
	return l
}

// cast is what a layout has been built as. It keeps the places of those that are left out, or deleted.
type cast struct {
	apps  []*app
	nodes []*node
}

func (l layout) policy(mode v1alpha1.Mode) string {
	return fmt.Sprintf("workloads: {mode: %s, %s}\n%s", mode, l.workloads, l.rest)
}

func (l layout) build(w *world) (c cast) {
	w.policy(l.policy(v1alpha1.Enforce))
	w.build(l.nodes, l.rackSize)
	for _, b := range l.apps {
		var a *app
		if b.replicas > 0 {
			a = w.deploy("shop", b.name, b.replicas)
			a.warmUp, a.rolling, a.exposed = b.warmUp, true, a == w.db()
			for _, t := range b.traits {
				t.give(w, a)
			}
			a.wanted, a.sleeps = a.replicas, a.Kind == model.KindDeployment && a.Namespace == "shop"
		}
		c.apps = append(c.apps, a)
	}
	w.db().warmUp, w.restartAt = 0, w.now().Add(warmUp-90*time.Second) // so that all start well, before Suture does
	w.pass(2 * time.Second)
	w.db().warmUp = l.apps[0].warmUp
	w.db().pods[0].started = w.now().Add(-time.Hour)
	if w.downtime = func() time.Duration { return 16 * time.Second }; l.ring {
		w.succession, w.downtime = true, func() time.Duration { return time.Second }
		w.startFollowers(2)
	}
	c.nodes = slices.Clone(w.nodes)
	return c
}

func (l layout) String() string {
	lines := []string{fmt.Sprintf("%d nodes in racks of %d; a ring: %t", l.nodes, l.rackSize, l.ring), l.policy(v1alpha1.Enforce)}
	for _, b := range l.apps {
		words := []string{fmt.Sprintf("%s has %d replicas, which start in %s", b.name, b.replicas, b.warmUp)}
		for _, t := range b.traits {
			words = append(words, t.name)
		}
		if b.replicas > 0 {
			lines = append(lines, strings.Join(words, "; it "))
		}
	}
	return strings.Join(lines, "\n")
}
