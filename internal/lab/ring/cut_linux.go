package ring

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Everything shares one loopback, where addresses do not tell who called. So each connection is marked with the
// group of the member that opened it. Those of the control plane and of the lab itself have no mark.
const unmarked = 0

func (r *Ring) startMarking(ctx context.Context) error {
	return r.network.NFT(ctx, "add table ip callers", "add chain ip callers mark-them { type filter hook output priority 0; }")
}

func (r *Ring) markConnections(ctx context.Context, m *Member) error {
	return r.network.NFT(ctx, fmt.Sprintf("add rule ip callers mark-them meta skgid %d ct state new ct mark set %[1]d", m.group))
}

// link stands for the connections, old and new, that one caller opens to one address.
type link struct {
	caller  uint32
	address string
}

// Cut is a set of connections whose packets vanish, in both directions, until it is mended.
type Cut struct {
	ring  *Ring
	table string
}

// CutFromPeers parts some members from the rest. They still reach each other, the API server and the nodes.
func (r *Ring) CutFromPeers(ctx context.Context, members ...*Member) (Cut, error) {
	var links []link
	for _, m := range members {
		for _, peer := range r.Others(members...) {
			links = append(links, link{m.group, peer.RingAddress}, link{peer.group, m.RingAddress})
		}
	}
	return r.cut(ctx, links)
}

// CutFromAPIServer parts a member from the API server alone, which can then no more call its webhooks.
func (r *Ring) CutFromAPIServer(ctx context.Context, m *Member) (Cut, error) {
	return r.cut(ctx, []link{{m.group, strings.TrimPrefix(r.stage.Config().Host, "https://")}, {unmarked, m.AdmissionAddress}})
}

// CutFromKubelet parts some members from one node's kubelet.
func (r *Ring) CutFromKubelet(ctx context.Context, name string, members ...*Member) (Cut, error) {
	var node corev1.Node
	if err := r.stage.Client().Get(ctx, client.ObjectKey{Name: name}, &node); err != nil {
		return Cut{}, fmt.Errorf("finding the kubelet of %s: %w", name, err)
	}
	i := slices.IndexFunc(node.Status.Addresses, func(a corev1.NodeAddress) bool { return a.Type == corev1.NodeInternalIP })
	if i < 0 {
		return Cut{}, fmt.Errorf("finding the kubelet of %s: it has no InternalIP", name)
	}
	var links []link
	for _, m := range members {
		links = append(links, link{m.group, fmt.Sprint(node.Status.Addresses[i].Address, ":", node.Status.DaemonEndpoints.KubeletEndpoint.Port)})
	}
	return r.cut(ctx, links)
}

// cut drops packets as they arrive, since a sender would be told of those dropped as they leave.
func (r *Ring) cut(ctx context.Context, links []link) (Cut, error) {
	c := Cut{r, fmt.Sprint("ip cut-", r.cuts.Add(1))}
	commands := []string{"add table " + c.table, "add chain " + c.table + " drop-them { type filter hook input priority 0; }"}
	for _, l := range links {
		to, err := netip.ParseAddrPort(l.address)
		if err != nil {
			return Cut{}, fmt.Errorf("cutting the way to %q: %w", l.address, err)
		}
		commands = append(commands, fmt.Sprintf(
			"add rule %s drop-them ct mark %d meta l4proto tcp ct original ip daddr %s ct original proto-dst %d drop",
			c.table, l.caller, to.Addr(), to.Port()))
	}
	return c, r.network.NFT(ctx, commands...)
}

// Mend lets the packets through again. To mend twice is no error.
func (c Cut) Mend(ctx context.Context) error {
	return c.ring.network.NFT(ctx, "add table "+c.table, "delete table "+c.table)
}
