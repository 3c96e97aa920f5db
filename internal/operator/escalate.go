package operator

import (
	"suture.dev/suture/internal/act/record"
	"suture.dev/suture/internal/tell/notify"
)

// notifier has a lane of its own, so that no flood of messages keeps a record waiting.
func (r *replica) notifier() *notify.Notifier {
	return &notify.Notifier{
		View: r.view, Store: &record.Store{Cluster: r.lanes.messages, Sink: r.view.Apply}, Secrets: notify.Granted{Cluster: r.lanes.messages},
		Meter: r.teller, Log: r.Log, Transport: notify.NewTransport(),
	}
}
