package realnode

import (
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// cniDirs are where distributions put the CNI plugins.
var cniDirs = []string{"/usr/lib/cni", "/usr/libexec/cni", "/opt/cni/bin"}

// CheckHost says what keeps this machine from running so many real nodes. It installs nothing.
func CheckHost(nodes int) error {
	if nodes > maxNodes {
		return fmt.Errorf("cannot run %d real nodes: ask for at most %d, or use simulated nodes", nodes, maxNodes)
	}
	if os.Geteuid() != 0 {
		return errors.New("real nodes need root: run as root, or use simulated nodes")
	}
	if missing := missingPackages(); len(missing) > 0 {
		return fmt.Errorf("real nodes need system packages that are missing; on Debian, run: apt-get install %s", strings.Join(missing, " "))
	}
	_, err := ownHierarchies()
	return err
}

func missingPackages() []string {
	var missing []string
	for pkg, present := range map[string]bool{
		"busybox-static":              staticBusybox() != "",
		"containerd":                  onPath("containerd") && onPath("ctr"),
		"containernetworking-plugins": cniDir() != "",
		"iproute2":                    onPath("ip"),
		"mount":                       onPath("mount"),
		"nftables":                    onPath("nft"),
		"runc":                        onPath("runc"),
	} {
		if !present {
			missing = append(missing, pkg)
		}
	}
	slices.Sort(missing)
	return missing
}

func onPath(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

func cniDir() string {
	for _, dir := range cniDirs {
		if onPath(filepath.Join(dir, "bridge")) {
			return dir
		}
	}
	return ""
}

// staticBusybox returns the path of a busybox that runs without libraries, if there is one.
func staticBusybox() string {
	path, err := exec.LookPath("busybox")
	if err != nil {
		return ""
	}
	program, err := elf.Open(path)
	if err != nil {
		return ""
	}
	dynamic := slices.ContainsFunc(program.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP })
	if err := program.Close(); err != nil || dynamic {
		return ""
	}
	return path
}
