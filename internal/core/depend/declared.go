package depend

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"suture.dev/suture/internal/core/model"
)

// The most that Parse reads. MaxBytes has room for MaxEntries of the longest names.
const (
	MaxEntries = 100
	MaxBytes   = 32 << 10
)

// separators stand between entries. Quotes are among them, since no entry holds one.
const separators = ",; \n\"'`“”‘’"

var (
	bullet  = regexp.MustCompile(`(?m)^ *- +`)
	comment = regexp.MustCompile(`(?m)(^| )#( .*)?$`)
)

// Declared is what a depends-on annotation says, in the order in which it says it.
type Declared struct {
	// Needs are Services and outside addresses. Dropped are edges that must not be inferred.
	Needs, Dropped []model.Subject
	// Problems holds a sentence for each entry that could not be read.
	Problems []string
}

// Parse reads the depends-on annotation of a workload in the given namespace.
func Parse(namespace, text string) Declared {
	if len(text) > MaxBytes {
		return refuse("depends-on is longer than %d KiB, so none of it is read: list only what the workload cannot run without", MaxBytes>>10)
	}
	text, doubts := conceal(unlist(strings.Map(plainSpace, text)))
	entries := split(comment.ReplaceAllString(text, ""))
	if len(entries)+len(doubts) > MaxEntries {
		return refuse("depends-on has more than %d entries, so none is read: list only what the workload cannot run without", MaxEntries)
	}
	declared := Declared{Problems: doubts}
	for _, entry := range entries {
		declared.add(namespace, entry)
	}
	declared.settle(namespace)
	return declared
}

func refuse(format string, limit int) Declared {
	return Declared{Problems: []string{fmt.Sprintf(format, limit)}}
}

func (d *Declared) add(namespace, entry string) {
	name, dropped := strings.CutPrefix(entry, "-")
	subject, err := readEntry(namespace, name)
	switch {
	case err != nil:
		d.Problems = appendNew(d.Problems, problem(entry, err))
	case dropped:
		d.Dropped = appendNew(d.Dropped, subject)
	default:
		d.Needs = appendNew(d.Needs, subject)
	}
}

// settle lets a need win over its own removal, because holding a repair is the milder mistake.
func (d *Declared) settle(namespace string) {
	for _, need := range d.Needs {
		if i := slices.Index(d.Dropped, need); i >= 0 {
			d.Dropped = slices.Delete(d.Dropped, i, i+1)
			d.Problems = append(d.Problems, problem("-"+Spell(namespace, need), errContradicts))
		}
	}
}

// plainSpace makes a space of whatever looks like one, or like nothing, when text is pasted.
func plainSpace(r rune) rune {
	switch {
	case r == '\n' || r == '\r':
		return '\n'
	case unicode.IsSpace(r) || unicode.Is(unicode.Cf, r):
		return ' '
	}
	return r
}

// unlist takes away the syntax of a JSON or YAML list. Dashes are a block list's only where the
// text has a line break and each line has one: elsewhere "- db" may as well be a loose "-db".
func unlist(text string) string {
	if bare := strings.Trim(text, separators); strings.HasPrefix(bare, "[") && strings.HasSuffix(bare, "]") {
		return bare[1 : len(bare)-1]
	}
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' && !strings.HasPrefix(line, "- ") {
			return text
		}
	}
	if !strings.Contains(text, "\n") {
		return text
	}
	return bullet.ReplaceAllString(text, "")
}

// split gives the entries. A loose dash stays with the word after it, to be reported as one.
func split(text string) []string {
	var entries []string
	for word := range strings.FieldsFuncSeq(text, isSeparator) {
		if last := len(entries) - 1; last >= 0 && entries[last] == "-" {
			entries[last] += " " + word
		} else {
			entries = append(entries, word)
		}
	}
	return entries
}

func isSeparator(r rune) bool { return strings.ContainsRune(separators, r) }

func appendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// Format writes needs as the annotation of a workload in the given namespace.
func Format(namespace string, needs []model.Subject) string {
	entries := make([]string, len(needs))
	for i, need := range needs {
		entries[i] = Spell(namespace, need)
	}
	return strings.Join(entries, ", ")
}

// Spell gives the shortest entry that means need to a workload in the given namespace.
func Spell(namespace string, need model.Subject) string {
	full := need.Name + "." + need.Namespace
	spellings := []string{need.Name, full, full + ".svc"}
	if need.Kind == model.KindAddress {
		spellings = []string{"tcp://" + need.Name, "tcp://" + strings.Replace(need.Name, ":", ".:", 1)}
	}
	for _, spelling := range spellings {
		if read, err := readEntry(namespace, spelling); err == nil && read == need {
			return spelling
		}
	}
	return spellings[0]
}
