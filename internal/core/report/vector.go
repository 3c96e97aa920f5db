package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

// Vector is the fault vector of a node, or of one pod on it.
type Vector struct {
	Node string `json:"node,omitempty"`
	Pod  string `json:"pod,omitempty"`
	// Recorded is true if it is as the record last had it, for want of live signals.
	Recorded   bool     `json:"recorded,omitempty"`
	Dimensions []Signal `json:"dimensions"`
	Scores     []Signal `json:"scores"`
}

// Signal is one dimension or one score.
type Signal struct {
	Name string `json:"name"`
	// Value is in seconds for etcdP99, and from 0 to 1 for the rest. It is null where Unknown says why there is none.
	Value   *float64  `json:"value"`
	At      time.Time `json:"at,omitzero"`
	Source  string    `json:"source,omitempty"`
	Unknown string    `json:"unknown,omitempty"`
}

func vectorOf(v v1alpha1.FaultVector) Vector {
	return Vector{Node: v.Node, Pod: v.Pod, Dimensions: signalsOf(v.Dimensions), Scores: signalsOf(v.Scores)}
}

func signalsOf(stored []v1alpha1.Signal) (signals []Signal) {
	for _, s := range stored {
		signals = append(signals, Signal{Name: s.Name, Value: s.Value, At: s.At.UTC(), Source: s.Source, Unknown: s.Unknown})
	}
	return signals
}

func (p *page) vector(v Vector) {
	if len(v.Dimensions) == 0 {
		return
	}
	title := "Fault vector"
	if v.Pod != "" {
		title += " of pod/" + v.Pod
	}
	if v.Node != "" {
		title += " on node/" + v.Node
	}
	if v.Recorded {
		title += ", as last recorded"
	}
	p.row()
	p.row(title)
	for _, s := range v.Dimensions {
		p.signal(s, ", from ")
	}
	if len(v.Scores) > 0 {
		p.row()
		p.row("Scores, from 0 to 1: how likely a restart now is to be wasted")
	}
	for _, s := range v.Scores {
		s.At = time.Time{} // its dimensions have the ages
		p.signal(s, "mostly ")
	}
}

func (p *page) signal(s Signal, beforeSource string) {
	if s.Value == nil {
		p.row("", s.Name, "unknown", s.Unknown)
		return
	}
	var note string
	if !s.At.IsZero() {
		note = model.Span(max(0, p.now.Sub(s.At))) + " ago"
	}
	if s.Source != "" {
		note += beforeSource + s.Source
	}
	p.row("", s.Name, measure(model.Dimension(s.Name), *s.Value), strings.TrimPrefix(note, ", "))
}

// measure gives a value with its unit, and never rounds a small share to none.
func measure(d model.Dimension, value float64) string {
	const least = 0.001
	switch {
	case d == model.EtcdP99:
		return time.Duration(value * float64(time.Second)).Round(100 * time.Microsecond).String()
	case slices.Contains(model.Scores, d):
		return strconv.FormatFloat(value, 'f', 2, 64)
	case value > 0 && value < least:
		return "<0.1%"
	default:
		return strings.TrimSuffix(strconv.FormatFloat(100*value, 'f', 1, 64), ".0") + "%"
	}
}

// samples gives a journal's vector in one line.
func samples(vector map[model.Dimension]*model.Sample) string {
	var known []string
	for _, d := range slices.Concat(model.Dimensions, model.Scores) {
		if s := vector[d]; s != nil {
			known = append(known, fmt.Sprintf("%s=%s", d, measure(d, s.Value)))
		}
	}
	if len(known) > 0 && len(known) < len(model.Dimensions)+len(model.Scores) {
		return strings.Join(known, " ") + "; the rest unknown"
	}
	return cmp.Or(strings.Join(known, " "), "unknown")
}
