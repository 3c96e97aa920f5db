package policy

import (
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

// Pause gives the pause that holds a namespace for longest, if any holds it now.
func (b *Book) Pause(namespace string, now time.Time) (longest model.Directive, paused bool) {
	for _, d := range b.pauses {
		if Expired(d.Pause, now) || (d.Pause.Namespace != "" && d.Pause.Namespace != namespace) {
			continue
		}
		if d.Pause.Until == nil {
			return d, true
		}
		if !paused || longest.Pause.Until.Before(d.Pause.Until) {
			longest, paused = d, true
		}
	}
	return longest, paused
}

// Expired is true of a pause that has ended by itself.
func Expired(p *v1alpha1.PauseSpec, now time.Time) bool {
	return p.Until != nil && !now.Before(p.Until.Time)
}
