package gate

import (
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// sleepGates are what a write to a sleeper meets. A wake meets only the last two, which say when, and never whether.
var sleepGates = []Gate{
	{"control_plane", func(c *Case) bool { return !c.Action.Undo }, controlPlane},
	{"protected_target", putsToSleep, protectedTarget},
	{"valid_policy", putsToSleep, validPolicy},
	{"pause", putsToSleep, pause},
	{"maintenance_window", putsToSleep, maintenanceWindow},
	{"due", always, func(c *Case) model.Verdict { return c.Action.Wait }},
	{"write_budget", always, writeBudget},
}

// putsToSleep is false of a take-over too, which only notes what a sleeping object is to wake to.
func putsToSleep(c *Case) bool { return !c.Action.Undo && len(c.Action.Edit.Changes) > 0 }

// writeBudget keeps a window short, and gives each namespace its turn.
func writeBudget(c *Case) model.Verdict {
	if n := len(c.Taken); c.Patient.Errand.Running || n >= policy.SleepBatch || (n == 0 && c.Ledger.SleepTurns >= policy.SleepTurns) {
		return model.Verdict{Reason: model.ReasonWriteBudget, Message: "It waits for its turn."}
	}
	return pass
}
