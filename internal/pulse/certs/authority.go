package certs

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"fmt"
	"time"
)

const (
	day           = 24 * time.Hour
	authorityLife = 365 * day
	leafLife      = day
	// skew is how far clocks may differ. Every certificate is dated back by it.
	skew = time.Hour
)

// authority is trusted for as long as it is stored, and signs from signsFrom until its successor does.
type authority struct {
	cert      *x509.Certificate
	key       *ecdsa.PrivateKey
	signsFrom time.Time
}

func newAuthority(now, signsFrom time.Time) (authority, error) {
	cert, key, err := certify(x509.Certificate{
		// The names differ so that a verifier need not try one authority's key on another's leaf.
		Subject:   pkix.Name{CommonName: "suture-ca-" + rand.Text()[:8]},
		NotBefore: now.Add(-skew), NotAfter: now.Add(authorityLife),
		KeyUsage: x509.KeyUsageCertSign, IsCA: true, BasicConstraintsValid: true, MaxPathLenZero: true,
	}, nil)
	if err != nil {
		return authority{}, fmt.Errorf("make a certificate authority: %w", err)
	}
	return authority{cert: cert, key: key, signsFrom: signsFrom}, nil
}

func (a authority) name() string { return a.cert.Subject.CommonName }

func (a authority) valid(now time.Time) bool {
	return !now.Before(a.cert.NotBefore) && now.Before(a.cert.NotAfter)
}

// issue makes a leaf with the names and uses of the template.
func (a authority) issue(template x509.Certificate, now time.Time) (*tls.Certificate, error) {
	template.NotBefore, template.NotAfter = now.Add(-skew), now.Add(leafLife)
	template.KeyUsage = x509.KeyUsageDigitalSignature
	cert, key, err := certify(template, &a)
	if err != nil {
		return nil, fmt.Errorf("issue a certificate for %s: %w", template.Subject.CommonName, err)
	}
	return &tls.Certificate{Certificate: [][]byte{cert.Raw}, PrivateKey: key, Leaf: cert}, nil
}

// certify makes a key and its certificate, which signs itself if there is no issuer.
func certify(template x509.Certificate, issuer *authority) (*x509.Certificate, *ecdsa.PrivateKey, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, nil, err
	}
	if issuer == nil {
		issuer = &authority{cert: &template, key: key}
	}
	der, err := x509.CreateCertificate(rand.Reader, &template, issuer.cert, key.Public(), issuer.key)
	if err != nil {
		return nil, nil, err
	}
	cert, err := x509.ParseCertificate(der)
	return cert, key, err
}
