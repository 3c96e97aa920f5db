package evaluate

import (
	"sync"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
)

// View is where the watcher and the evaluator meet: the graph, behind a lock, with the clock.
type View struct {
	mu     sync.Mutex
	graph  *topology.Graph
	now    func() time.Time
	urgent chan struct{}
	// questions are the latest Snapshot's.
	questions model.Questions
	handOffs  []model.HandOffQuestion
	setup     func([]model.Kubelet) model.Setup
}

// NewView gives a view of an empty graph.
func NewView() *View {
	return &View{graph: topology.New(), now: time.Now, urgent: make(chan struct{}, 1)}
}

// Apply takes in an event. It never waits for an evaluation to end.
func (v *View) Apply(e topology.Event) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.graph.Apply(e, v.now()) {
		v.nudge()
	}
}

// nudge asks for an evaluation before the next is due.
func (v *View) nudge() {
	select {
	case v.urgent <- struct{}{}:
	default:
	}
}

// Snapshot gives the trouble as it is now, and the subjects that are asked for.
func (v *View) Snapshot(also ...model.Subject) *model.Snapshot {
	v.mu.Lock()
	defer v.mu.Unlock()
	s := v.graph.Snapshot(v.now(), also...)
	v.questions = s.Questions
	return s
}

// TakeConfigMaps gives those that are waiting to be read, once.
func (v *View) TakeConfigMaps() (configMaps []model.Subject) {
	v.mu.Lock()
	defer v.mu.Unlock()
	configMaps, v.questions.ConfigMaps = v.questions.ConfigMaps, nil
	return configMaps
}

// Addresses gives those that are worth probing now.
func (v *View) Addresses() []string {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.questions.Addresses
}

// dropQuestions is for a replica that no longer evaluates.
func (v *View) dropQuestions() {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.questions, v.handOffs = model.Questions{}, nil
}

// Find gives the workloads that match, or have a pod that does.
func (v *View) Find(matches func(model.Subject) bool) []model.Subject {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.graph.Find(matches)
}

// Runbooks gives those that exist, without their runs, in no order.
func (v *View) Runbooks() []model.Runbook {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.graph.Runbooks()
}

// Kubelets gives the nodes that are to be measured.
func (v *View) Kubelets() []model.Kubelet {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.graph.Kubelets()
}

// Unreached gives the nodes that this replica finds unreachable by its own checks, in the order of their names.
func (v *View) Unreached() []string {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.graph.Unreached(v.now())
}

// WorkloadOf gives a pod's workload, as a Hold names it.
func (v *View) WorkloadOf(namespace, pod string) (model.Subject, bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.graph.WorkloadOf(namespace, pod)
}

// Exempt is true of a user whom the cluster's policy lets through every hold.
func (v *View) Exempt(user string) bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.graph.Exempt(user)
}

// Signals gives what has been measured on a node.
func (v *View) Signals(node string) (signals model.Signals, measured bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.graph.Signals(node, v.now())
}

// ControlPlane gives the control plane's health.
func (v *View) ControlPlane() model.ControlPlane {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.graph.ControlPlane(v.now())
}

// Hot gives the subjects that have changed most of late, hottest first.
func (v *View) Hot() []model.HotKey {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.graph.Hot(v.now())
}

// Wanting gives the workloads that a Snapshot counts, in no order.
func (v *View) Wanting() []model.Subject {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.graph.Wanting()
}

// Atlas outlines all that there is, well or not.
func (v *View) Atlas() model.Atlas {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.graph.Atlas()
}
