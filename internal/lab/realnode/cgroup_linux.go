package realnode

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const cgroupRoot = "/sys/fs/cgroup"

// controllers are those that a node gets. Without name=systemd, containerd cannot watch memory
// and reports OOMKilled as Error.
var controllers = []string{"blkio", "cpu", "cpuacct", "cpuset", "devices", "freezer", "memory", "pids", "name=systemd"}

// cgroup is a place in one cgroup v1 hierarchy.
type cgroup struct {
	// Controllers is the hierarchy's comma-separated list of them.
	Controllers string
	Path        string
}

// ownHierarchies returns this process's cgroups. A node's go below them, and so under their limits.
func ownHierarchies() ([]cgroup, error) {
	table, err := os.ReadFile("/proc/self/cgroup")
	if err != nil {
		return nil, err
	}
	var own []cgroup
	for line := range strings.Lines(string(table)) {
		if fields := strings.SplitN(strings.TrimSpace(line), ":", 3); len(fields) == 3 {
			if group := (cgroup{Controllers: fields[1], Path: fields[2]}); slices.ContainsFunc(controllers, group.has) {
				own = append(own, group)
			}
		}
	}
	if !slices.ContainsFunc(own, func(g cgroup) bool { return g.has("memory") }) {
		return nil, errors.New("real nodes need cgroup v1, which this machine does not use: use simulated nodes")
	}
	return own, nil
}

func (g cgroup) has(controller string) bool {
	return slices.Contains(strings.Split(g.Controllers, ","), controller)
}

func (g cgroup) mountPoint() string {
	return filepath.Join(cgroupRoot, strings.TrimPrefix(g.Controllers, "name="))
}

func (g cgroup) dir() string { return filepath.Join(g.mountPoint(), g.Path) }

// create makes the cgroup, with limits that keep a runaway pod from taking the machine.
func (g cgroup) create() error {
	if err := os.Mkdir(g.dir(), 0o755); err != nil {
		return fmt.Errorf("making a cgroup: %w", err)
	}
	var errs []error
	if g.has("cpuset") { // it starts empty, and then admits no process
		errs = append(errs, g.inherit("cpuset.cpus"), g.inherit("cpuset.mems"))
	}
	if g.has("memory") {
		errs = append(errs, g.set("memory.limit_in_bytes", "3G"))
	}
	if g.has("pids") {
		errs = append(errs, g.set("pids.max", "4096"))
	}
	return errors.Join(errs...)
}

func (g cgroup) inherit(setting string) error {
	value, err := os.ReadFile(filepath.Join(filepath.Dir(g.dir()), setting))
	if err != nil {
		return err
	}
	return g.set(setting, string(value))
}

func (g cgroup) set(setting, value string) error {
	return os.WriteFile(filepath.Join(g.dir(), setting), []byte(value), 0)
}
