package alerts

import (
	"path/filepath"
	"testing"

	"k8s.io/client-go/util/cert"
)

func TestARenewedCertificateIsServedOnceItsKeyIsThere(t *testing.T) {
	certFile, keyFile := filepath.Join(t.TempDir(), "tls.crt"), filepath.Join(t.TempDir(), "tls.key")
	issue := func(host string) (key string) {
		certPEM, keyPEM, err := cert.GenerateSelfSignedCertKey(host, nil, nil)
		if err != nil {
			t.Fatal(err)
		}
		write(t, certFile, string(certPEM))
		return string(keyPEM)
	}
	if _, err := ServerTLS(certFile, keyFile); err == nil {
		t.Error("it starts with no files")
	}
	write(t, keyFile, issue("old.test"))
	config, err := ServerTLS(certFile, keyFile)
	if err != nil {
		t.Fatal(err)
	}
	serves := func(host string) {
		t.Helper()
		if pair, err := config.GetCertificate(nil); err != nil || pair.Leaf.VerifyHostname(host) != nil {
			t.Errorf("it does not serve %s: %v", host, err)
		}
	}
	key := issue("new.test")
	serves("old.test")
	write(t, keyFile, key)
	serves("new.test")
}
