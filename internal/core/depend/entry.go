package depend

import (
	"errors"
	"regexp"
	"strings"

	"suture.dev/suture/internal/core/model"
)

// Each of these ends a sentence that begins with the entry.
var (
	errMalformed   = errors.New("is neither a Service nor an address: write NAME, NAME.NAMESPACE or tcp://HOST:PORT")
	errPort        = errors.New("has no valid port: write HOST:PORT, with a number from 1 to 65535")
	errNoPort      = errors.New("is outside the cluster and has no port: write tcp://HOST:PORT, or NAME.NAMESPACE.svc for a Service")
	errNotTCP      = errors.New("cannot be probed, as only TCP can: write tcp://HOST:PORT")
	errLooseDash   = errors.New("has a dash that could begin a list item or remove an edge: write NAME to need it, or -NAME to remove it")
	errContradicts = errors.New("removes what another entry needs, and the need stands: keep one of the two")
	errCredentials = errors.New("may hold a password whose end is unclear, so what could be part of it is not read: write tcp://HOST:PORT, with no credentials")
)

var (
	schemePrefix = regexp.MustCompile(`^(?i:jdbc:)?([a-zA-Z][a-zA-Z0-9+.-]*)://`)
	kindPrefix   = regexp.MustCompile(`^(svc|services?)/`)
)

// defaultPorts lists the schemes that are known, with 0 for one that implies no port.
var defaultPorts = map[string]uint16{
	"tcp": 0, "tls": 0, "udp": 0, "grpc": 0, "grpcs": 443, "http": 80, "https": 443, "ws": 80, "wss": 443,
	"postgres": 5432, "postgresql": 5432, "mysql": 3306, "mariadb": 3306, "sqlserver": 1433, "mssql": 1433, "oracle": 1521,
	"mongodb": 27017, "mongodb+srv": 0, "cassandra": 9042, "clickhouse": 9000, "bolt": 7687, "neo4j": 7687,
	"redis": 6379, "rediss": 6379, "valkey": 6379, "memcached": 11211,
	"amqp": 5672, "amqps": 5671, "kafka": 9092, "nats": 4222, "mqtt": 1883, "mqtts": 8883,
	"ldap": 389, "ldaps": 636, "smtp": 25, "smtps": 465, "ftp": 21, "ssh": 22, "sftp": 22,
}

// publicDomains tell "example.com" from "cache.shop". Those that are also common names for a
// namespace, such as dev, app and test, are left out.
var publicDomains = setOf("com net org io co edu gov eu uk de fr nl jp cn localhost")

// readEntry reads one entry, whose credentials have been concealed and whose dash is gone.
func readEntry(namespace, entry string) (model.Subject, error) {
	if entry == "" || entry[0] == ' ' {
		return model.Subject{}, errLooseDash
	}
	scheme, rest := cutScheme(strings.ToLower(entry))
	if kind := kindPrefix.FindString(rest); scheme == "" && kind != "" {
		rest = rest[len(kind):]
	}
	authority := strings.TrimPrefix(before(rest, "/?#"), hidden+"@")
	host, portText := splitPort(authority)
	port, hasPort := parsePort(portText)
	switch {
	case isIP(authority) && strings.Contains(authority, ":"): // IPv6 without its brackets
		return model.Subject{}, errNoPort
	case !isIP(host) && labelsOf(host) == nil:
		return model.Subject{}, errMalformed
	case !hasPort && (portText != "" || strings.HasSuffix(authority, ":")):
		return model.Subject{}, errPort
	case !hasPort && scheme == "" && authority != rest: // "shop/db" is no host with a path
		return model.Subject{}, errMalformed
	case !hasPort:
		port = defaultPorts[scheme]
	}
	return locate(namespace, scheme, host, port)
}

// cutScheme gives a URL's scheme and what follows it, or no scheme and the whole text.
func cutScheme(text string) (scheme, rest string) {
	match := schemePrefix.FindStringSubmatch(text)
	if match == nil {
		return "", text
	}
	return strings.ToLower(match[1]), text[len(match[0]):]
}

// locate decides whether a valid host is inside the cluster.
func locate(namespace, scheme, host string, port uint16) (model.Subject, error) {
	labels := labelsOf(host)
	if subject, ok := qualified(namespace, labels); ok {
		return subject, nil
	}
	if len(labels) > 1 && len(labels) <= 3 && hasOrdinal(labels[0]) && strings.HasPrefix(labels[1]+"-", strings.TrimRight(labels[0], digits)) && !strings.HasSuffix(host, ".") {
		labels = labels[1:] // a StatefulSet's pod, before the Service that is named after the set
	}
	rooted := port != 0 && strings.HasSuffix(host, ".") // as in DNS, the dot turns the search path off
	switch {
	case len(labels) == 1 && !rooted && host != "localhost":
		return service(namespace, labels[0]), nil
	case len(labels) == 2 && !rooted && !publicDomains[labels[1]]:
		return service(labels[1], labels[0]), nil
	case scheme == "udp":
		return model.Subject{}, errNotTCP
	case port == 0:
		return model.Subject{}, errNoPort
	}
	return address(strings.TrimSuffix(host, "."), port), nil
}

func problem(entry string, err error) string {
	return model.Line(`depends-on entry "` + quotable(entry) + `" ` + err.Error())
}
