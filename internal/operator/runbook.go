package operator

import (
	"suture.dev/suture/internal/act/record"
	"suture.dev/suture/internal/act/repair"
	"suture.dev/suture/internal/evaluate"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/sense/inquire"
)

func (r *replica) runbooks() evaluate.Runbooks {
	api, store := repair.API{Cluster: r.lanes.runs, Sink: r.view.Apply}, &record.Store{Cluster: r.lanes.runs, Sink: r.view.Apply}
	guarded := wary{api, r.view.ControlPlane}
	runner := &repair.Runner{Repairer: &repair.Repairer{Cluster: guarded, Editor: waryEditor{api, guarded}}, Runs: store}
	inquirer := &inquire.Inquirer{Cluster: r.lanes.inquiries, Query: r.number, Sink: r.view.Apply}
	return evaluate.Runbooks{Crew: evaluate.NewCrew(kube.RunLane.InFlight), Recorder: store, Act: runner.Act, Ask: inquirer.Ask, Tell: r.teller.Ran}
}
