// Package score weighs the fault vector. What is unknown has no part in a score, and is never taken for zero.
package score

import (
	"fmt"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// Readings gives each by its dimension.
type Readings func(model.Dimension) model.Reading

// Pressure is the score ResourcePressure.
func Pressure(r Readings) model.Reading {
	return combine(r, model.CPUThrottling, model.MemoryStall, model.InodeExhaustion)
}

// Partition is the score PartitionLikelihood.
func Partition(r Readings) model.Reading {
	return combine(r, model.TransmitDrops, model.TCPRetransmits, model.MissedChecks)
}

// combine gives 1 − Π(1 − part), so that one bad dimension is enough. Its source is the weightiest, if any weighs.
func combine(r Readings, dimensions ...model.Dimension) model.Reading {
	combined, heaviest := model.Unknown("none of its dimensions is known"), 0.0
	for _, d := range dimensions {
		reading := r(d)
		if !reading.Known {
			continue
		}
		p := part(d, reading)
		combined = model.Known(1-(1-combined.Value)*(1-p), model.Later(combined.At, reading.At), combined.Source)
		if p > heaviest {
			combined.Source, heaviest = string(d), p
		}
	}
	return combined
}

func part(d model.Dimension, r model.Reading) float64 {
	s := policy.Scales[d]
	return s.Weight * min(1, max(0, (r.Value-s.Floor)/(s.Ceiling-s.Floor)))
}

// High is true of a score that says a restart is likely to be wasted.
func High(score model.Reading) bool { return score.Known && score.Value >= policy.BadScore }

// Bad is true of a reading that would make a score High by itself.
func Bad(d model.Dimension, r model.Reading) bool { return r.Known && part(d, r) >= policy.BadScore }

// Threshold is the value from which a dimension is Bad.
func Threshold(d model.Dimension) float64 {
	s := policy.Scales[d]
	return s.Floor + (s.Ceiling-s.Floor)*policy.BadScore/s.Weight
}

var untried = model.Unknown(fmt.Sprintf("fewer than %d other workloads have been tried on the node in the last hour", policy.TriedFloor))

// History is the score HistoricalFailure: the failed share of the attempts on a node's other workloads.
func History(trials []model.Trial, own model.Subject, now time.Time) model.Reading {
	workloads, tried, failed := map[model.Subject]bool{}, 0, 0
	for _, t := range trials {
		if t.Workload == own {
			continue
		}
		if workloads[t.Workload], tried = true, tried+1; t.Failed {
			failed++
		}
	}
	if len(workloads) < policy.TriedFloor {
		return untried
	}
	return model.Known(float64(failed)/float64(tried), now, "journals")
}
