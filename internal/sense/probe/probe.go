package probe

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"syscall"
)

// probe tries an address once, by DNS and then TCP.
func (p *Prober) probe(ctx context.Context, address string) Answer {
	answer := Answer{Address: address}
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		answer.Words = "not a host and port"
		return answer
	}
	var ips []netip.Addr
	if ip, err := netip.ParseAddr(host); err == nil {
		ips = []netip.Addr{ip.Unmap()}
	} else if ips, err = p.resolve(ctx, host); err == nil {
		answer.Resolved = join(ips)
	} else {
		answer.Words = dnsWords(err)
		return answer
	}
	if ips = slices.DeleteFunc(ips, forbidden); len(ips) == 0 {
		answer.Words = "not probed: a link-local, multicast or unspecified address"
	} else if err := p.connectAny(ctx, ips, port); err != nil {
		answer.Words = tcpWords(err)
	} else {
		answer.Up = true
	}
	return answer
}

// forbidden addresses are no one's dependency, and a cloud's metadata service is among them.
// They are judged after DNS and dialled by IP, so no name can lead to one.
func forbidden(ip netip.Addr) bool {
	ip = ip.Unmap().WithZone("")
	return !ip.IsValid() || ip.IsLinkLocalUnicast() || ip.IsMulticast() || ip.IsUnspecified()
}

// resolve gives a name's addresses in order, since servers rotate them.
func (p *Prober) resolve(ctx context.Context, host string) ([]netip.Addr, error) {
	lookup := p.Resolve
	if lookup == nil {
		lookup = net.DefaultResolver.LookupNetIP
	}
	found, err := lookup(ctx, "ip", host)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, &net.DNSError{IsNotFound: true}
	}
	ips := make([]netip.Addr, len(found))
	for i, ip := range found {
		ips[i] = ip.Unmap()
	}
	slices.SortFunc(ips, netip.Addr.Compare)
	return slices.Compact(ips), nil
}

// connectAny dials all at once, so that one that hangs cannot hide one that accepts. If none
// accepts it gives the error of the first in order, not of the quickest, to keep the words stable.
func (p *Prober) connectAny(ctx context.Context, ips []netip.Addr, port string) error {
	dial := p.Dial
	if dial == nil {
		dial = new(net.Dialer).DialContext
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	errs := make([]error, len(ips))
	var dialing sync.WaitGroup
	for i, ip := range ips {
		dialing.Go(func() {
			var conn net.Conn
			if conn, errs[i] = dial(ctx, "tcp", net.JoinHostPort(ip.String(), port)); errs[i] == nil {
				_ = conn.Close() // it accepted, which is all that was asked
				cancel()
			}
		})
	}
	dialing.Wait()
	if slices.Contains(errs, nil) {
		return nil
	}
	return errs[0]
}

func join(ips []netip.Addr) string {
	texts := make([]string, len(ips))
	for i, ip := range ips {
		texts[i] = ip.String()
	}
	return strings.Join(texts, ", ")
}

// dnsWords and tcpWords never repeat an error's text, which names ephemeral ports and resolvers.
func dnsWords(err error) string {
	if dns, ok := errors.AsType[*net.DNSError](err); ok && dns.IsNotFound {
		return "DNS: no such host"
	}
	if timedOut(err) {
		return "DNS: no answer"
	}
	return "DNS: lookup failed"
}

func tcpWords(err error) string {
	if timedOut(err) {
		return "connection timed out"
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno.Error()
	}
	return "connection failed"
}

func timedOut(err error) bool {
	failure, ok := errors.AsType[net.Error](err)
	return ok && failure.Timeout()
}
