package scrape

import (
	"slices"
	"strings"
)

// Neither source says what kind an interface is, so these are the beginnings of the usual names.
var (
	// podLinks are the host's ends of pods' links, whose drops are the pod's own.
	podLinks = []string{"veth", "cali", "lxc", "eni", "azv", "gke", "tap", "vlan"}
	// Bridges and tunnels carry packets that stay on the node, or that are counted again as they leave it.
	bridges = []string{"br", "cbr", "cni", "virbr", "docker", "nerdctl", "podman", "azure", "kube-", "cilium_", "ovs-", "ovn-", "antrea-", "weave", "datapath"}
	tunnels = []string{"tun", "ip6tnl", "vxlan", "genev", "gre", "flannel", "wg", "wireguard"}

	virtual = slices.Concat(podLinks, bridges, tunnels)
)

// ofNode is true of an interface by which packets leave the node. One with a dot is a VLAN on another.
func ofNode(device string) bool {
	return device != "lo" && !strings.Contains(device, ".") &&
		!slices.ContainsFunc(virtual, func(prefix string) bool { return strings.HasPrefix(device, prefix) })
}
