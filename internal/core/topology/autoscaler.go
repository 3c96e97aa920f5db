package topology

import (
	"slices"
	"time"

	"suture.dev/suture/internal/core/model"
)

type (
	// AutoscalerSeen is a HorizontalPodAutoscaler.
	AutoscalerSeen struct {
		Autoscaler model.Autoscaler
		Target     model.Subject
	}
	// AutoscalerGone is a deleted one.
	AutoscalerGone struct{ Autoscaler model.Subject }

	// RescaleRefused is an autoscaler's warning that it could not set a size. Its status leaves that size out.
	RescaleRefused struct {
		Autoscaler model.Subject
		// UID is the warning's.
		UID  string
		Size int
		At   time.Time
	}
	// RescaleForgotten is the expiry of such a warning.
	RescaleForgotten struct {
		Autoscaler model.Subject
		UID        string
	}
)

func (AutoscalerSeen) event()   {}
func (AutoscalerGone) event()   {}
func (RescaleRefused) event()   {}
func (RescaleForgotten) event() {}

type autoscalers struct {
	// byTarget has each workload's in the order of their names.
	byTarget map[model.Subject][]model.Autoscaler
	targets  map[model.Subject]model.Subject
	// refusals has the latest of each autoscaler.
	refusals map[model.Subject]RescaleRefused
}

func newAutoscalers() autoscalers {
	return autoscalers{map[model.Subject][]model.Autoscaler{}, map[model.Subject]model.Subject{}, map[model.Subject]RescaleRefused{}}
}

func (a autoscalers) apply(event Event) {
	switch e := event.(type) {
	case AutoscalerSeen:
		a.drop(e.Autoscaler.Subject)
		a.targets[e.Autoscaler.Subject] = e.Target
		a.byTarget[e.Target] = append(a.byTarget[e.Target], e.Autoscaler)
		slices.SortFunc(a.byTarget[e.Target], func(a, b model.Autoscaler) int { return a.Compare(b.Subject) })
	case AutoscalerGone:
		a.drop(e.Autoscaler)
	case RescaleRefused:
		if !e.At.Before(a.refusals[e.Autoscaler].At) {
			a.refusals[e.Autoscaler] = e
		}
	case RescaleForgotten:
		if a.refusals[e.Autoscaler].UID == e.UID {
			delete(a.refusals, e.Autoscaler)
		}
	}
}

func (a autoscalers) drop(autoscaler model.Subject) {
	target := a.targets[autoscaler]
	if a.byTarget[target] = slices.DeleteFunc(a.byTarget[target], func(other model.Autoscaler) bool { return other.Subject == autoscaler }); len(a.byTarget[target]) == 0 {
		delete(a.byTarget, target)
	}
	delete(a.targets, autoscaler)
}

// of gives a workload's autoscaler, or nil. Of several, Kubernetes lets none act, so the first will do.
func (a autoscalers) of(workload model.Subject) *model.Autoscaler {
	all := a.byTarget[workload]
	if len(all) == 0 {
		return nil
	}
	first := all[0]
	if refusal, warned := a.refusals[first.Subject]; warned && first.Refused {
		first.Desired = refusal.Size
	}
	return &first
}
