package operator

import (
	"context"
	"crypto/rand"
	"os"
	"strings"
	"sync"
	"time"

	"suture.dev/suture/internal/act/record"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/evaluate"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/pulse/window"
	"suture.dev/suture/internal/tell/telemetry"
	"suture.dev/suture/internal/tell/trace"
)

// openTeller gives the replica its voice. What it gives sends what is still waiting to be told.
func (r *replica) openTeller(ctx context.Context, metrics *telemetry.Metrics) (stop func(context.Context), err error) {
	name := replicaName()
	traces, err := trace.Open(ctx, name, r.Log)
	if err != nil {
		return nil, err
	}
	events := telemetry.SendEvents(ctx, r.lanes.events, r.monitor.Sick, r.Log)
	r.teller = &telemetry.Teller{Metrics: metrics, Log: r.Log, Events: events, Traces: traces, Replica: name}
	return func(ctx context.Context) {
		var closing sync.WaitGroup
		closing.Go(func() { traces.Close(ctx) })
		events.Close(ctx)
		closing.Wait()
	}, nil
}

// replicaName is new for each process, so that a restarted replica is not taken for the one that died.
func replicaName() string {
	host, _ := os.Hostname() // the name is unique without it
	return host + "_" + strings.ToLower(rand.Text()[:8])
}

func (r *replica) loop() *evaluate.Loop {
	return &evaluate.Loop{
		View: r.view, Watcher: r.watcher, Authority: r.pulse, Teller: r.teller, Interval: r.Interval,
		Repairer: tracedRepairer{r.lanes.repairer(r.view), r.teller.Traces}, Repairs: evaluate.NewCrew(kube.RepairLane.InFlight),
		Runbooks: r.runbooks(), Sleep: r.sleep(),
		Recorder: &record.Store{Cluster: r.lanes.records, Sink: r.view.Apply}, Writes: evaluate.NewCrew(kube.RecordLane.InFlight),
		Escalate: r.notifier().Serve,
	}
}

// tracedRepairer tells of a repair only once it is over, so that tracing takes no time from it.
type tracedRepairer struct {
	evaluate.Repairer
	traces *trace.Tracer
}

func (r tracedRepairer) Repair(ctx context.Context, d model.Decision, w window.Window) (model.Record, error) {
	began := time.Now()
	stored, err := r.Repairer.Repair(ctx, d, w)
	r.traces.Repaired(trace.Repair{
		Decision: d, Window: model.WindowBrief{ID: w.ID(), Issued: w.Issued, Expires: w.Expires}, Fence: w.Fence.String(),
		Began: began, Ended: time.Now(), Stored: stored, Err: err,
	})
	return stored, err
}
