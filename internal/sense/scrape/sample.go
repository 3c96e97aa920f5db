package scrape

import (
	"bytes"
	"strconv"
	"strings"
	"unicode/utf8"
)

const blanks = " \t"

// A sample is one line of Prometheus' text format, read in place. Prometheus' own parser allocates for each label, which
// is most of what a replica at rest would do; a test holds this one to it.
type sample struct {
	name   string
	labels []label
	value  float64
	// stamp is in milliseconds, or 0 if it has none.
	stamp int64
}

// A label's value is as it was written, escapes and all.
type label struct{ name, value []byte }

var unescape = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\n`, "\n")

func (s *sample) label(name string) string {
	for _, l := range s.labels {
		if string(l.name) != name {
			continue
		}
		if bytes.IndexByte(l.value, '\\') >= 0 {
			return unescape.Replace(string(l.value))
		}
		return string(l.value)
	}
	return ""
}

// read is given what follows a line's name, and is false if that is malformed.
func (s *sample) read(rest []byte) bool {
	s.labels, s.stamp = s.labels[:0], 0
	rest, labelled := after(rest, '{')
	for labelled {
		var sound, more, closed bool
		if rest, sound = s.readLabel(rest); !sound {
			return false
		}
		rest, more = after(rest, ',')
		if rest, closed = after(rest, '}'); closed {
			break
		} else if !more {
			return false
		}
	}
	value, rest := word(rest)
	stamp, rest := word(rest)
	var err error
	if s.value, err = strconv.ParseFloat(string(value), 64); err == nil && len(stamp) > 0 {
		s.stamp, err = strconv.ParseInt(string(stamp), 10, 64)
	}
	return err == nil && len(rest) == 0
}

// readLabel reads none from empty braces.
func (s *sample) readLabel(text []byte) (rest []byte, sound bool) {
	if _, empty := after(text, '}'); empty {
		return text, true
	}
	name, rest, sound := quoted(text)
	if !sound {
		end := max(0, bytes.IndexAny(rest, `={},"`+blanks))
		name, rest = rest[:end], rest[end:]
	}
	rest, equals := after(rest, '=')
	value, rest, sound := quoted(rest)
	s.labels = append(s.labels, label{name, value})
	return rest, len(name) > 0 && equals && sound && utf8.Valid(value)
}

// unindented is called several times for each label, and bytes.TrimLeft would make a set of the blanks each time.
func unindented(text []byte) []byte {
	for len(text) > 0 && (text[0] == ' ' || text[0] == '\t') {
		text = text[1:]
	}
	return text
}

// after passes over blanks, and then over a mark if that is next.
func after(text []byte, mark byte) (rest []byte, found bool) {
	if text = unindented(text); len(text) > 0 && text[0] == mark {
		return text[1:], true
	}
	return text, false
}

func quoted(text []byte) (inside, rest []byte, found bool) {
	text, found = after(text, '"')
	for i := 0; found && i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return text[:i], text[i+1:], true
		}
	}
	return nil, text, false
}

// word gives the next, and what follows the blanks after it.
func word(text []byte) (first, rest []byte) {
	text = unindented(text)
	if end := bytes.IndexAny(text, blanks); end >= 0 {
		return text[:end], unindented(text[end:])
	}
	return text, nil
}
