package probe

import (
	"context"
	"errors"
	"io"
	"net"
	"net/netip"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
)

type (
	resolver = func(context.Context, string, string) ([]netip.Addr, error)
	dialer   = func(context.Context, string, string) (net.Conn, error)
)

func resolvesTo(list string) resolver {
	return func(context.Context, string, string) (ips []netip.Addr, _ error) {
		for text := range strings.FieldsSeq(list) {
			ips = append(ips, netip.MustParseAddr(text))
		}
		return ips, nil
	}
}

func failsWith(err error) resolver {
	return func(context.Context, string, string) ([]netip.Addr, error) { return nil, err }
}

// pretend is a network in memory, where 127.0.0.1 hangs, 127.0.0.2 refuses, and the rest accept.
func pretend(ctx context.Context, _, address string) (net.Conn, error) {
	switch host, _, _ := net.SplitHostPort(address); host {
	case "127.0.0.1":
		<-ctx.Done()
		return nil, ctx.Err()
	case "127.0.0.2":
		return nil, &net.OpError{Op: "dial", Err: syscall.ECONNREFUSED}
	}
	conn, _ := net.Pipe()
	return conn, nil
}

func TestOneProbe(t *testing.T) {
	for name, c := range map[string]struct {
		resolve resolver
		want    Answer
	}{
		"any accepts": {resolvesTo("127.0.0.3 ::ffff:127.0.0.1 127.0.0.2 127.0.0.1"), Answer{Up: true, Resolved: "127.0.0.1, 127.0.0.2, 127.0.0.3"}},
		"refused":     {resolvesTo("127.0.0.2"), Answer{Words: "connection refused", Resolved: "127.0.0.2"}},
		"hangs":       {resolvesTo("127.0.0.2 127.0.0.1"), Answer{Words: "connection timed out", Resolved: "127.0.0.1, 127.0.0.2"}},
		"no records":  {resolvesTo(""), Answer{Words: "DNS: no such host"}},
		"no name":     {failsWith(&net.DNSError{IsNotFound: true, Server: "127.0.0.53:53"}), Answer{Words: "DNS: no such host"}},
		"slow DNS":    {failsWith(&net.DNSError{IsTimeout: true}), Answer{Words: "DNS: no answer"}},
		"broken DNS":  {failsWith(errors.New("read udp 127.0.0.1:41234")), Answer{Words: "DNS: lookup failed"}},
		"forbidden":   {resolvesTo("fe80::1"), Answer{Words: "not probed: a link-local, multicast or unspecified address", Resolved: "fe80::1"}},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), timeout)
			defer cancel()
			c.want.Address = "pg.example.test:5432"
			if got := (&Prober{Resolve: c.resolve, Dial: pretend}).probe(ctx, c.want.Address); got != c.want {
				t.Errorf("%s: got %+v, want %+v", name, got, c.want)
			}
		})
	}
}

func TestForbidden(t *testing.T) {
	for list, want := range map[string]bool{
		"169.254.0.1 ::ffff:169.254.0.1 fe80::1 fe80::1%eth0 224.0.0.1 ff02::1 0.0.0.0 :: ::%eth0 ::ffff:0.0.0.0": true,
		"127.0.0.1 ::1 10.0.0.1 192.0.2.1 2001:db8::1":                                                            false,
	} {
		for ip := range strings.FieldsSeq(list) {
			if forbidden(netip.MustParseAddr(ip)) != want {
				t.Errorf("forbidden(%s) is not %v", ip, want)
			}
		}
	}
}

func TestARealListenerHearsNothing(t *testing.T) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := listener.Addr().String()
	prober := &Prober{Resolve: failsWith(errors.New("an IP needs no DNS"))}
	if got := prober.probe(t.Context(), address); got != (Answer{Address: address, Up: true}) {
		t.Fatalf("while it listens: %+v", got)
	}
	conn, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	if heard, err := io.ReadAll(conn); len(heard) > 0 || err != nil {
		t.Errorf("it heard %q, %v", heard, err)
	}
	if err := errors.Join(conn.Close(), listener.Close()); err != nil {
		t.Fatal(err)
	}
	if got := prober.probe(t.Context(), address); got != (Answer{Address: address, Words: "connection refused"}) {
		t.Errorf("once it has closed: %+v", got)
	}
}
