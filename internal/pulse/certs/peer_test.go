package certs

import (
	"crypto/tls"
	"strings"
	"testing"
)

func TestMembersKnowEachOtherByName(t *testing.T) {
	c := newCluster(t)
	long := strings.Repeat("b", 63)
	m := meet(c.open().PeerServer("a-0"), c.open().PeerClient(long, "a-0"))
	if m.err != nil {
		t.Fatal(m.err)
	}
	if caller, server := PeerName(m.server), PeerName(m.client); caller != long || server != "a-0" {
		t.Errorf("%q called %q", caller, server)
	}
	if m.client.Version != tls.VersionTLS13 {
		t.Errorf("they spoke %s", tls.VersionName(m.client.Version))
	}
}
