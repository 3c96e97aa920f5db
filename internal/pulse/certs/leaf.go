package certs

import (
	"crypto/tls"
	"crypto/x509"
	"sync"
	"time"
)

// leaf is a certificate that is issued when a handshake needs it. Only its configs refer to it, so it goes when they do.
type leaf struct {
	keeper   *Keeper
	template x509.Certificate

	mu     sync.Mutex
	issued *tls.Certificate
	issuer *x509.Certificate
}

func (l *leaf) current() (*tls.Certificate, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	signer := l.keeper.lineage().signer(now)
	if !signer.cert.Equal(l.issuer) || !l.fresh(now) {
		issued, err := signer.issue(l.template, now)
		if err != nil {
			return nil, err
		}
		l.issued, l.issuer = issued, signer.cert
	}
	return l.issued, nil
}

// fresh is true for the first half of the leaf's life, and false if the clock has been set back to before it.
func (l *leaf) fresh(now time.Time) bool {
	age := now.Sub(l.issued.Leaf.NotBefore.Add(skew))
	return age >= 0 && age < leafLife/2
}

func (l *leaf) forServer(*tls.ClientHelloInfo) (*tls.Certificate, error) { return l.current() }

func (l *leaf) forClient(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return l.current() }
