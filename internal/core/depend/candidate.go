package depend

import (
	"crypto/sha256"
	"slices"
	"strings"

	"suture.dev/suture/internal/core/model"
)

// Digest stands for a Service that a value may name, so that no part of the value need be kept.
type Digest [8]byte

// DigestOf gives the digest by which a Mention names the Service.
func DigestOf(service model.Subject) Digest {
	sum := sha256.Sum256([]byte(service.Namespace + "/" + service.Name))
	return Digest(sum[:])
}

// maxCandidates bounds each list that is kept of one value.
const maxCandidates = 256

// candidates are the Services that one value may name.
type candidates struct {
	// evident ones stand as hosts by what surrounds them.
	evident []Digest
	// bare ones are hosts only if the variable's name says so.
	bare []Digest
	// variables names those that stand as hosts, and whose values were not at hand.
	variables []string
}

// under gives the candidates that count in a variable of the given role.
func (c candidates) under(r role) []Digest {
	switch r {
	case roleHost:
		return slices.Concat(c.evident, c.bare)
	case rolePlain:
		return c.evident
	}
	return nil
}

// add notes a host, and reports whether it had the form of one.
func (c *candidates) add(namespace, host string, evident bool) bool {
	if name, ok := unexpanded(host); ok {
		if evident && len(c.variables) < maxCandidates {
			c.variables = appendNew(c.variables, strings.Clone(name)) // a substring would keep the value alive
		}
		return true
	}
	labels := labelsOf(strings.ToLower(host))
	list := &c.bare
	if _, full := qualified(namespace, labels); evident || full {
		list = &c.evident
	}
	if len(*list) < maxCandidates {
		for _, service := range servicesFor(namespace, labels) {
			if !isTelemetry(service.Name) {
				*list = appendNew(*list, DigestOf(service))
			}
		}
	}
	return labels != nil
}

// servicesFor gives the Services that a pod's resolver could take a name for.
func servicesFor(namespace string, labels []string) []model.Subject {
	if subject, ok := qualified(namespace, labels); ok {
		return []model.Subject{subject}
	}
	switch {
	case len(labels) == 1 && labels[0] != "localhost":
		return []model.Subject{service(namespace, labels[0])}
	case len(labels) == 2 && hasOrdinal(labels[0]):
		return []model.Subject{service(labels[1], labels[0]), service(namespace, labels[1])}
	case len(labels) == 2:
		return []model.Subject{service(labels[1], labels[0])}
	case len(labels) == 3 && hasOrdinal(labels[0]):
		return []model.Subject{service(labels[2], labels[1])}
	}
	return nil
}

// hasOrdinal reports whether a label is like the name of a StatefulSet's pod.
func hasOrdinal(label string) bool {
	return strings.HasSuffix(strings.TrimRight(label, digits), "-")
}

func isTelemetry(name string) bool {
	for word := range strings.SplitSeq(name, "-") {
		if telemetryProducts[word] {
			return true
		}
	}
	return false
}
