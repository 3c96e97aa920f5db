// Package pki is a throwaway certificate authority for one lab cluster.
package pki

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"time"

	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

// Pair names the files of a certificate and its key.
type Pair struct{ Cert, Key string }

// Identity is what a certificate says of its holder.
type Identity struct {
	User   string
	Groups []string
	// Hosts are the names and addresses at which it serves.
	Hosts []string
}

// Authority issues certificates into a directory.
type Authority struct {
	// Pair is the authority's own.
	Pair
	dir  string
	root *x509.Certificate
	key  *ecdsa.PrivateKey
}

// New makes an authority that keeps its files in dir.
func New(dir string) (*Authority, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, fmt.Errorf("making the authority's key: %w", err)
	}
	root, err := cert.NewSelfSignedCACert(cert.Config{CommonName: "suture-lab", NotBefore: time.Now().Add(-time.Hour)}, key)
	if err != nil {
		return nil, fmt.Errorf("making the authority's certificate: %w", err)
	}
	a := &Authority{dir: dir, root: root, key: key}
	a.Pair, err = a.write("ca", root.Raw, key)
	return a, err
}

// Issue makes a certificate for both clients and servers, in files called name.
func (a *Authority) Issue(name string, holder Identity) (Pair, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return Pair{}, fmt.Errorf("making a key for %s: %w", name, err)
	}
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: holder.User, Organization: holder.Groups},
		NotBefore:   a.root.NotBefore,
		NotAfter:    time.Now().AddDate(1, 0, 0),
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth, x509.ExtKeyUsageServerAuth},
	}
	for _, host := range holder.Hosts {
		if ip := net.ParseIP(host); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else {
			template.DNSNames = append(template.DNSNames, host)
		}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, a.root, key.Public(), a.key)
	if err != nil {
		return Pair{}, fmt.Errorf("signing a certificate for %s: %w", name, err)
	}
	return a.write(name, der, key)
}

// SelfSigned makes a serving certificate that no authority vouches for, as a kubelet does.
func SelfSigned(host string) (tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return tls.Certificate{}, fmt.Errorf("making a key for %s: %w", host, err)
	}
	own, err := cert.NewSelfSignedCACert(cert.Config{CommonName: host}, key)
	if err != nil {
		return tls.Certificate{}, fmt.Errorf("signing a certificate for %s: %w", host, err)
	}
	return tls.Certificate{Certificate: [][]byte{own.Raw}, PrivateKey: key}, nil
}

func (a *Authority) write(name string, der []byte, key *ecdsa.PrivateKey) (Pair, error) {
	pair := Pair{Cert: filepath.Join(a.dir, name+".crt"), Key: filepath.Join(a.dir, name+".key")}
	keyPEM, err := keyutil.MarshalPrivateKeyToPEM(key)
	if err != nil {
		return Pair{}, fmt.Errorf("encoding the key of %s: %w", name, err)
	}
	certPEM := pem.EncodeToMemory(&pem.Block{Type: cert.CertificateBlockType, Bytes: der})
	return pair, errors.Join(os.WriteFile(pair.Cert, certPEM, 0o600), os.WriteFile(pair.Key, keyPEM, 0o600))
}
