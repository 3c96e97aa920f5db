package doctor

import (
	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/kube/translate"
)

func taints(f *facts) finding {
	var tainted, steps []string
	for _, n := range f.nodes.value.Items {
		for _, t := range n.Spec.Taints {
			if translate.OwnTaint(t) {
				tainted, steps = append(tainted, n.Name), append(steps, "or run: kubectl taint node "+n.Name+" "+v1alpha1.TaintKey+":NoSchedule-")
			}
		}
	}
	has := model.Counted(len(tainted), "node has", "nodes have") + " Suture's taint"
	switch {
	case len(tainted) == 0 && f.absent():
		return finding{}
	case !f.nodes.found():
		return unseen(f.nodes.err)
	case len(tainted) == 0:
		return ok("no node has Suture's taint")
	case f.absent():
		return failed("%s, and no Suture is there to lift it", has).with(tainted...).mend("suture uninstall").mend(steps...)
	case f.leaderless() && !f.stalled:
		return failed("%s, and no replica leads to lift it", has).with(tainted...).mend("bring a leader back").mend(steps...)
	default:
		return ok("%s; suture explain node/NAME says until when", has).with(tainted...)
	}
}
