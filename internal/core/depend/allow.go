package depend

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"suture.dev/suture/internal/core/model"
)

// Allowlist is the outside hosts that Suture may connect to. The zero value permits nothing.
type Allowlist struct{ rules []rule }

// A rule has one of name, suffix and network. Port 0 is any port.
type rule struct {
	name, suffix string
	network      netip.Prefix
	port         uint16
}

// Allow reads patterns: a host name, "*.example.test", an IP or a CIDR, each with an optional port.
// The error names every malformed pattern, and the list still holds the others.
func Allow(patterns []string) (Allowlist, error) {
	var list Allowlist
	var errs []error
	for _, pattern := range patterns {
		if rule, ok := readRule(strings.ToLower(strings.TrimSpace(pattern))); ok {
			list.rules = append(list.rules, rule)
		} else {
			errs = append(errs, fmt.Errorf("cannot allow %q: write HOST, *.DOMAIN, an IP or a CIDR, with :PORT if you like", quotable(pattern)))
		}
	}
	return list, errors.Join(errs...)
}

func readRule(pattern string) (rule, bool) {
	// A bare IPv6 address is whole: its last group is never taken for a port.
	if network, ok := readNetwork(pattern); ok {
		return rule{network: network}, true
	}
	host, port := pattern, uint16(0)
	if colon := strings.LastIndex(pattern, ":"); colon >= 0 {
		var ok bool
		if port, ok = parsePort(pattern[colon+1:]); !ok {
			return rule{}, false
		}
		host = pattern[:colon]
	}
	if network, ok := readNetwork(host); ok {
		return rule{network: network, port: port}, true
	}
	host = strings.TrimSuffix(host, ".")
	if domain, ok := strings.CutPrefix(host, "*."); ok {
		return rule{suffix: "." + domain, port: port}, labelsOf(domain) != nil
	}
	return rule{name: host, port: port}, labelsOf(host) != nil
}

func readNetwork(text string) (netip.Prefix, bool) {
	if strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]") {
		text = text[1 : len(text)-1]
	}
	if isIP(text) {
		ip := netip.MustParseAddr(text).Unmap()
		return netip.PrefixFrom(ip, ip.BitLen()), true
	}
	network, err := netip.ParsePrefix(text)
	return network, err == nil
}

// Permits reports whether an address may be connected to. It judges the address as written, so a CIDR
// permits no name, whatever that resolves to.
func (a Allowlist) Permits(address model.Subject) bool {
	host, portText := splitPort(strings.ToLower(address.Name))
	port, ok := parsePort(portText)
	return ok && address.Kind == model.KindAddress && slices.ContainsFunc(a.rules, func(r rule) bool { return r.matches(host, port) })
}

func (r rule) matches(host string, port uint16) bool {
	if r.port != 0 && r.port != port {
		return false
	}
	if ip, err := netip.ParseAddr(host); err == nil {
		return r.network.Contains(ip.Unmap())
	}
	return r.name != "" && host == r.name || r.suffix != "" && strings.HasSuffix(host, r.suffix)
}
