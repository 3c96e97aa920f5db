package alerts

import (
	"crypto/sha256"
	"crypto/subtle"
	"crypto/tls"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
)

// TokenFile names a file of bearer tokens, one on each line, so that a new one can be added before the old one goes.
// It is read for each post.
type TokenFile string

// Check fails if the file would admit no one.
func (f TokenFile) Check() error {
	_, err := f.admits("")
	return err
}

// admits compares hashes, so that its time tells neither a token's bytes nor its length.
func (f TokenFile) admits(authorization string) (bool, error) {
	text, err := os.ReadFile(string(f))
	if err != nil {
		return false, err
	}
	tokens := strings.Fields(string(text))
	if len(tokens) == 0 {
		return false, fmt.Errorf("%s has no token", f)
	}
	scheme, token, _ := strings.Cut(authorization, " ")
	given, matches := sha256.Sum256([]byte(strings.TrimSpace(token))), 0
	for _, token := range tokens {
		known := sha256.Sum256([]byte(token))
		matches |= subtle.ConstantTimeCompare(given[:], known[:])
	}
	return matches == 1 && strings.EqualFold(scheme, "Bearer"), nil
}

// ServerTLS reads the files for each connection. While they are no pair, as in the midst of a renewal, it serves the last that was.
func ServerTLS(certFile, keyFile string) (*tls.Config, error) {
	var last atomic.Pointer[tls.Certificate]
	load := func() error {
		pair, err := tls.LoadX509KeyPair(certFile, keyFile)
		if err == nil {
			last.Store(&pair)
		}
		return err
	}
	if err := load(); err != nil {
		return nil, err
	}
	return &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		_ = load()
		return last.Load(), nil
	}}, nil
}
