package scrape

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"math"
	"slices"
	"unicode"
)

const (
	maxLine = 256 << 10
	// maxSeries bounds what is kept of one reply: cgroups, interfaces, filesystems or buckets.
	maxSeries = 4096
	// maxKey bounds a label that is kept, such as a cgroup's path, and maxName is Kubernetes' own bound on a name.
	maxKey, maxName = 1024, 253
)

// podKey gives "namespace/pod", or an error if no pod could be called so.
func podKey(namespace, pod string) (string, error) {
	if max(len(namespace), len(pod)) > maxName {
		return "", errEnormous
	}
	return namespace + "/" + pod, nil
}

// sound is false of NaN, infinities and negative numbers, and of any number so large that a sum could overflow.
func sound(values ...float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool { return !(v >= 0 && v <= math.MaxUint64) })
}

// samples parses only the lines that have one of the names. A sample is good until take returns.
func samples(reply io.Reader, names []string, take func(*sample) error) error {
	lines := bufio.NewScanner(reply)
	lines.Buffer(nil, maxLine)
	lines.Split(wholeLines)
	var s sample
	for lines.Scan() {
		line := unindented(lines.Bytes())
		name := line[:bytes.IndexAny(line, "{ \t\n")]
		i := slices.IndexFunc(names, func(wanted string) bool { return wanted == string(name) })
		if i < 0 {
			if !unicode.IsLetter(rune(line[0])) && !bytes.ContainsAny(line[:1], "#_:{\n") {
				return errMalformed
			}
			continue
		}
		if s.name = names[i]; !s.read(line[len(name) : len(line)-1]) {
			return errMalformed
		}
		if err := take(&s); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return errEnormous
	}
	return lines.Err()
}

// wholeLines keeps each line's end, and insists on it: a number that is cut short is still a number.
func wholeLines(data []byte, atEOF bool) (int, []byte, error) {
	if end := bytes.IndexByte(data, '\n'); end >= 0 {
		return end + 1, data[:end+1], nil
	}
	if atEOF && len(data) > 0 {
		return 0, nil, errCutShort
	}
	return 0, nil, nil
}
