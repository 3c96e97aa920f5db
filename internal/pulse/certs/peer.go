package certs

import (
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"fmt"
	"net/url"
)

// A member is named by a URI, suture-member://NAME, and a webhook by hosts, so neither's leaf can pass for the other's.
const memberScheme = "suture-member"

// PeerServer serves as the member, and only to members.
//
// Both sides verify in VerifyConnection, against the authorities of the moment. A pool in the config could not follow
// a rotation, and GetConfigForClient would lose what a caller sets on a clone.
func (k *Keeper) PeerServer(name string) *tls.Config {
	return &tls.Config{
		MinVersion:             tls.VersionTLS13,
		GetCertificate:         k.memberLeaf(name).forServer,
		ClientAuth:             tls.RequireAnyClientCert,
		SessionTicketsDisabled: true, // each connection proves that it has a leaf's key
		VerifyConnection: func(state tls.ConnectionState) error {
			_, err := k.verifyMember(state.PeerCertificates, x509.ExtKeyUsageClientAuth)
			return err
		},
	}
}

// PeerClient calls as the member name, and accepts no server but the member peer.
func (k *Keeper) PeerClient(name, peer string) *tls.Config {
	return &tls.Config{
		MinVersion:           tls.VersionTLS13,
		GetClientCertificate: k.memberLeaf(name).forClient,
		InsecureSkipVerify:   true, // VerifyConnection takes the place of the check by host name
		VerifyConnection: func(state tls.ConnectionState) error {
			found, err := k.verifyMember(state.PeerCertificates, x509.ExtKeyUsageServerAuth)
			if err == nil && found != peer {
				return fmt.Errorf("verify the peer: it is member %s, and not %s", found, peer)
			}
			return err
		},
	}
}

// PeerName gives the member at the other end of a connection that was made with PeerServer or PeerClient.
// It is empty until the handshake is complete.
func PeerName(state tls.ConnectionState) string {
	if !state.HandshakeComplete {
		return ""
	}
	return memberIn(state.PeerCertificates)
}

func (k *Keeper) memberLeaf(name string) *leaf {
	return &leaf{keeper: k, template: x509.Certificate{
		Subject:     pkix.Name{CommonName: name},
		URIs:        []*url.URL{{Scheme: memberScheme, Host: name}},
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
	}}
}

func (k *Keeper) verifyMember(chain []*x509.Certificate, use x509.ExtKeyUsage) (string, error) {
	name := memberIn(chain)
	if name == "" {
		return "", errors.New("verify the peer: its certificate names no member")
	}
	if _, err := chain[0].Verify(x509.VerifyOptions{Roots: k.lineage().pool(), KeyUsages: []x509.ExtKeyUsage{use}}); err != nil {
		return "", fmt.Errorf("verify the peer: %w", err)
	}
	return name, nil
}

func memberIn(chain []*x509.Certificate) string {
	if len(chain) == 0 || len(chain[0].URIs) != 1 || chain[0].URIs[0].Scheme != memberScheme {
		return ""
	}
	return chain[0].URIs[0].Host
}
