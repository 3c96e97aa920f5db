package topology_test

import (
	"slices"
	"testing"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
)

func nodeRef(name string) model.Ref {
	return model.Ref{Subject: model.Subject{Kind: model.KindNode, Name: name}}
}

// answering has five nodes whose kubelets have answered, but for that of the node "new".
func answering() *topology.Graph {
	g := graphOf(topology.NodeSeen{Node: model.Node{Ref: nodeRef("new")}})
	for _, name := range []string{"a", "b", "c", "d", "e"} {
		g.Apply(topology.Several{topology.NodeSeen{Node: model.Node{Ref: nodeRef(name), Ready: true}}, topology.KubeletChecked{Node: name, Answer: topology.Answered}}, epoch)
	}
	return g
}

func misses(names ...string) (events topology.Several) {
	for _, name := range names {
		events = append(events, topology.KubeletChecked{Node: name, Answer: topology.Silent})
	}
	return events
}

func witnessed(voters, missingA int) topology.Witnessed {
	return topology.Witnessed{Voters: voters, Unreached: map[string]int{"a": missingA, "unseen": missingA}}
}

func unreachable(g *topology.Graph, now time.Time) bool {
	return !g.Snapshot(now, nodeRef("a").Subject).Hosts[0].Unreachable.IsZero()
}

func TestAReplicaTestifiesOnlyToWhatItsOwnChecksShow(t *testing.T) {
	for name, c := range map[string]struct {
		first, later topology.Event
		want         []string
	}{
		"one miss":       {misses("a"), misses(), nil},
		"two misses":     {misses("b", "a"), misses("b", "a"), []string{"a", "b"}},
		"never answered": {misses("new"), misses("new"), nil},
		"most silent":    {misses("a", "b", "c", "d"), misses("a"), nil},
		"Lease renewed":  {misses("a", "a"), topology.LeaseSeen{Node: "a", Heartbeat: epoch}, nil},
		"answers again":  {misses("a", "a"), topology.KubeletChecked{Node: "a", Answer: topology.Refused}, nil},
		"deleted":        {misses("a", "a"), topology.NodeGone{Name: "a"}, nil},
		"hearsay":        {misses(), witnessed(5, 4), nil},
	} {
		g, later := answering(), epoch.Add(3*time.Second)
		g.Apply(c.first, epoch)
		g.Apply(c.later, later)
		if got := g.Unreached(later); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestMoreThanHalfOfTheVotersDecideAndAChangeOfVerdictIsUrgent(t *testing.T) {
	g, was := answering(), true
	g.Apply(misses("a", "a"), epoch)
	for _, c := range []struct {
		voters, others int
		want           bool
	}{{1, 0, true}, {5, 0, false}, {5, 1, false}, {5, 2, true}, {5, 99, true}, {4, 1, false}, {3, 1, true}, {3, -1, false}, {0, 0, true}} {
		urgent := g.Apply(witnessed(c.voters, c.others), epoch)
		if got := unreachable(g, epoch); got != c.want || urgent != (was != c.want) {
			t.Errorf("%+v gave %t, and was urgent: %t", c, got, urgent)
		}
		was = c.want
	}
}

func TestARenewalAnswersOnlyTheWitnessesThatCameBeforeIt(t *testing.T) {
	g := answering()
	g.Apply(witnessed(5, 1), epoch)
	g.Apply(topology.LeaseSeen{Node: "a", Heartbeat: epoch}, epoch.Add(10*time.Second))
	now := epoch.Add(11 * time.Second)
	for others, want := range []bool{3: false, 4: true} {
		if g.Apply(witnessed(5, max(1, others)), now); unreachable(g, now) != want {
			t.Errorf("with %d witnesses, one of them stale, it should be unreachable: %t", others, want)
		}
	}
}

func TestALeaderThatReachesABlamedNodeWaitsAMomentForTheOthers(t *testing.T) {
	g := answering()
	status := v1alpha1.HealthStatus{Since: model.Second(epoch), Blame: &v1alpha1.Blame{Grounds: []string{string(model.GroundUnreachable)}}}
	g.Apply(topology.Several{topology.RecordSeen{Record: model.Record{Subject: nodeRef("a").Subject, Version: "1", Status: status}}, witnessed(5, 0)}, epoch)
	if soon, later := unreachable(g, epoch.Add(time.Second)), unreachable(g, epoch.Add(10*time.Second)); !soon || later {
		t.Errorf("it is unreachable at first: %t, and later: %t", soon, later)
	}
}
