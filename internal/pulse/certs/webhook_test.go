package certs

import (
	"crypto/tls"
	"testing"
)

func TestAWebhookServesAsItsHostsAndNoOthers(t *testing.T) {
	k := newCluster(t).open()
	hosts := []string{webhookHost, "127.0.0.1", "::1"}
	server := k.WebhookServer(hosts...)
	for _, host := range hosts {
		caller := apiServer(k.Bundle(), host)
		caller.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
			t.Error("it asked for a client's certificate")
			return &tls.Certificate{}, nil
		}
		if err := meet(server, caller).err; err != nil {
			t.Errorf("as %s: %v", host, err)
		}
	}
	wantError(t, meet(server, apiServer(k.Bundle(), "other.svc")).err, "not other.svc")
}

func TestAMembersLeafIsNoWebhooks(t *testing.T) {
	k := newCluster(t).open()
	server := presenting(k.WebhookServer(), leafOf(k.PeerServer("suture")))
	wantError(t, meet(server, apiServer(k.Bundle(), "suture")).err, "failed to verify certificate")
}
