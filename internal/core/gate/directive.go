package gate

import (
	"time"

	"suture.dev/suture/internal/core/model"
)

// Suspended is true while no repair of the subject may begin, whatever its state. It asks for no action and no ledger.
func Suspended(c *Case) bool {
	return controlPlane(c).Holds() || validPolicy(c).Holds() || pause(c).Holds() || maintenanceWindow(c).Holds()
}

func controlPlane(c *Case) model.Verdict {
	if c.ControlPlane.Sick == "" {
		return pass
	}
	return hold(model.ReasonControlPlane, "The control plane is sick: %s. Suture is read-only until dry runs pass again.", c.ControlPlane.Sick)
}

func validPolicy(c *Case) model.Verdict {
	if c.Settings.Invalid == nil {
		return pass
	}
	return hold(model.ReasonInvalidPolicy, "A policy that may cover it cannot be understood: %v", c.Settings.Invalid)
}

func pause(c *Case) model.Verdict {
	d, paused := c.Book.Pause(c.Patient.Namespace, c.Now)
	if !paused {
		return pass
	}
	var until time.Time
	if d.Pause.Until != nil {
		until = d.Pause.Until.Time
	}
	why, resume := "", "suture resume"
	if d.Pause.Reason != "" {
		why = " (" + d.Pause.Reason + ")"
	}
	if d.Pause.Namespace != "" {
		resume += " -n " + d.Pause.Namespace
	}
	return holdUntil(until, model.ReasonPaused, "Repairs are paused by %s%s. To go on: %s", d.Short(), why, resume)
}

func maintenanceWindow(c *Case) model.Verdict {
	verdict := pass
	for _, w := range c.Settings.Windows {
		if closes, open := w.OpenUntil(c.Now); open && closes.After(verdict.Until) {
			verdict = holdUntil(closes, model.ReasonMaintenance, "A maintenance window is open, and Suture repairs nothing until it closes.")
		}
	}
	return verdict
}
