package certs

import (
	"crypto/tls"
	"crypto/x509"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"weak"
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

func leafOf(server *tls.Config) *tls.Certificate { return must(server.GetCertificate(nil)) }

// presenting makes a config show the certificate, on either side of a connection.
func presenting(config *tls.Config, cert *tls.Certificate) *tls.Config {
	config.GetCertificate = func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return cert, nil }
	config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return cert, nil }
	return config
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want one that says %q", err, want)
	}
}

func TestAStrangerIsRefusedAsCallerAndAsServer(t *testing.T) {
	k := newCluster(t).open()
	now := time.Now()
	ours := k.lineage().signer(now)
	stolen := *leafOf(k.PeerServer("b"))
	stolen.PrivateKey = leafOf(k.PeerServer("b")).PrivateKey
	foreign := newCluster(t).open()
	withRoot := *leafOf(foreign.PeerServer("b"))
	withRoot.Certificate = append(withRoot.Certificate, foreign.lineage()[0].cert.Raw)

	for name, tc := range map[string]struct {
		cert *tls.Certificate
		want string
	}{
		"another authority's":          {leafOf(foreign.PeerServer("b")), "unknown authority"},
		"one that brings its own root": {&withRoot, "unknown authority"},
		"expired":                      {must(ours.issue(k.memberLeaf("b").template, now.Add(-leafLife-time.Minute))), "expired"},
		"a webhook's":                  {leafOf(k.WebhookServer("b", "suture-member://b")), "names no member"},
		"one without its key":          {&stolen, "invalid signature"},
	} {
		t.Run(name, func(t *testing.T) {
			asCaller := meet(k.PeerServer("a"), presenting(k.PeerClient("b", "a"), tc.cert))
			wantError(t, asCaller.err, tc.want)
			asServer := meet(presenting(k.PeerServer("b"), tc.cert), k.PeerClient("a", "b"))
			wantError(t, asServer.err, tc.want)
			if got := PeerName(asCaller.server) + PeerName(asServer.client); got != "" {
				t.Errorf("it is named %q", got)
			}
		})
	}
}

func TestACallerWithNoCertificateIsRefused(t *testing.T) {
	k := newCluster(t).open()
	wantError(t, meet(k.PeerServer("a"), presenting(k.PeerClient("b", "a"), &tls.Certificate{})).err, "didn't provide a certificate")
}

func TestAServerThatIsAnotherMemberIsRefused(t *testing.T) {
	k := newCluster(t).open()
	wantError(t, meet(k.PeerServer("c"), k.PeerClient("a", "b")).err, "it is member c, and not b")
}

func TestPeersRefuseAnOlderTLS(t *testing.T) {
	k := newCluster(t).open()
	old := func(c *tls.Config) *tls.Config {
		c.MinVersion, c.MaxVersion = tls.VersionTLS12, tls.VersionTLS12
		return c
	}
	wantError(t, meet(k.PeerServer("a"), old(k.PeerClient("b", "a"))).err, "protocol version")
	wantError(t, meet(old(k.PeerServer("a")), k.PeerClient("b", "a")).err, "protocol version")
}

func TestClonesKeepTheirProtocolsAndFollowANewAuthority(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCluster(t)
		server, caller := c.start().PeerServer("a").Clone(), c.start().PeerClient("b", "a").Clone()
		server.NextProtos, caller.NextProtos = []string{"raft", "h2"}, []string{"h2"}
		caller.ServerName = "127.0.0.1" // as gRPC sets it
		issuers := map[string]bool{}
		for range 2 {
			m := meet(server, caller)
			if m.err != nil || m.server.NegotiatedProtocol != "h2" {
				t.Fatalf("protocol %q, error %v", m.server.NegotiatedProtocol, m.err)
			}
			issuers[m.client.PeerCertificates[0].Issuer.CommonName] = true
			c.deleteSecret()
			pass(period)
		}
		if len(issuers) != 2 {
			t.Errorf("the issuers were %v", issuers)
		}
	})
}

func TestClocksMayDifferByTheSkew(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k := newCluster(t).open()
		cert := leafOf(k.PeerServer("a")).Leaf
		// The leaf is shown from now until half its life is over.
		for _, at := range []time.Duration{-time.Hour, leafLife/2 + time.Hour} {
			if _, err := cert.Verify(x509.VerifyOptions{Roots: k.lineage().pool(), CurrentTime: time.Now().Add(at)}); err != nil {
				t.Errorf("after %s: %v", at, err)
			}
		}
	})
}

func TestALeafServesForHalfItsLife(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := newCluster(t).open().PeerServer("a")
		first := leafOf(server)
		pass(12*time.Hour - time.Second)
		if leafOf(server) != first {
			t.Error("it was replaced early")
		}
		pass(time.Second)
		if leafOf(server) == first {
			t.Error("it was not replaced")
		}
	})
}

func TestALeafGoesWithItsConfig(t *testing.T) {
	k := newCluster(t).open()
	leaf := weak.Make(leafOf(k.PeerServer("a")))
	runtime.GC()
	if leaf.Value() != nil {
		t.Error("something still holds the leaf")
	}
	runtime.KeepAlive(k)
}
