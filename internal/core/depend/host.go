// Package depend finds out what a workload needs: from what its owner declares, and from the hosts
// that its environment and arguments name. It keeps and repeats no value that could be a secret.
package depend

import (
	"net/netip"
	"strconv"
	"strings"

	"suture.dev/suture/internal/core/model"
)

const (
	digits       = "0123456789"
	maxLabel     = 63
	maxHostBytes = 253
)

func service(namespace, name string) model.Subject {
	return model.Subject{Kind: model.KindService, Namespace: namespace, Name: name}
}

func address(host string, port uint16) model.Subject {
	if ip, err := netip.ParseAddr(host); err == nil {
		return model.Subject{Kind: model.KindAddress, Name: netip.AddrPortFrom(ip.Unmap(), port).String()}
	}
	return model.Subject{Kind: model.KindAddress, Name: host + ":" + strconv.Itoa(int(port))}
}

// splitPort cuts "host:port" or "[host]:port" in two. The port may be absent.
func splitPort(text string) (host, port string) {
	if inner, ok := strings.CutPrefix(text, "["); ok {
		if host, port, ok = strings.Cut(inner, "]"); ok && (port == "" || port[0] == ':') {
			return host, strings.TrimPrefix(port, ":")
		}
	}
	host, port, _ = strings.Cut(text, ":")
	return host, port
}

func parsePort(text string) (uint16, bool) {
	port, err := strconv.ParseUint(text, 10, 16)
	return uint16(port), err == nil && port > 0
}

func isIP(host string) bool {
	ip, err := netip.ParseAddr(host)
	return err == nil && ip.Zone() == ""
}

// labelsOf gives the labels of a lower-case DNS name, and nil for anything else.
func labelsOf(host string) []string {
	if len(host) > maxHostBytes {
		return nil
	}
	labels := strings.Split(strings.TrimSuffix(host, "."), ".")
	for _, label := range labels {
		if !isLabel(label) {
			return nil
		}
	}
	if isNumber(labels[0]) && isNumber(labels[len(labels)-1]) {
		return nil // a port, a version or a mistyped IP
	}
	return labels
}

func isLabel(text string) bool {
	return text != "" && len(text) <= maxLabel && text[0] != '-' && text[len(text)-1] != '-' &&
		!strings.ContainsFunc(text, func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '-' })
}

func isNumber(text string) bool {
	return text != "" && strings.TrimLeft(text, digits) == ""
}

// qualified reads a name that says "svc", and so can only be a Service's, in any cluster domain.
func qualified(namespace string, labels []string) (model.Subject, bool) {
	switch {
	case len(labels) > 2 && labels[2] == "svc":
		return service(labels[1], labels[0]), true
	case len(labels) > 3 && labels[3] == "svc": // a pod of a headless Service
		return service(labels[2], labels[1]), true
	case len(labels) == 2 && labels[1] == "svc", len(labels) == 4 && labels[1] == "svc" && labels[2] == "cluster":
		return service(namespace, labels[0]), true
	}
	return model.Subject{}, false
}

// before gives text up to the first of the given characters.
func before(text, chars string) string {
	if end := strings.IndexAny(text, chars); end >= 0 {
		return text[:end]
	}
	return text
}

// setOf makes a set of the words in a text.
func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}
