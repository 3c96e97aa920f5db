package certs

import (
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"net"
)

// WebhookServer serves as the hosts, which are DNS names or IP addresses, to whoever trusts the Bundle.
func (k *Keeper) WebhookServer(hosts ...string) *tls.Config {
	l := &leaf{keeper: k, template: x509.Certificate{
		Subject:     pkix.Name{CommonName: "suture-webhook"},
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}}
	for _, host := range hosts {
		if ip := net.ParseIP(host); ip != nil {
			l.template.IPAddresses = append(l.template.IPAddresses, ip)
		} else {
			l.template.DNSNames = append(l.template.DNSNames, host)
		}
	}
	return &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: l.forServer}
}
