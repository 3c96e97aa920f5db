package dump

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"regexp"
	"strings"
	"time"
)

// repeatedKey matches the library's error for one, of which only the first line number is safe to show.
var repeatedKey = regexp.MustCompile(`^yaml: unmarshal errors:\s+line (\d+): key `)

// unreadable words a library's error about a document.
func (f form) unreadable(place string, err error) error {
	if _, is := errors.AsType[*http.MaxBytesError](err); is {
		return fmt.Errorf("%s: the file is larger than the limit of %s", place, f.limit)
	}
	if path, is := errors.AsType[*fs.PathError](err); is {
		return path
	}
	if syntax, is := errors.AsType[*json.SyntaxError](err); is {
		return fmt.Errorf(`%s: this is not valid JSON, at byte %d of the file: %s; if the file has YAML, comments or "---" in it, make "---" its first line`,
			place, syntax.Offset, discreet(err))
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("%s: the file is cut short in this JSON (%w); write it again", place, err)
	}
	if line := repeatedKey.FindStringSubmatch(err.Error()); line != nil {
		return fmt.Errorf(`%s: a key is set twice, near line %s of this document; if files were joined, put a line of "---" between them`, place, line[1])
	}
	return fmt.Errorf("%s: this cannot be read (%s); %s", place, discreet(err), f.wanted)
}

// quotation matches what a library's error may repeat of the text, if that is more than a mark of its syntax.
var quotation = regexp.MustCompile("(?s)(map key|separator).*|(anchor )'.*'|\".*\"|`.*`")

// discreet gives a library's error without the values in it.
func discreet(err error) string {
	if mismatch, is := errors.AsType[*json.UnmarshalTypeError](err); is {
		found, _, _ := strings.Cut(mismatch.Value, " ")
		return fmt.Sprintf("%s cannot be this %s", cmp.Or(mismatch.Field, "it"), found)
	}
	if _, is := errors.AsType[*time.ParseError](err); is {
		return "a time in it is not in RFC 3339, as 2030-01-31T18:00:00Z is"
	}
	return quotation.ReplaceAllString(err.Error(), "$1$2...")
}
