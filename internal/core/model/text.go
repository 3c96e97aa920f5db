package model

import (
	"fmt"
	"strings"
	"time"
	"unicode"

	"suture.dev/suture/api/v1alpha1"
)

// Line makes text from the cluster fit a status, an Event or a terminal: one line, no control
// characters, and no more than v1alpha1.MaxText bytes.
func Line(text string) string {
	if fits(text) {
		return text
	}
	text = strings.TrimSpace(strings.Map(printable, text))
	if strings.Contains(text, "  ") {
		text = strings.Join(strings.Fields(text), " ")
	}
	if len(text) <= v1alpha1.MaxText {
		return text
	}
	const more = "..."
	return strings.ToValidUTF8(text[:v1alpha1.MaxText-len(more)], "") + more
}

// fits is true of plain ASCII that is such a line already, as nearly all text is.
func fits(text string) bool {
	last := byte(' ')
	for _, c := range []byte(text) {
		if c < ' ' || c > '~' || (c == ' ' && last == ' ') {
			return false
		}
		last = c
	}
	return text == "" || (len(text) <= v1alpha1.MaxText && last != ' ')
}

func printable(r rune) rune {
	if unicode.IsPrint(r) {
		return r
	}
	return ' '
}

// Span writes a duration as people do: "5m", not "5m0s".
func Span(d time.Duration) string {
	text := d.Round(time.Second).String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}

// Counted writes a number with its noun: "1 node", or "3 nodes".
func Counted(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

// Few gives the first so many items, and then one that counts the rest.
func Few(items []string, shown int) []string {
	if len(items) <= shown {
		return items
	}
	return append(items[:shown:shown], fmt.Sprintf("and %d more", len(items)-shown))
}
