// Package fault keeps the causes of a workload's failures in a directory, out of the API's sight.
// Containers on real nodes mount the directory and simulated nodes read it, so one fault
// serves both.
//
// Each file holds one line:
//
//	<pod UID>          "wedge" or "crash", for that pod alone
//	lifetime           milliseconds that every pod serves before it dies; 0 is a crash at once
//	delay              milliseconds that every container takes to start serving
//	busy               "yes": every container takes all the CPU that it can get
//	*.need             "exits" or "stale", then the namespace/name of a dependency
//	serving.<pod UID>  nothing: the pod itself keeps this mark while it serves
package fault

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

const (
	lifetimeFile = "lifetime"
	delayFile    = "delay"
	busyFile     = "busy"
)

// Ailment is what is wrong with one pod. It follows the UID, so a replacement is free of it.
type Ailment string

const (
	// Wedge keeps a pod running but unready.
	Wedge Ailment = "wedge"
	// Crash makes a pod exit whenever it runs.
	Crash Ailment = "crash"
)

// Dir is one workload's fault directory.
type Dir string

// Of returns the fault directory of a workload, given its cluster's directory.
func Of(cluster, namespace, name string) Dir {
	return Dir(filepath.Join(cluster, "faults", namespace, name))
}

// Root returns the directory that holds those of all the cluster's workloads, by namespace and name.
func (d Dir) Root() string { return filepath.Dir(filepath.Dir(string(d))) }

// Afflict gives one pod an ailment.
func (d Dir) Afflict(pod types.UID, ailment Ailment) error {
	return d.write(string(pod), string(ailment))
}

// Cure takes a pod's ailment away.
func (d Dir) Cure(pod types.UID) error { return d.remove(string(pod)) }

// SetLifetime makes every container exit once it has served for so long.
func (d Dir) SetLifetime(lifetime time.Duration) error {
	return d.writeDuration(lifetimeFile, lifetime)
}

// SetDelay makes every container that starts from now on take so long to serve.
func (d Dir) SetDelay(delay time.Duration) error { return d.writeDuration(delayFile, delay) }

// SetBusy makes every container spin.
func (d Dir) SetBusy() error { return d.write(busyFile, "yes") }

// Mend removes the lifetime, the delay and the load.
func (d Dir) Mend() error {
	return errors.Join(d.remove(lifetimeFile), d.remove(delayFile), d.remove(busyFile))
}

// Faults is everything that is wrong with one pod. The zero value is good health.
type Faults struct {
	Ailment Ailment
	// Mortal says that Lifetime is set.
	Mortal   bool
	Lifetime time.Duration
	Delay    time.Duration
	Busy     bool
	Needs    []Need
	// Node is what its node does to it. No file holds that: a simulated node fills it in.
	Node Node
}

// Read returns a pod's faults. As for the application itself, a file that cannot be read is no fault.
func (d Dir) Read(pod types.UID) Faults {
	faults := Faults{Ailment: Ailment(d.read(string(pod))), Busy: d.read(busyFile) != "", Needs: d.readNeeds()}
	faults.Lifetime, faults.Mortal = d.readDuration(lifetimeFile)
	faults.Delay, _ = d.readDuration(delayFile)
	return faults
}

func (d Dir) path(name string) string { return filepath.Join(string(d), name) }

func (d Dir) read(name string) string {
	line, err := os.ReadFile(d.path(name))
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(line))
}

func (d Dir) readDuration(name string) (time.Duration, bool) {
	milliseconds, err := strconv.Atoi(d.read(name))
	return time.Duration(milliseconds) * time.Millisecond, err == nil
}

func (d Dir) writeDuration(name string, duration time.Duration) error {
	return d.write(name, strconv.FormatInt(max(0, duration.Milliseconds()), 10))
}

// write renames the file into place, so that no reader sees half of it.
func (d Dir) write(name, line string) error {
	defer d.announce()
	draft := d.path("." + name + ".new") // hidden, so that it matches no pattern of the names above
	err := os.MkdirAll(string(d), 0o755)
	if err == nil {
		err = os.WriteFile(draft, []byte(line+"\n"), 0o644)
	}
	if err == nil {
		err = os.Rename(draft, d.path(name))
	}
	if err != nil {
		return fmt.Errorf("setting a fault: %w", err)
	}
	return nil
}

func (d Dir) remove(name string) error {
	defer d.announce()
	if err := os.Remove(d.path(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("clearing a fault: %w", err)
	}
	return nil
}
