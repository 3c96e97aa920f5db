package notify

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/kube"
)

// drainBytes of a reply are read and thrown away, so that its connection can serve again.
const drainBytes = 4 << 10

// reply is what came of a call.
type reply struct {
	delivery model.Delivery
	// words say what went wrong. They are Suture's own: a reply, or Go's error, may quote a secret.
	words      string
	retryAfter time.Duration
}

// NewTransport gives one that keeps few connections and bounds what a server may send.
func NewTransport() http.RoundTripper {
	return &http.Transport{Proxy: http.ProxyFromEnvironment, IdleConnTimeout: 30 * time.Second, MaxIdleConns: 100, MaxResponseHeaderBytes: 64 << 10, DisableCompression: true}
}

func (s service) call(ctx context.Context, transport http.RoundTripper, e endpoint, token string, body any) reply {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	request, err := s.request(ctx, e, token, body)
	if err != nil {
		return reply{delivery: model.DeliveryFailed, words: "no request to " + e.name + " could be made"}
	}
	// A transport follows no redirect, which could lead to a host that is not allowed.
	response, err := transport.RoundTrip(request)
	if err != nil {
		return reply{delivery: model.DeliveryFailed, words: e.name + " " + mishap(err)}
	}
	defer response.Body.Close() //nolint:errcheck // the code has said all
	_, _ = io.CopyN(io.Discard, response.Body, drainBytes)

	code := response.StatusCode
	r := reply{
		delivery: model.DeliveryFailed, retryAfter: retryAfter(response.Header.Get("Retry-After")),
		words: strings.TrimSpace(fmt.Sprintf("%s answered %d %s", e.name, code, http.StatusText(code))),
	}
	switch {
	case code/100 == 2:
		return reply{delivery: model.Delivered}
	case code/100 == 3:
		r.words += ", and Suture follows no redirect"
	case code == http.StatusTooManyRequests:
		r.retryAfter = max(r.retryAfter, s.throttled)
	case slices.Contains(s.final, code):
		r.delivery = model.DeliveryRefused
	}
	return r
}

func (s service) request(ctx context.Context, e endpoint, token string, body any) (*http.Request, error) {
	text, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	to := e.url
	if s.path != "" && !strings.HasSuffix(to.Path, "/"+s.path) {
		to = to.JoinPath(s.path)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, to.String(), bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "suture/"+kube.Version)
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	} else if to.User != nil {
		password, _ := to.User.Password()
		request.SetBasicAuth(to.User.Username(), password)
	}
	return request, nil
}

// mishap reads on from the name of a host.
func mishap(err error) string {
	_, unresolved := errors.AsType[*net.DNSError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, plain := errors.AsType[tls.RecordHeaderError](err)
	switch {
	case unresolved:
		return "was not found in DNS"
	case untrusted:
		return "has a certificate that Suture does not trust"
	case plain:
		return "does not speak TLS"
	case errors.Is(err, context.DeadlineExceeded):
		return "did not answer in " + model.Span(callTimeout)
	case errors.Is(err, syscall.ECONNREFUSED):
		return "refused the connection"
	default:
		return "could not be reached, or broke off"
	}
}

// retryAfter reads seconds, or a date. It is not above zero for anything else.
func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(header); err == nil {
		return time.Until(at)
	}
	return 0
}
