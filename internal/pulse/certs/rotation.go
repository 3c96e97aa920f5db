package certs

import (
	"crypto/x509"
	"encoding/pem"
	"slices"
	"time"

	certutil "k8s.io/client-go/util/cert"
)

const (
	// renewBefore is how much of its life an authority has left when it is given a successor.
	renewBefore = 120 * day
	// notice is how long a successor is trusted before it signs, so that every replica and API server has heard of it.
	notice = day
)

// lineage is the authorities that are trusted, oldest first. When each one signs is stored with it, so that replicas
// change over by their clocks, and need not agree on anything more.
type lineage []authority

// rotated gives the lineage as it should be now. It has an authority that is valid.
func (l lineage) rotated(now time.Time) (lineage, error) {
	if !l.usable(now) {
		first, err := newAuthority(now, now)
		return lineage{first}, err
	}
	l = l.withoutRetired(now)
	left := l[len(l)-1].cert.NotAfter.Sub(now)
	if left > renewBefore {
		return l, nil
	}
	// Replicas that come back shortly before the end give what notice they can.
	successor, err := newAuthority(now, now.Add(min(notice, left/2)))
	return append(l, successor), err
}

func (l lineage) usable(now time.Time) bool {
	return slices.ContainsFunc(l, func(a authority) bool { return a.valid(now) })
}

// withoutRetired drops an authority that has expired, or whose last leaf has.
func (l lineage) withoutRetired(now time.Time) lineage {
	var kept lineage
	for i, a := range l {
		succeeded := i+1 < len(l) && l[i+1].valid(now) && now.After(l[i+1].signsFrom.Add(leafLife+skew))
		if !succeeded && now.Before(a.cert.NotAfter) {
			kept = append(kept, a)
		}
	}
	return kept
}

// signer is the latest authority whose time has come. The first needs no notice, whatever the clock of its maker said.
func (l lineage) signer(now time.Time) authority {
	for _, a := range slices.Backward(l) {
		if !now.Before(a.signsFrom) {
			return a
		}
	}
	return l[0]
}

func (l lineage) equal(other lineage) bool {
	return slices.EqualFunc(l, other, func(a, b authority) bool { return a.cert.Equal(b.cert) })
}

func (l lineage) names() []string {
	var names []string
	for _, a := range l {
		names = append(names, a.name())
	}
	return names
}

func (l lineage) pool() *x509.CertPool {
	pool := x509.NewCertPool()
	for _, a := range l {
		pool.AddCert(a.cert)
	}
	return pool
}

func (l lineage) bundle() []byte {
	var bundle []byte
	for _, a := range l {
		bundle = append(bundle, a.certPEM()...)
	}
	return bundle
}

func (a authority) certPEM() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: certutil.CertificateBlockType, Bytes: a.cert.Raw})
}
