package results

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
)

// Evaluation is what BenchmarkEvaluation reports, with no cluster.
type Evaluation struct {
	Run   Run    `json:"run"`
	Cases []Case `json:"cases"`
}

// Case is one size of cluster, with so many pods sick.
type Case struct {
	Pods int `json:"pods"`
	Sick int `json:"sick"`
	// P99 has the 99th percentile of each repetition, in milliseconds.
	P99 []float64 `json:"p99Milliseconds"`
}

var benchmarkLine = regexp.MustCompile(`(?m)^BenchmarkEvaluation/pods=(\d+)/sick=(\d+)(?:-\d+)?\s.*\s([\d.]+) p99-ms`)

// ParseCases reads the output of go test.
func ParseCases(output string) ([]Case, error) {
	var e Evaluation
	for _, match := range benchmarkLine.FindAllStringSubmatch(output, -1) {
		pods, podsErr := strconv.Atoi(match[1])
		sick, sickErr := strconv.Atoi(match[2])
		p99, p99Err := strconv.ParseFloat(match[3], 64)
		if err := errors.Join(podsErr, sickErr, p99Err); err != nil {
			return nil, err
		}
		if c := e.find(pods, sick); c != nil {
			c.P99 = append(c.P99, p99)
		} else {
			e.Cases = append(e.Cases, Case{Pods: pods, Sick: sick, P99: []float64{p99}})
		}
	}
	if len(e.Cases) == 0 {
		return nil, errors.New("it has no line of BenchmarkEvaluation/pods=N/sick=M with p99-ms")
	}
	return e.Cases, nil
}

func (e *Evaluation) find(pods, sick int) *Case {
	if i := slices.IndexFunc(e.Cases, func(c Case) bool { return c.Pods == pods && c.Sick == sick }); i >= 0 {
		return &e.Cases[i]
	}
	return nil
}
