//go:build e2e

package fleet_test

import (
	"fmt"
	"slices"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/lab/audit"
)

func (f fleet) badRack() {
	rack := fmt.Sprint("rack-", racks)
	var members []string
	for slot := range rackSize {
		members = append(members, nodeAt(racks-1, slot))
	}
	bad := members[:policy.RackNodes]

	began := time.Now()
	for _, node := range bad {
		f.Must(f.Node(node).CutPodNetwork())
	}
	if status := f.Stands(model.KindRack, rack, model.ReasonAwaitingApproval); status.Cause != v1alpha1.CauseRack || status.Culprit.Name != rack {
		f.T.Errorf("the cause is %s, %v", status.Cause, status.Culprit)
	}
	f.T.Logf("measured: Rack is named %.1f s after the fault", time.Since(began).Seconds())
	f.Must(f.AwaitTainted(f.Context(), bad...))
	f.Says(f.Show("diagnose"), "rack/"+rack, "suture approve rack/"+rack)
	f.ReadyOff(slices.Concat(f.slots[:len(bad)]...), bad...)
	f.T.Logf("measured: the pods of its three nodes were Ready elsewhere %.1f s after the fault", time.Since(began).Seconds())
	f.Show("explain", "rack/"+rack)
	f.Show("status")
	if writes := f.NodeWrites(began); len(writes) != len(bad) {
		f.T.Errorf("before any approval, Suture's changes to nodes are:\n%s", writes)
	}

	approved := time.Now()
	f.Show("approve", "rack/"+rack)
	f.Must(f.AwaitTainted(f.Context(), members...))
	f.Stands(model.KindRack, rack, model.ReasonTainted)
	f.Evaluations(2)
	writes := f.NodeWrites(approved)
	if len(writes) != rackSize-len(bad) {
		f.T.Fatalf("after the approval, Suture's changes to nodes are:\n%s", writes)
	}
	f.T.Logf("measured: its healthy nodes were tainted %.2f s after suture approve was run", writes[len(writes)-1].Finished.Sub(approved).Seconds())
	if moved := f.Evictions().Where(func(e audit.Entry) bool { return e.Time.After(approved) }); len(moved) > 0 {
		f.T.Errorf("healthy pods were evicted:\n%s", moved)
	}
	f.Says(f.Show("journal", "rack/"+rack), "pproved")
}
