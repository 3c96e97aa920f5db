package stage

import (
	"regexp"
	"strings"
	"time"
)

// Line is one line of a replica's log, as text or as JSON.
type Line string

// field matches key=value, key="some words" and "key":"some words".
var field = regexp.MustCompile(`"?([\w.]+)"?[=:](?:"((?:[^"\\]|\\.)*)"|([^\s,}]*))`)

// Field gives the value of a key, or nothing.
func (l Line) Field(key string) string {
	for _, match := range field.FindAllStringSubmatch(string(l), -1) {
		if match[1] == key {
			return match[2] + match[3]
		}
	}
	return ""
}

// Time gives the value of a key that holds a time, or else the zero time.
func (l Line) Time(key string) time.Time {
	t, _ := time.Parse(time.RFC3339Nano, l.Field(key))
	return t
}

// Lines gives the whole lines that the replica has logged so far.
func (r *Replica) Lines() (lines []Line) {
	for text := range strings.Lines(r.Log()) {
		if line, whole := strings.CutSuffix(text, "\n"); whole {
			lines = append(lines, Line(line))
		}
	}
	return lines
}

// Logged gives those that have a message.
func (r *Replica) Logged(message string) (lines []Line) {
	for _, line := range r.Lines() {
		// The first test spares most lines the second, which is slow.
		if strings.Contains(string(line), message) && line.Field("msg") == message {
			lines = append(lines, line)
		}
	}
	return lines
}
