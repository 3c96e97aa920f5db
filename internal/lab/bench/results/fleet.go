package results

import (
	"cmp"
	"slices"
)

// Size is that of a cluster. Each service is a Deployment and a Service.
type Size struct {
	Nodes    int `json:"nodes"`
	Services int `json:"services"`
	Pods     int `json:"pods"`
}

// FleetSize is the size that the targets name.
var FleetSize = Size{Nodes: 54, Services: 1200, Pods: 4800}

// Times gives a size that is so many times larger.
func (s Size) Times(factor int) Size {
	return Size{Nodes: s.Nodes * factor, Services: s.Services * factor, Pods: s.Pods * factor}
}

// Fleet is what Suture's replicas and the descheduler cost on one settled cluster of simulated nodes.
type Fleet struct {
	Run  Run  `json:"run"`
	Size Size `json:"size"`
	// WarmUpSeconds passed after the last of them had started, and then they were measured for RestSeconds.
	WarmUpSeconds float64 `json:"warmUpSeconds"`
	RestSeconds   float64 `json:"restSeconds"`
	// Replicas has the leader first.
	Replicas    []Footprint `json:"replicas"`
	Descheduler Footprint   `json:"descheduler"`
	// Writes are Suture's while it was measured.
	Writes Writes `json:"writes"`
}

// Footprint is what one process takes.
type Footprint struct {
	// ResidentMiB includes the pages of its program's file, and AnonymousMiB does not.
	ResidentMiB  Spread `json:"residentMiB"`
	AnonymousMiB Spread `json:"anonymousMiB"`
	// PeakMiB is the most that has been resident since it started.
	PeakMiB float64 `json:"peakMiB"`
	// CPUPercent is of one core, with a sample for each minute.
	CPUPercent Spread `json:"cpuPercent"`
	// StartSeconds is how long a replica took to be watching the whole cluster.
	StartSeconds float64 `json:"startSeconds,omitempty"`
}

// Writes counts calls by their resource, as "pods/eviction" or "leases". Refused calls and dry runs are among them.
type Writes map[string]int

// BeyondLeases counts those to anything but a Lease.
func (w Writes) BeyondLeases() (n int) {
	for resource, count := range w {
		if resource != "leases" {
			n += count
		}
	}
	return n
}

// ResidentMiB is the mean of the replica that has most.
func (f *Fleet) ResidentMiB() float64 {
	return f.worst(func(p Footprint) float64 { return p.ResidentMiB.Mean })
}

// CPUPercent is the mean of the replica that takes most.
func (f *Fleet) CPUPercent() float64 {
	return f.worst(func(p Footprint) float64 { return p.CPUPercent.Mean })
}

// StartSeconds is that of the slowest replica.
func (f *Fleet) StartSeconds() float64 {
	return f.worst(func(p Footprint) float64 { return p.StartSeconds })
}

func (f *Fleet) worst(figure func(Footprint) float64) float64 {
	return figure(slices.MaxFunc(f.Replicas, func(a, b Footprint) int { return cmp.Compare(figure(a), figure(b)) }))
}

// Growth compares a large cluster with a small one.
type Growth struct {
	// KiBPerPod is the resident memory that each added pod costs, with its share of the added services and nodes.
	KiBPerPod float64
	// Cluster, Start and CPU are how many times larger each is.
	Cluster, Start, CPU float64
}

// GrowthFrom compares f with a smaller fleet. It gives nothing unless one build of Suture was measured on both.
func (f *Fleet) GrowthFrom(small *Fleet) *Growth {
	if f == nil || small == nil || f.Run.Suture != small.Run.Suture {
		return nil
	}
	return &Growth{
		KiBPerPod: (f.ResidentMiB() - small.ResidentMiB()) * 1024 / float64(f.Size.Pods-small.Size.Pods),
		Cluster:   float64(f.Size.Pods) / float64(small.Size.Pods),
		Start:     f.StartSeconds() / small.StartSeconds(),
		CPU:       f.CPUPercent() / small.CPUPercent(),
	}
}
