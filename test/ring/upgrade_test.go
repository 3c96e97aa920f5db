//go:build e2e && linux

package ring_test

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/api/v1alpha1"
)

// The release before the ring chose its leader by client-go's election on this Lease.
var ownLease = metav1.ObjectMeta{Namespace: v1alpha1.SystemNamespace, Name: "suture"}

// longerThanALease is time enough for either side to take a Lease that it wrongly held to be stale.
const longerThanALease = leaseDuration + 3*retryPeriod

func TestAnUpgradeFromAPlainLeaseNeverHasTwoLeaders(t *testing.T) {
	p := alone(t)
	r := p.prepareRepair()
	p.ring.Kill(p.ring.Members()...)
	p.Kubectl("delete", "leases,secrets", "--all", "-n", v1alpha1.SystemNamespace)
	own := p.clientOf(p.OwnKubeconfig)
	old := p.stand(own, ownLease, "old-leader", resigns)
	p.Until("the old release to lead", old.hasWon)

	upgraded := time.Now()
	p.Must(p.ring.Fill(p.Context()))
	r.wedge()
	time.Sleep(longerThanALease)
	if led, evictions := timesLed(p.Replicas(), upgraded), p.Evictions(); len(led) > 0 || len(evictions) > 0 {
		t.Fatalf("while the old release held the Lease, the ring led at %v, and evicted:\n%s", led, evictions)
	}

	old.stop()
	p.leader()
	standby, outlasted := p.stand(own, ownLease, "old-standby", resigns), time.After(longerThanALease)
	r.judge()
	if <-outlasted; standby.hasWon() {
		t.Error("a replica of the old release took the Lease while the ring led")
	}
}
