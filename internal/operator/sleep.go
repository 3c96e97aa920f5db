package operator

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/internal/act/record"
	"suture.dev/suture/internal/act/repair"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/evaluate"
	"suture.dev/suture/internal/kube"
)

func (r *replica) sleep() evaluate.Sleep {
	api := repair.API{Cluster: r.lanes.sleep}
	mover := repair.Mover{
		Paused: api.Paused, Amend: wary{state: r.view.ControlPlane}.amend(api), Sink: r.view.Apply,
		Moved: func(m model.Move) {
			r.Log.Info("sleep", "way", m.Way, "object", m.Target.String(), "patched", m.As != "")
		},
	}
	return evaluate.Sleep{
		Moves: evaluate.NewCrew(policy.SleepTurns), Writes: evaluate.NewCrew(kube.SleepLane.InFlight - policy.SleepTurns),
		Recorder: &record.Store{Cluster: r.lanes.sleep, Sink: r.view.Apply}, Move: mover.Move, Tell: r.teller.Slept,
	}
}

// checkSleep only warns, as healing must go on. The watcher takes SleepInfos up once it may.
func (r *replica) checkSleep(ctx context.Context) {
	var in client.InNamespace
	if len(r.Namespaces) > 0 {
		in = client.InNamespace(r.Namespaces[0])
	}
	switch err := r.watcher.Cluster.List(ctx, &kubegreen.SleepInfoList{}, in, kube.FromCache()); {
	case apierrors.IsNotFound(err):
		r.Log.Warn("nothing can sleep until the cluster has the SleepInfo CRD; run: suture install --crds-only --sleep")
	case apierrors.IsForbidden(err):
		r.Log.Warn("nothing can sleep until Suture may watch SleepInfos; run: suture doctor")
	}
}
