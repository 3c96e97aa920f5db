package operator

import (
	"cmp"
	"net/http"

	"k8s.io/client-go/transport"

	"suture.dev/suture/internal/act/record"
	"suture.dev/suture/internal/act/repair"
	"suture.dev/suture/internal/evaluate"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/sense/strain"
	"suture.dev/suture/internal/tell/telemetry"
)

// lanes are the replica's connections, one for each share of the budget.
type lanes struct{ repairs, records, events, ring, admission, runs, inquiries, messages, sleep *kube.Cluster }

func openLanes(cluster *kube.Cluster, monitor *strain.Monitor, metrics *telemetry.Metrics) (l lanes, err error) {
	through := func(watch transport.WrapperFunc) func(string, kube.Lane) *kube.Cluster {
		return func(name string, lane kube.Lane) *kube.Cluster {
			meter := func(next http.RoundTripper) http.RoundTripper {
				return metrics.MeterCalls(name, strain.Particular, next)
			}
			c, failure := cluster.In(lane, transport.Wrappers(meter, watch))
			err = cmp.Or(err, failure)
			return c
		}
	}
	open, unwatched := through(monitor.Observe), through(nil)
	l = lanes{
		repairs: open("repairs", kube.RepairLane), records: open("records", kube.RecordLane), events: open("events", kube.EventLane),
		// These call what teams name, such as an aggregated API that is down, and that must not stop all healing.
		runs: unwatched("runs", kube.RunLane), inquiries: unwatched("inquiries", kube.InquiryLane), messages: unwatched("messages", kube.MessageLane),
		sleep: unwatched("sleep", kube.SleepLane),
		ring:  open("ring", kube.RingLane), admission: open("admission", kube.AdmissionLane),
	}
	return l, err
}

// repairer writes its intents and outcomes in its own lane too.
func (l lanes) repairer(view *evaluate.View) *repair.Repairer {
	return &repair.Repairer{
		Cluster: wary{repair.API{Cluster: l.repairs, Sink: view.Apply}, view.ControlPlane},
		Records: &record.Store{Cluster: l.repairs, Sink: view.Apply},
		Editor:  waryEditor{repair.API{Cluster: l.runs}, wary{state: view.ControlPlane}},
	}
}
