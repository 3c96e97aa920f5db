package depend

import (
	"path"
	"strings"
)

const (
	quotes = "\"'`\\"
	blanks = " \t\r\n"
	// stops end whatever a key or a command governs.
	stops      = ";&|<>(){}]"
	delimiters = quotes + blanks + stops + ",=["
)

// dialers are commands whose first operand is a host.
var dialers = setOf(`nc ncat netcat nslookup dig getent ping telnet curl wget mongo mongosh
	wait-for wait-for.sh wait-for-it wait-for-it.sh`)

// fileTools are commands whose operands may look like hosts, as in "chown redis:1000" or "df -h cache".
var fileTools = setOf("chown chgrp df du ls")

// A scanner reads a value once, from left to right. One loose grammar serves for lists, connection
// strings, JSON, flags and scripts, since all put a word that says what a thing is just before it.
type scanner struct {
	namespace string
	rest      string
	found     candidates

	role     role   // of the latest key or flag
	awaiting bool   // that key has had no value yet, or a comma promises another
	keyed    bool   // the text has structure of its own, so the variable's name governs it no more
	dialing  bool   // a dialer awaits its operand
	local    bool   // a file tool has the rest of the command
	muted    int    // depth within a JSON object whose key is ignored
	previous string // the word before
}

// scan finds the hosts in a value whose references have been expanded.
func scan(namespace, value string) candidates {
	s := scanner{namespace: namespace, rest: value}
	for s.rest != "" {
		if word := before(s.rest, delimiters); word != "" {
			s.word(word)
			s.previous = word
		} else {
			s.delimiter()
		}
	}
	return s.found
}

func (s *scanner) delimiter() {
	char := s.rest[:1]
	s.rest = s.rest[1:]
	switch {
	case char == "{" && (s.muted > 0 || s.role == roleIgnored && s.awaiting):
		s.muted++
	case char == "}" && s.muted > 0:
		s.muted--
	}
	switch {
	case char == ",":
		s.awaiting = true
	case strings.Contains(stops, char):
		s.role, s.dialing, s.local = rolePlain, false, false
	case char == "\n" && !s.awaiting:
		s.role, s.dialing, s.local = rolePlain, false, false
	case !s.awaiting && (char == `\` && !strings.HasPrefix(s.rest, `"`) || strings.Contains(blanks, char)):
		s.role = rolePlain
	}
}

func (s *scanner) word(word string) {
	if scheme, _, ok := strings.Cut(word, "://"); ok {
		s.rest = s.rest[len(scheme)+len("://"):]
		s.url(scheme)
		return
	}
	s.rest = s.rest[len(word):]
	switch {
	case word == ":" || word == "-": // of JSON, or of a YAML list
	case word == "--":
		s.role, s.dialing = rolePlain, false
	case word[0] == '-' || s.isKey(word):
		s.key(word)
	case s.role == rolePlain && strings.HasPrefix(s.rest, " ") && dialers[path.Base(word)]:
		s.dialing, s.keyed, s.awaiting = true, true, false
	case s.role == rolePlain && strings.HasPrefix(s.rest, " ") && fileTools[path.Base(word)]:
		s.local = true
	case s.previous == "getent": // the name of its table
	case strings.HasSuffix(word, "@tcp") && strings.HasPrefix(s.rest, "("): // Go's MySQL driver
		s.rest = s.rest[1:]
		if s.role != roleIgnored {
			s.role = roleHost
		}
	default:
		s.value(word)
		s.awaiting = false
	}
}

// isKey reports whether the word just read is the key of `key=`, `key: ` or `"key":`.
func (s *scanner) isKey(word string) bool {
	next := strings.TrimLeft(s.rest, quotes+" ")
	return strings.HasSuffix(word, ":") || strings.HasPrefix(next, "=") || strings.HasPrefix(next, ":")
}

func (s *scanner) key(word string) {
	if s.role == roleIgnored && s.awaiting && word == "Host:" { // the header that -H sets
		return
	}
	if strings.EqualFold(s.previous, "data") || strings.EqualFold(s.previous, "user") { // "Data Source", "User Id"
		word = s.previous + " " + word
	}
	s.role, s.awaiting, s.keyed = roleOfFlag(word), true, true
}

func (s *scanner) ignoring() bool { return s.role == roleIgnored || s.muted > 0 || s.local }

// value reads a word that is neither a key nor a URL.
func (s *scanner) value(word string) {
	if s.ignoring() {
		return
	}
	if socket, ok := strings.CutPrefix(word, "/dev/tcp/"); ok {
		word = strings.Replace(socket, "/", ":", 1)
	}
	at := strings.LastIndex(word, "@")
	if at >= 0 {
		word = strings.TrimPrefix(word[at+1:], "//")
	}
	authority, tail, _ := strings.Cut(strings.TrimPrefix(word, "tcp:"), "/")
	host, port, hasPort := strings.Cut(authority, ":")
	port = before(port, ":?")
	switch {
	case strings.Contains(tail, ":"): // registry:5000/image:tag
	case hasPort && isServicePort(port):
		s.host(host, port, true)
	case hasPort:
	case s.role == roleHost || s.dialing:
		s.host(host, s.nextWord(), true)
	case !s.keyed && at < 0, strings.Contains(host, ".svc"):
		s.host(host, "", false)
	}
}

// nextWord peeks at what may be a port, as in "nc -z db 5432".
func (s *scanner) nextWord() string {
	return before(strings.TrimLeft(s.rest, " "), delimiters)
}

func (s *scanner) host(host, port string, evident bool) {
	if s.ignoring() || telemetryPorts[port] || s.found.add(s.namespace, host, evident) {
		s.dialing = false
	}
}

// isServicePort tells a port from an image's tag, such as the 16 of postgres:16.
func isServicePort(text string) bool {
	if _, ok := unexpanded(text); ok {
		return true
	}
	port, ok := parsePort(text)
	return ok && (port >= 80 || port == 25 || port == 53)
}
