package scrape

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/cert"
)

func readInto(text *string) func(io.Reader) error {
	return func(reply io.Reader) error {
		all, err := io.ReadAll(reply)
		*text = string(all)
		return err
	}
}

func TestAKubeletNeverGetsTheOperatorsToken(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/api/v1/namespaces/suture-system/serviceaccounts/suture-scraper/token" {
			w.Header().Set("Content-Type", "application/json")
			_, _ = io.WriteString(w, `{"status": {"token": "scraper"}}`)
			return
		}
		_, _ = fmt.Fprintf(w, "%q %q %d", r.Header.Get("Authorization"), r.Header.Get("Impersonate-User"), len(r.TLS.PeerCertificates))
	}))
	server.TLS = &tls.Config{ClientAuth: tls.RequestClientCert}
	server.StartTLS()
	defer server.Close()
	certificate, key, err := cert.GenerateSelfSignedCertKey("person", nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	for want, secure := range map[string]rest.TLSClientConfig{
		`"Bearer scraper" "" 0`: {Insecure: true},
		`"" "" 2`:               {Insecure: true, CertData: certificate, KeyData: key},
	} {
		kubelet, err := kubeletEndpoint(&rest.Config{
			Host: server.URL, BearerToken: "operator", Impersonate: rest.ImpersonationConfig{UserName: "other"}, TLSClientConfig: secure,
		})
		var got string
		if err == nil {
			err = kubelet.get(t.Context(), server.URL, readInto(&got))
		}
		if err != nil || got != want {
			t.Errorf("the kubelet saw %s (%v), want %s", got, err, want)
		}
	}
}

type issuer struct {
	issued int
	err    error
	hangs  bool
}

func (i *issuer) CreateToken(ctx context.Context, _ string, r *authenticationv1.TokenRequest, _ metav1.CreateOptions) (*authenticationv1.TokenRequest, error) {
	if i.hangs {
		<-ctx.Done()
		return nil, ctx.Err()
	}
	if i.err == nil {
		i.issued++
	}
	r.Status.Token = fmt.Sprint(i.issued)
	return r, i.err
}

func TestTheTokenIsRenewedAndNeverWaitedForWhileItLasts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		accounts := &issuer{err: apierrors.NewNotFound(schema.GroupResource{}, scraperAccount)}
		code := http.StatusOK
		kubelet := endpoint{timeout: nodeTimeout, limit: maxReply, via: &bearer{accounts: accounts, via: inMemory(func(w http.ResponseWriter, r *http.Request) {
			w.WriteHeader(code)
			_, _ = io.WriteString(w, r.Header.Get("Authorization"))
		})}}
		scrape := func(after time.Duration, want any) {
			t.Helper()
			time.Sleep(after)
			got, began := "", time.Now()
			if err := kubelet.get(t.Context(), "https://127.0.0.1", readInto(&got)); err != nil {
				got = err.Error()
			} else if time.Since(began) > 0 {
				t.Error("the scrape waited")
			}
			if got != fmt.Sprint(want) {
				t.Errorf("got %q, want %q", got, want)
			}
			synctest.Wait()
		}
		scrape(0, errNoAccount)
		accounts.err = nil
		scrape(often, errNoAccount)
		scrape(tokenRetry, "Bearer 1")
		scrape(tokenLasts/2, "Bearer 1")
		scrape(0, "Bearer 2")

		code = http.StatusUnauthorized
		scrape(often, status(code))
		scrape(refusedTokenLasts, status(code))
		code = http.StatusOK
		scrape(0, "Bearer 2")
		scrape(0, "Bearer 3")

		accounts.hangs = true
		scrape(tokenLasts/2, "Bearer 3")
		scrape(tokenLasts/2, errNoToken)
	})
}
