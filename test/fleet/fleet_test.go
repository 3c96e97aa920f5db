//go:build e2e

// Package fleet_test plays the incidents that need many nodes: 54 simulated ones in racks of six, with 16 pods each and
// the default thresholds. The times that it logs are measurements, and no test rests on them.
package fleet_test

import (
	"fmt"
	"testing"
	"time"

	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/lab/audit"
	"suture.dev/suture/internal/lab/cluster"
	"suture.dev/suture/internal/lab/stage"
	"suture.dev/suture/test/story"
)

const racks, rackSize, podsEach = 9, 6, 16

var suite = &story.Suite{Patience: 5 * time.Minute, Options: cluster.Options{Nodes: racks * rackSize, RackSize: rackSize}}

func TestMain(m *testing.M) { suite.Main(m, cluster.Simulated) }

// fleet is a story with workloads for each slot of a rack. They have one pod in every rack, on the node in that slot,
// so that pods which leave a node never add to those of a node in another slot.
type fleet struct {
	*story.Story
	slots [rackSize][]story.App
}

// nodeAt counts racks and slots from 0.
func nodeAt(rack, slot int) string { return cluster.NodeName(rack*rackSize + slot + 1) }

// The incidents share one fleet, as it takes two minutes to turn steady.
func TestAFleet(t *testing.T) {
	f := fleet{Story: suite.Begin(t)}
	f.EnforceEverywhere()
	f.fill()
	play := func(name string, incident func(fleet)) {
		t.Run(name, func(t *testing.T) {
			incident(fleet{&story.Story{Suite: suite, T: t, Namespace: f.Namespace}, f.slots})
		})
	}
	play("at rest", fleet.rest)
	play("a burst of crashes taints its node", fleet.bursts)
	play("a rack waits for approval", fleet.badRack)
}

func (f *fleet) fill() {
	for slot := range f.slots {
		var nodes []string
		for rack := range racks {
			nodes = append(nodes, nodeAt(rack, slot))
		}
		for i := range podsEach {
			f.slots[slot] = append(f.slots[slot], f.OneOnEach(fmt.Sprintf("app-%c%02d", 'a'+slot, i), nodes))
		}
	}
	for _, apps := range f.slots {
		f.ReadyOff(apps)
	}
	time.Sleep(policy.Defaults().SteadyAfter + 2*time.Second)
}

// rest lasts for one round of scrapes.
func (f fleet) rest() {
	began := time.Now()
	time.Sleep(time.Minute)

	log, err := f.Audit()
	f.Must(err)
	if writes := log.Writes(stage.User, began).Where(func(e audit.Entry) bool { return e.Resource != "leases" }); len(writes) > 0 {
		f.T.Errorf("these writes were not to a Lease:\n%s", writes)
	}
	f.Says(f.Show("explain", "node/"+nodeAt(racks-1, rackSize-1)), "from kubelet")
}
