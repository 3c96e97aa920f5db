// Package wire carries Raft and gRPC between the members of a ring, on one port and under mutual TLS.
package wire

import (
	"fmt"
	"net/netip"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

// Address is where one member is. A call to it fails if another has since taken its port, so no member ever
// answers for one that has gone.
type Address struct {
	Member string
	At     netip.AddrPort
}

// ParseAddress reads member@host:port.
func ParseAddress(text string) (Address, error) {
	member, rest, _ := strings.Cut(text, "@")
	at, err := netip.ParseAddrPort(rest)
	if err != nil || at.Addr().Zone() != "" || len(validation.IsDNS1123Label(member)) > 0 {
		return Address{}, fmt.Errorf("%.100q is not a member's address", text)
	}
	return Address{Member: member, At: at}, nil
}

func (a Address) String() string { return a.Member + "@" + a.At.String() }

// Network makes it a net.Addr.
func (Address) Network() string { return "ring" }
