package evaluate

import "suture.dev/suture/internal/core/model"

// Destinations gives them all, in no order.
func (v *View) Destinations() []*model.Destination {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.graph.Destinations()
}

// Destination gives one, or nil.
func (v *View) Destination(name model.Subject) *model.Destination {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.graph.Destination(name)
}

// Troubles gives what escalation rests on.
func (v *View) Troubles() *model.Troubles {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.graph.Troubles(v.now())
}
