package decide

import (
	"math"
	"slices"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

var shown = slices.Concat(model.Dimensions, model.Scores)

func (h *hearing) vectorAround(a model.Action) model.Vector {
	if a.Site != nil && !h.Patient.Kind.Infrastructure() {
		return a.Site.Vector
	}
	return h.Vector
}

// withVector gives each new entry of a journal the fault vector.
func (h *hearing) withVector(j model.Journal) model.Journal {
	vector := h.Vector
	if len(h.passed) > 0 {
		vector = h.vectorAround(h.passed[0])
	}
	samples := map[model.Dimension]*model.Sample{}
	for _, d := range shown {
		if samples[d] = nil; vector.Of(d).Known {
			samples[d] = &model.Sample{Value: rounded(vector.Of(d)), Age: max(0, int(h.now.Sub(vector.Of(d).At).Seconds()))}
		}
	}
	stored := 0
	for _, e := range h.Patient.Record.Journal {
		stored = max(stored, e.ID)
	}
	j = slices.Clone(j)
	for i := range j {
		if j[i].ID > stored {
			j[i].Vector = samples
		}
	}
	return j
}

func rounded(r model.Reading) float64 { return math.Round(r.Value*1e4) / 1e4 }

func storedVector(v model.Vector) v1alpha1.FaultVector {
	signals, values := make([]v1alpha1.Signal, len(shown)), make([]float64, len(shown))
	for i, name := range shown {
		r, s := v.Of(name), &signals[i]
		if s.Name, s.Unknown = string(name), model.Line(r.Why); r.Known {
			values[i] = rounded(r)
			s.Value, s.At, s.Source = &values[i], model.Second(r.At), r.Source
		}
	}
	dimensions := len(model.Dimensions)
	return v1alpha1.FaultVector{Node: v.Node, Pod: v.Pod, Dimensions: signals[:dimensions:dimensions], Scores: signals[dimensions:]}
}

// vectorDue is true if the vector alone is worth a write. Its values move without end, and go along with other
// news; that one of the node's own has become known, or unknown for another reason, is news itself.
func (h *hearing) vectorDue(v v1alpha1.FaultVector) bool {
	stored := &h.Patient.Record.Status
	same := func(a, b v1alpha1.Signal) bool {
		return a.Unknown == b.Unknown || !slices.Contains(model.NodeDimensions, model.Dimension(a.Name))
	}
	return h.Finding != nil && h.now.Sub(stored.UpdatedAt.Time) >= policy.VectorInterval && !slices.EqualFunc(v.Dimensions, stored.Vector.Dimensions, same)
}
