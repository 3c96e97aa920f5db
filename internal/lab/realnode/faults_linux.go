package realnode

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"golang.org/x/sys/unix"

	"suture.dev/suture/internal/lab/fault"
)

// rule is an nftables rule, and the hook that it goes on.
type rule struct{ hook, text string }

var rules = map[fault.Cut][]rule{
	// ARP still passes. Without it, the hub would soon answer for the node with "no route to host".
	fault.Cable: {{"prerouting", "iifname eth0 drop"}, {"postrouting", "oifname eth0 drop"}},
	// Probes are refused, as silence would fail them only at their long timeout.
	fault.PodNetwork: {
		{"output", "oifname cni0 meta l4proto tcp reject with tcp reset"},
		{"forward", "drop"},
	},
	fault.KubeletPort: {{"input", "tcp dport 10250 drop"}},
}

// SetCut makes or mends a cut. Each is a table of its own in the node's network namespace.
func (n *Node) SetCut(cut fault.Cut, broken bool) error {
	table := "inet " + string(cut)
	// Only a table that exists can be deleted.
	commands := []string{"add table " + table, "delete table " + table}
	if broken {
		commands = append(commands, "add table "+table)
		for _, r := range rules[cut] {
			commands = append(commands,
				fmt.Sprintf("add chain %s %s { type filter hook %[2]s priority 0; }", table, r.hook),
				fmt.Sprintf("add rule %s %s %s", table, r.hook, r.text))
		}
	}
	return n.network.NFT(context.Background(), commands...)
}

// SetInodeUse makes empty files until that share of the node's inodes is used. Zero removes them.
func (n *Node) SetInodeUse(share float64) error {
	// The filesystem is mounted only in the node's own namespace.
	litter := filepath.Join("/proc", strconv.Itoa(n.Init.PID()), "root", n.config.path(diskDir), "litter")
	if err := os.RemoveAll(litter); err != nil || share == 0 {
		return err
	}
	var disk unix.Statfs_t
	if err := errors.Join(os.Mkdir(litter, 0o700), unix.Statfs(litter, &disk)); err != nil {
		return err
	}
	for i := range int(share*float64(disk.Files)) - int(disk.Files-disk.Ffree) {
		if err := os.WriteFile(filepath.Join(litter, strconv.Itoa(i)), nil, 0o600); err != nil {
			return err
		}
	}
	return nil
}

// Mend undoes every cut, and frees the inodes.
func (n *Node) Mend() error {
	return errors.Join(n.SetCut(fault.Cable, false), n.SetCut(fault.PodNetwork, false), n.SetCut(fault.KubeletPort, false), n.SetInodeUse(0))
}
