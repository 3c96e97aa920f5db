package scrape

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"math"
	"slices"
	"unicode"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	prommodel "github.com/prometheus/common/model"
)

const (
	maxLine   = 256 << 10
	batchSize = 32 << 10
	// maxSeries bounds what is kept of one reply: cgroups, interfaces, filesystems or buckets.
	maxSeries = 4096
	// maxKey bounds a label that is kept, such as a cgroup's path, and maxName is Kubernetes' own bound on a name.
	maxKey, maxName = 1024, 253
)

// A sample is one line of Prometheus' text format.
type sample struct {
	name string
	*dto.Metric
}

func (s sample) value() float64 { return s.GetUntyped().GetValue() }

func (s sample) label(name string) string {
	for _, pair := range s.GetLabel() {
		if pair.GetName() == name {
			return pair.GetValue()
		}
	}
	return ""
}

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

// samples parses only the lines that have one of the names, a batch at a time. As the TYPE lines
// are left out, each sample is untyped and has the very name that it was written with.
func samples(reply io.Reader, names []string, take func(sample) error) error {
	lines := bufio.NewScanner(reply)
	lines.Buffer(make([]byte, batchSize), maxLine)
	lines.Split(wholeLines)
	var batch bytes.Buffer
	for lines.Scan() {
		line := bytes.TrimLeft(lines.Bytes(), " \t")
		name := line[:bytes.IndexAny(line, "{ \t\n")]
		switch {
		case slices.ContainsFunc(names, func(wanted string) bool { return wanted == string(name) }):
			batch.Write(line)
		case !unicode.IsLetter(rune(line[0])) && !bytes.ContainsAny(line[:1], "#_:{\n"):
			return errMalformed
		}
		if batch.Len() >= batchSize {
			if err := parse(&batch, take); err != nil {
				return err
			}
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return errEnormous
	} else if lines.Err() != nil {
		return lines.Err()
	}
	return parse(&batch, take)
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

func parse(batch *bytes.Buffer, take func(sample) error) error {
	parser := expfmt.NewTextParser(prommodel.UTF8Validation)
	families, err := parser.TextToMetricFamilies(batch)
	if err != nil {
		return errMalformed
	}
	for name, family := range families {
		for _, metric := range family.GetMetric() {
			if err := take(sample{name, metric}); err != nil {
				return err
			}
		}
	}
	return nil
}
