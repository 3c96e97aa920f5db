package scrape

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"syscall"
	"time"

	"suture.dev/suture/internal/core/model"
)

// A fault is what is wrong with a source, in words that follow its name. Only faults reach a Why, because
// other errors may hold a port, a password or a piece of the reply.
type fault string

func (f fault) Error() string { return string(f) }

const (
	errMalformed fault = "gave a malformed reply"
	errCutShort  fault = "gave a reply that was cut short"
	errEnormous  fault = "gave a reply that is too large"
	errNumber    fault = "gave a value that is negative, infinite or not a number"
	errBackwards fault = "gave a counter that went backwards"
	errFirst     fault = "has given one sample, and a rate needs two"
	errNotYet    fault = "has not answered yet"
	errRefuses   fault = "refuses connections"
	errUnreached fault = "cannot be reached"
)

func errSlow(timeout time.Duration) fault {
	return fault("did not answer in full within " + model.Span(timeout))
}

// A status is the code of a reply that is not 200.
type status int

func (s status) Error() string { return fmt.Sprintf("answered with HTTP status %d", int(s)) }

// An endpoint is one kind of server, and the bounds on its replies.
type endpoint struct {
	name string
	// via is used with no http.Client, so no redirect is followed.
	via     http.RoundTripper
	timeout time.Duration
	// limit is in bytes, after decompression.
	limit int64
	// refusals say what to do about the statuses that a person can mend.
	refusals map[status]fault
	// absences are the faults which mean that an install goes without it, as it may.
	absences []error
	// hangUp keeps no connection, whose buffers would be held until it had long been idle.
	hangUp bool
}

// direct uses no proxy, and keeps a connection only for as long as it takes a suspect to be scraped again.
func direct(secure *tls.Config) *http.Transport {
	return &http.Transport{
		DialContext: (&net.Dialer{Timeout: centralTimeout}).DialContext, TLSClientConfig: secure,
		TLSHandshakeTimeout: centralTimeout, IdleConnTimeout: 2 * often, MaxResponseHeaderBytes: 64 << 10,
	}
}

// get streams a reply to read. Its error is a fault or a status.
func (e endpoint) get(ctx context.Context, url string, read func(io.Reader) error) error {
	ctx, cancel := context.WithTimeout(ctx, e.timeout)
	defer cancel()
	err := e.stream(ctx, url, read)
	if err != nil && ctx.Err() != nil {
		return errSlow(e.timeout)
	}
	return err
}

func (e endpoint) stream(ctx context.Context, url string, read func(io.Reader) error) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, http.NoBody)
	if err != nil {
		return fault("has no valid address")
	}
	request.Close = e.hangUp
	if user := request.URL.User; user != nil {
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
	}
	reply, err := e.via.RoundTrip(request)
	if err != nil {
		return unreached(err)
	}
	defer reply.Body.Close() //nolint:errcheck // it was only read
	if reply.StatusCode != http.StatusOK {
		return status(reply.StatusCode)
	}
	body := &bounded{from: reply.Body, left: e.limit}
	err = read(body)
	if _, worded := errors.AsType[fault](err); err != nil && !worded {
		err = errMalformed
	}
	return cmp.Or(body.broke, err)
}

func unreached(err error) fault {
	if worded, ok := errors.AsType[fault](err); ok {
		return worded
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "has a certificate that is not trusted"
	}
	if errors.Is(err, syscall.ECONNREFUSED) {
		return errRefuses
	}
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "dial" {
		return errUnreached
	}
	return "hung up, or does not speak the protocol"
}

// bounded remembers why a reply broke off, which a parser would take for bad syntax.
type bounded struct {
	from  io.Reader
	left  int64
	broke error
}

func (b *bounded) Read(p []byte) (int, error) {
	n, err := b.from.Read(p)
	if b.left -= int64(n); b.left < 0 {
		b.broke = errEnormous
		return 0, b.broke
	}
	if err != nil && !errors.Is(err, io.EOF) {
		b.broke = errCutShort
	}
	return n, err
}

// blame makes a whole sentence of a fault or a status.
func (e endpoint) blame(err error) error {
	if code, ok := errors.AsType[status](err); ok && e.refusals[code] != "" {
		err = e.refusals[code]
	}
	return fmt.Errorf("%s %w", e.name, err)
}

// A figure is a value and when it was learned, or the fault that leaves none.
type figure struct {
	value float64
	at    time.Time
	err   error
}

func (e endpoint) reading(f figure) model.Reading {
	if f.err != nil {
		return model.Unknown(e.blame(f.err).Error())
	}
	return model.Known(f.value, f.at, e.name)
}

// higher prefers a known figure, and of two unknown ones the first.
func higher(a, b figure) figure {
	if b.err == nil && (a.err != nil || b.value > a.value) {
		return b
	}
	return a
}
