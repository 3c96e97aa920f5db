package bench

import (
	"context"
	"errors"
	"time"

	"github.com/prometheus/procfs"

	"suture.dev/suture/internal/kube/ctxwait"
	"suture.dev/suture/internal/lab/bench/results"
)

// running is a process that should be.
type running interface {
	PID() int
	Err() error
}

// reading is what the kernel says of a process at one time.
type reading struct {
	at                                    time.Time
	cpuSeconds, resident, anonymous, peak float64
}

// measure samples some processes for a while.
func measure(ctx context.Context, subjects []running, length time.Duration) ([]results.Footprint, error) {
	readings := make([][]reading, len(subjects))
	began := time.Now()
	for turn := range length/sampleEvery + 1 {
		if err := ctxwait.For(ctx, time.Until(began.Add(turn*sampleEvery))); err != nil {
			return nil, err
		}
		for i, subject := range subjects {
			r, err := read(subject.PID())
			if err := errors.Join(subject.Err(), err); err != nil {
				return nil, err
			}
			readings[i] = append(readings[i], r)
		}
	}
	var footprints []results.Footprint
	for _, own := range readings {
		footprints = append(footprints, footprintOf(own))
	}
	return footprints, nil
}

func read(pid int) (reading, error) {
	const mebibyte = 1 << 20
	proc, err := procfs.NewProc(pid)
	if err != nil {
		return reading{}, err
	}
	stat, statErr := proc.Stat()
	status, statusErr := proc.NewStatus()
	return reading{
		at: time.Now(), cpuSeconds: stat.CPUTime(),
		resident: float64(status.VmRSS) / mebibyte, anonymous: float64(status.RssAnon) / mebibyte, peak: float64(status.VmHWM) / mebibyte,
	}, errors.Join(statErr, statusErr)
}

// footprintOf takes CPU by the minute, since that is how often Suture scrapes a healthy node. What is left over goes with the last minute.
func footprintOf(readings []reading) results.Footprint {
	const minute = int(time.Minute / sampleEvery)
	var resident, anonymous, cpu []float64
	for _, r := range readings {
		resident, anonymous = append(resident, r.resident), append(anonymous, r.anonymous)
	}
	last := len(readings) - 1
	for from, to := 0, 0; from < last; from = to {
		if to = from + minute; last-to < minute {
			to = last
		}
		cpu = append(cpu, 100*(readings[to].cpuSeconds-readings[from].cpuSeconds)/readings[to].at.Sub(readings[from].at).Seconds())
	}
	return results.Footprint{
		ResidentMiB: results.SpreadOf(resident), AnonymousMiB: results.SpreadOf(anonymous),
		PeakMiB: results.Round(readings[last].peak), CPUPercent: results.SpreadOf(cpu),
	}
}
