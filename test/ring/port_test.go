//go:build e2e && linux

package ring_test

import (
	"bytes"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"suture.dev/suture/internal/lab/pki"
)

func TestAPeerWithoutOurCertificateIsRefused(t *testing.T) {
	p := beside(t)
	authority, err := pki.New(t.TempDir())
	p.Must(err)
	pair, err := authority.Issue("stranger", pki.Identity{User: "suture", Hosts: []string{"127.0.0.1"}})
	p.Must(err)
	foreign, err := tls.LoadX509KeyPair(pair.Cert, pair.Key)
	p.Must(err)

	for _, m := range p.ring.Members() {
		for what, certificate := range map[string]*tls.Certificate{"no certificate": {}, "another authority's certificate": &foreign} {
			conn := tls.Client(p.connect(m.RingAddress), &tls.Config{
				InsecureSkipVerify:   true, // it is the replica's judgement that is on trial
				GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return certificate, nil },
			})
			_, err := conn.Read(make([]byte, 1)) // in TLS 1.3 a client hears of its refusal only after the handshake
			p.refused(what, err, "remote error: tls")
			p.refused(what, err, "certificate")
		}
	}
}

func TestJunkOnAReplicasPortsCrashesNothing(t *testing.T) {
	p := beside(t)
	noise := make([]byte, 1<<20)
	_, _ = rand.Read(noise) // it never fails

	for _, m := range p.ring.Members() {
		for _, junk := range [][]byte{noise, []byte("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"), append([]byte{0x16, 3, 1, 0xff, 0xff}, noise...)} {
			p.hungUpOn(m.RingAddress, junk)
			p.hungUpOn(m.AdmissionAddress, junk)
		}
		for _, rule := range []string{"window", "hold", "scale"} {
			url := "https://" + m.AdmissionAddress + "/" + rule
			p.turnedAway(url, bytes.NewReader(noise), http.StatusBadRequest)
			p.turnedAway(url, strings.NewReader(`{"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview"}`), http.StatusBadRequest)
			p.turnedAway(url, bytes.NewReader(make([]byte, 16<<20)), http.StatusRequestEntityTooLarge)
		}
	}

	p.whole()
}

func (p play) connect(address string) net.Conn {
	p.T.Helper()
	conn, err := p.Dial(p.Context(), "tcp", address)
	p.Must(err)
	p.T.Cleanup(func() { _ = conn.Close() })
	p.Must(conn.SetDeadline(time.Now().Add(p.Patience)))
	return conn
}

func (p play) hungUpOn(address string, junk []byte) {
	p.T.Helper()
	conn := p.connect(address)
	_, _ = conn.Write(junk) // the replica need not hear it out
	if _, err := io.Copy(io.Discard, conn); errors.Is(err, os.ErrDeadlineExceeded) {
		p.T.Errorf("%s keeps a connection that brought junk", address)
	}
}

func (p play) turnedAway(url string, body io.Reader, want int) {
	p.T.Helper()
	request, err := http.NewRequestWithContext(p.Context(), http.MethodPost, url, body)
	p.Must(err)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Expect", "100-continue") // so that an early answer is not lost in a failed write
	response, err := (&http.Transport{
		TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, ExpectContinueTimeout: p.Patience, DisableKeepAlives: true,
	}).RoundTrip(request)
	p.Must(err)
	if p.Must(response.Body.Close()); response.StatusCode != want {
		p.T.Errorf("%s answered %s, not %d", url, response.Status, want)
	}
}
