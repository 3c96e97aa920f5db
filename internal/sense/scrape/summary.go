package scrape

import (
	"io"
	"time"
)

const (
	errNoPSI    fault = "reports no memory pressure (PSI), which needs cgroup v2 and Kubernetes 1.34"
	errNoInodes fault = "reports no filesystem that counts its inodes"
)

// summary is the node's part of /stats/summary.
type summary struct {
	CPU, Memory struct {
		Time time.Time
		PSI  *struct{ Some, Full struct{ Total float64 } }
	}
	Fs      filesystem
	Runtime struct{ ImageFs, ContainerFs filesystem }
}

type filesystem struct{ Inodes, InodesFree *float64 }

func (s *summary) read(reply io.Reader) error {
	var found bool
	err := readJSON(reply, func(d document, key string) error {
		switch key {
		case "node":
			found = true
			return d.Decode(s)
		case "pods":
			return d.within('[', d.skip)
		default:
			return d.skip()
		}
	})
	if err == nil && !found {
		return errMalformed
	}
	return err
}

func (s *summary) stall(m *meter, now time.Time) figure {
	cpu, memory := s.CPU.PSI, s.Memory.PSI
	// Without PSI the fields are there and zero. With it, some task has waited for a CPU since the node started.
	if memory == nil || memory.Some.Total == 0 && memory.Full.Total == 0 && (cpu == nil || cpu.Some.Total == 0) {
		return figure{err: errNoPSI}
	}
	if s.Memory.Time.IsZero() {
		return figure{err: errMalformed}
	}
	// The total is in microseconds, though the kubelet's API says nanoseconds.
	stamp := s.Memory.Time.UnixMilli()
	return m.take(counts{part: memory.Full.Total / 1e6, whole: float64(stamp) / 1e3, stamp: stamp}, secondFloor, now)
}

func (s *summary) inodes(now time.Time) figure {
	return fullest(now, s.Fs, s.Runtime.ImageFs, s.Runtime.ContainerFs)
}

func fullest(now time.Time, filesystems ...filesystem) figure {
	share := figure{err: errNoInodes}
	for _, fs := range filesystems {
		switch {
		case fs.Inodes == nil || fs.InodesFree == nil || *fs.Inodes == 0:
		case !sound(*fs.Inodes, *fs.InodesFree, *fs.Inodes-*fs.InodesFree):
			return figure{err: errNumber}
		default:
			share = higher(share, figure{value: (*fs.Inodes - *fs.InodesFree) / *fs.Inodes, at: now})
		}
	}
	return share
}
