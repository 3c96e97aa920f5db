package report

import (
	"slices"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

// statusLate is how long after a turn a status that has not followed it shows that nobody keeps it.
const statusLate = 2 * time.Minute

// Keeper is what a command could learn of the replica that serves SleepInfos. The zero Keeper has learnt nothing.
type Keeper struct {
	Leaderless bool
	// Setup is the leader's, if it has answered.
	Setup model.Setup
	// NoRecords is true if the SleepRecords could not be read.
	NoRecords bool
}

// Lacks says why no replica serves a namespace's SleepInfos. It is empty if one does, or may.
func (k Keeper) Lacks(namespace string) string {
	switch {
	case k.Leaderless:
		return "No replica of Suture leads."
	case k.Setup.Release == "":
		return ""
	case !k.Setup.Sleep:
		return "Suture runs with sleep off."
	case len(k.Setup.Namespaces) > 0 && !slices.Contains(k.Setup.Namespaces, namespace):
		return "Suture does not watch namespace " + namespace + "."
	default:
		return ""
	}
}

// Unserved says why no replica acts on a SleepInfo, if none does. What the leader does not tell may show in what it has not written.
func (k Keeper) Unserved(d *model.Dormitory, info *model.SleepInfo, now time.Time) string {
	// Under kube-green's CRD only the record shows that it was seen, and that has nothing of an invalid one.
	mayBeRemembered := k.NoRecords || info.Timetable == nil ||
		slices.ContainsFunc(d.Record.Spec.Schedules, func(m v1alpha1.ScheduleMemory) bool { return m.Name == info.Name })
	switch next := info.Status.NextAt.Time; {
	case k.Lacks(d.Namespace) != "":
		return k.Lacks(d.Namespace)
	case len(info.Status.Conditions) == 0 && !mayBeRemembered:
		return "No replica that has sleep on has seen it yet."
	case len(info.Status.Conditions) == 0 && k.NoRecords && k.Setup.Release == "":
		return "It has no status, so no replica that has sleep on has seen it yet, unless the CRD is kube-green's."
	case !next.IsZero() && now.Sub(next) > statusLate:
		return "No replica has kept its status since its turn of " + next.UTC().Format(time.RFC3339) + "."
	default:
		return ""
	}
}
