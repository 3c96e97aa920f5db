package report

import (
	"slices"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

// Map is the whole of a cluster in outline, for the page. It has a few words on each subject, and sentences only
// on root causes, so that it stays small in a wide outage.
type Map struct {
	Header
	// Context is the kubeconfig's name for the cluster, and Namespaces are those that are seen. None means all.
	Context    string   `json:"context,omitempty"`
	Namespaces []string `json:"namespaces,omitempty"`
	// Stale is present while the cluster cannot be followed. All else is then as of the header's time.
	Stale string `json:"stale,omitempty"`
	// Leader is empty if no replica leads, and null if that could not be seen.
	Leader    *string    `json:"leader"`
	Pauses    []Pause    `json:"pauses,omitempty"`
	Approvals []Approval `json:"approvals,omitempty"`

	// Incidents have the most urgent first, and then the widest.
	Incidents []Incident `json:"incidents"`
	Ended     []Ended    `json:"ended"`
	// Runbooks have first those that need a person, and then the other busy ones.
	Runbooks []RunbookTile `json:"runbooks,omitempty"`
	// Tiles are every rack, node and workload, and whatever else is in trouble.
	Tiles []Tile `json:"tiles"`
	// Links are the dependencies that bear on the trouble.
	Links []Link `json:"links"`
}

// ID names a subject within a Map: "shop/deployment/web", or "node/worker-3".
type ID string

// IDOf names a subject.
func IDOf(s model.Subject) ID { return ID(s.String()) }

func (o Object) id() ID { return IDOf(o.subject()) }

// Tile is one subject. One that is well has no phase, and a reason only if it is one of sleep.
type Tile struct {
	Object
	// Pods are those that a workload wants, or those that are seen on a node.
	Pods      int `json:"pods,omitempty"`
	ReadyPods int `json:"readyPods,omitempty"`

	Rack     string `json:"rack,omitempty"`
	NotReady bool   `json:"notReady,omitempty"`
	Tainted  bool   `json:"tainted,omitempty"`
	Cordoned bool   `json:"cordoned,omitempty"`

	Phase       string `json:"phase,omitempty"`
	Cause       string `json:"cause,omitempty"`
	Reason      string `json:"reason,omitempty"`
	NeedsPerson bool   `json:"needsPerson,omitempty"`
}

// NewMap lays some findings over an Atlas. The plan is the Snapshot's.
func NewMap(h Header, atlas model.Atlas, s *model.Snapshot, plan model.Plan, findings []Finding) Map {
	status := NewStatus(h, s, s.Namespaces, nil)
	m := Map{
		Header: h, Namespaces: s.Namespaces, Pauses: status.Pauses, Approvals: status.Approvals,
		Incidents: []Incident{}, Ended: []Ended{}, Runbooks: runbookTiles(s), Tiles: tilesOf(atlas),
	}
	places := map[Object]int{}
	for i, t := range m.Tiles {
		places[t.Object] = i
	}
	for _, d := range plan.Decisions {
		if i, placed := places[ObjectOf(d.Patient.Subject)]; placed && model.Reason(d.Status.Reason).OfSleep() {
			m.Tiles[i].Reason = d.Status.Reason
		}
	}
	for _, f := range findings {
		if _, placed := places[f.Object]; !placed {
			places[f.Object], m.Tiles = len(m.Tiles), append(m.Tiles, Tile{Object: f.Object})
		}
		t := &m.Tiles[places[f.Object]]
		t.Phase, t.Cause, t.Reason, t.NeedsPerson = f.Phase, f.Cause, f.Reason, f.NeedsPerson
	}
	for _, in := range incidents(findings) {
		m.Incidents = append(m.Incidents, in.outline())
	}
	m.Links = Links(bearing(NewGraph(h, s, plan).Edges, findings))
	return m
}

func tilesOf(atlas model.Atlas) []Tile {
	tiles, racks := make([]Tile, 0, len(atlas.Nodes)+len(atlas.Workloads)), map[string]bool{"": true}
	for _, n := range atlas.Nodes {
		if !racks[n.Rack] {
			racks[n.Rack], tiles = true, append(tiles, Tile{Object: Object{Kind: string(model.KindRack), Name: n.Rack}})
		}
		tiles = append(tiles, Tile{
			Object: ObjectOf(n.Subject), Pods: n.Pods, ReadyPods: n.ReadyPods, Rack: n.Rack, NotReady: !n.Ready, Tainted: n.Tainted, Cordoned: n.Cordoned,
		})
	}
	for _, w := range atlas.Workloads {
		t := Tile{Object: ObjectOf(w.Subject), Pods: w.Desired, ReadyPods: w.ReadyPods}
		if w.Asleep {
			t.Reason = string(model.ReasonAsleep)
		}
		tiles = append(tiles, t)
	}
	return tiles
}

// Trouble gives a finding on each subject that is not well, by the leader's word where an Explanation would have
// that. Unlike a Diagnosis it keeps what is Ready and not yet steady, so that an incident stays whole to its end.
func Trouble(plan model.Plan, leader Leader, namespaces []string) (findings []Finding) {
	recorded, roots := map[Object][]v1alpha1.Culprit{}, map[model.Subject]bool{}
	for _, d := range plan.Decisions {
		roots[d.Root] = true
	}
	for _, d := range plan.Decisions {
		f := NewExplanation(Header{}, d, leader).Finding
		gone := slices.Contains([]model.Reason{model.ReasonWorkloadGone, model.ReasonNodeGone}, model.Reason(f.Reason))
		if gone || f.Phase == "" || f.Phase == string(v1alpha1.Healthy) {
			continue
		}
		// The root of a cycle blames a dependency too, and stays a root.
		if f.Root = ObjectOf(d.Root); f.Root == (Object{}) && f.blamesAnother() && !roots[d.Patient.Subject] {
			f.Root = f.Culprit
		}
		findings, recorded[f.Object] = append(findings, f), d.Change.Record.Status.Affected
	}
	return bearingOn(namespaces, findings, recorded)
}

// blamesAnother is true of a finding whose culprit can have brought others down too.
func (f Finding) blamesAnother() bool {
	shared := f.Cause == string(v1alpha1.CauseDependency) || f.Culprit.infrastructure() || f.Culprit.Kind == string(model.KindOutage)
	return shared && f.Culprit != f.Object
}

// Incident is a root cause, and what it has brought down. A root with no finding of its own has no phase, and is
// told of in the words of a victim.
type Incident struct {
	Object
	Cause   string    `json:"cause,omitempty"`
	Summary string    `json:"summary,omitempty"`
	Since   time.Time `json:"since,omitzero"`
	Phase   string    `json:"phase,omitempty"`
	Reason  string    `json:"reason"`
	NextAt  time.Time `json:"nextAt,omitzero"`
	// NeedsPerson is true if it or any of its victims does.
	NeedsPerson bool `json:"needsPerson,omitempty"`
	Victims     []ID `json:"victims,omitempty"`
}

func (in *incident) outline() Incident {
	all := in.findings()
	voice := all[0]
	if i := slices.IndexFunc(all, func(f Finding) bool { return f.Culprit == in.root }); in.finding == nil && i >= 0 {
		voice = all[i]
	}
	o := Incident{Object: in.root, Cause: voice.Cause, Summary: voice.Summary, Since: voice.Since, Reason: voice.Reason, NextAt: voice.NextAt}
	if o.NeedsPerson = in.urgency() == 0; in.finding != nil {
		o.Phase = voice.Phase
	}
	for _, f := range in.victims {
		if o.Victims = append(o.Victims, f.id()); !f.Since.IsZero() && f.Since.Before(o.Since) { // a node is blamed only after its pods fail
			o.Since = f.Since
		}
	}
	return o
}
