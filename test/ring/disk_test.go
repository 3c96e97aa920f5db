//go:build e2e && linux

package ring_test

import (
	"os"
	"testing"

	"suture.dev/suture/internal/lab/ring"
	"suture.dev/suture/test/story"
)

func TestTheLeadersDiskIsFull(t *testing.T) {
	r := alone(t).midRepair(story.Rehearsals)
	leader := r.leader()
	wiped := r.watchForWipe(leader.Disk)

	r.Must(leader.Disk.Fill())
	r.Until("a write to fail", wiped)
	r.Must(leader.Disk.Fill()) // the wipe has made room
	r.resume()

	r.judge()
	r.Must(leader.Disk.Free())
	r.whole()
}

func TestTheLeadersDiskIsCorruptedUnderIt(t *testing.T) {
	r := alone(t).midRepair(story.Rehearsals)
	leader := r.leader()
	wiped := r.watchForWipe(leader.Disk)

	r.Must(leader.Disk.Corrupt())
	r.Until("the database to be thrown away", wiped)
	r.resume()

	r.judge()
	r.whole()
}

func TestTheLeaderCrashesAndFindsItsDiskCorrupt(t *testing.T) {
	r := alone(t).midRepair(story.Rehearsals)
	leader := r.leader()
	wiped := r.watchForWipe(leader.Disk)

	leader.Kill()
	r.Must(leader.Disk.Corrupt())
	r.Must(leader.Start(r.Context()))
	r.resume()

	r.Until("the database to be thrown away", wiped)
	r.judge()
	r.whole()
}

// watchForWipe gives a condition that holds once the present database has been removed. No replica may die of it.
func (p play) watchForWipe(disk ring.Disk) func() bool {
	p.T.Helper()
	first, err := os.Stat(disk.Database())
	p.Must(err)
	return func() bool {
		p.Must(p.ring.Err())
		now, err := os.Stat(disk.Database())
		return err != nil || !os.SameFile(first, now)
	}
}
