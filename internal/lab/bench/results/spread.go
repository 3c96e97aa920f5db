package results

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Spread sums up some samples. Its zero value is that of none.
type Spread struct {
	N    int     `json:"n"`
	Mean float64 `json:"mean"`
	Min  float64 `json:"min"`
	Max  float64 `json:"max"`
}

// SpreadOf sums up samples.
func SpreadOf(samples []float64) Spread {
	if len(samples) == 0 {
		return Spread{}
	}
	return Spread{N: len(samples), Mean: Round(stat.Mean(samples, nil)), Min: Round(slices.Min(samples)), Max: Round(slices.Max(samples))}
}

// Round keeps two decimals, which is more than any measurement here is good for.
func Round(x float64) float64 { return math.Round(x*100) / 100 }
