package doctor

import (
	"cmp"
	"fmt"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/report"
)

const (
	mostVoters = 5
	noLeader   = "no replica leads"
)

func controlPlane(f *facts) finding {
	const step = "look at etcd and the API server; Suture goes on by itself once they are well"
	switch sick := f.answer.value.ControlPlane.Sick; {
	case f.stalled:
		return failed("etcd does not answer, so Suture is read-only, and the other checks read the API server's cache").mend(step)
	case sick != "":
		return failed("Suture is read-only: %s", sick).mend(step)
	case f.led() && f.answer.found():
		return ok("the leader finds it well")
	default:
		return ok("it answers this command")
	}
}

func leader(f *facts) finding {
	switch holder := f.holder.value; {
	case !f.holder.found():
		return unseen(f.holder.err)
	case f.led():
		return ok("%s", holder.Identity)
	case f.stalled:
		return notChecked("without etcd no replica can renew the Lease")
	}
	found := failed(noLeader + ", so nothing is repaired")
	if last := f.holder.value.Identity; last != "" {
		found = found.with(last + " has stopped renewing the Lease, unless this machine's clock is ahead of its own")
	}
	if f.tool() == outside {
		return found.mend("start a replica with: suture run")
	}
	return found.mend("mend the replicas; a ring forms within half a minute of their start. If they run, see why none leads with: kubectl logs -n " + home + " deployment/" + name)
}

func ring(f *facts) finding {
	roll := f.holder.value.Roll
	if !f.led() {
		return finding{}
	} else if roll.Epoch == 0 {
		return warning("the leader is of a release that has no ring").mend("upgrade the replicas")
	}
	var found finding
	voters := 0
	for _, m := range roll.Members {
		who := fmt.Sprintf("%s at %s", cmp.Or(m.Replica, "a replica"), m.Address)
		switch m.Role {
		case model.RoleLeader, model.RoleVoter:
			voters++
		case model.RoleJoining:
			found = found.with(who + " is Joining, and has no vote").mend("if it stays so, the leader cannot dial it: let the replicas reach each other at those addresses")
		case model.RoleAbsent:
			found = found.with(who + " is Absent").mend("look at that replica and its node; it rejoins by itself")
		}
	}
	if wanted := min(f.wantedReplicas(), mostVoters); wanted > 2 && voters < wanted { // of two, one stands by
		found = found.with(fmt.Sprintf("the Deployment wants %d replicas", f.wantedReplicas())).
			mend("mend the replicas that are not ready, and let them reach each other's port 7946")
	}
	found.Result, found.Found = report.GradeOK, fmt.Sprintf("%s, which can lose %d without a pause", model.Counted(voters, "voter", "voters"), max(voters-1, 0)/2)
	if len(found.Details) > 0 {
		found.Result = report.GradeWarning
	}
	return found
}
