package simnode

import (
	"math/rand/v2"
	"net/netip"
	"runtime"
	"sync/atomic"
)

// Addresses hands out the addresses of a cluster's nodes and pods.
type Addresses struct{ nodes, pods atomic.Uint32 }

// NewAddresses begins at a random loopback address, so that two clusters can use the same ports.
func NewAddresses() *Addresses {
	a := &Addresses{}
	a.nodes.Store((1<<8 + rand.Uint32N(253<<8)) << 8)
	return a
}

// node gives a loopback address. Only Linux has more than one.
func (a *Addresses) node() string {
	if runtime.GOOS != "linux" {
		return "127.0.0.1"
	}
	n := a.nodes.Add(1)
	return netip.AddrFrom4([4]byte{127, byte(n >> 16), byte(n >> 8), byte(n)}).String()
}

// pod gives an address at which nothing listens. It is from 198.18.0.0/15, the range for tests, only because the API
// refuses loopback addresses in an EndpointSlice.
func (a *Addresses) pod() string {
	n := a.pods.Add(1)
	return netip.AddrFrom4([4]byte{198, 18 + byte(n>>16&1), byte(n >> 8), byte(n)}).String()
}
