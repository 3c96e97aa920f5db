package simnode

import (
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

const (
	workingSet = 16 << 20
	diskSize   = 100 << 30
	// podInodes is how many a pod's logs and volumes take.
	podInodes = 12
)

// These types are the part of the kubelet's Summary that the lab has figures for.
type (
	summaryStats struct {
		Node nodeStats  `json:"node"`
		Pods []podStats `json:"pods"`
	}
	nodeStats struct {
		NodeName string `json:"nodeName"`
		cgroupStats
		FS      fsStats `json:"fs"`
		Runtime struct {
			ImageFS fsStats `json:"imageFs"`
		} `json:"runtime"`
	}
	podStats struct {
		PodRef podRef `json:"podRef"`
		cgroupStats
		Containers       []containerStats `json:"containers"`
		EphemeralStorage fsStats          `json:"ephemeral-storage"`
	}
	podRef struct {
		Name      string    `json:"name"`
		Namespace string    `json:"namespace"`
		UID       types.UID `json:"uid"`
	}
	containerStats struct {
		Name string `json:"name"`
		cgroupStats
	}
	cgroupStats struct {
		StartTime metav1.Time   `json:"startTime"`
		CPU       resourceStats `json:"cpu"`
		Memory    resourceStats `json:"memory"`
	}
	resourceStats struct {
		Time                 metav1.Time `json:"time"`
		UsageCoreNanoSeconds uint64      `json:"usageCoreNanoSeconds,omitempty"`
		WorkingSetBytes      uint64      `json:"workingSetBytes,omitempty"`
		PSI                  psi         `json:"psi"`
	}
	psi struct {
		Full pressure `json:"full"`
		Some pressure `json:"some"`
	}
	pressure struct {
		// Total is in microseconds, and the averages in per cent.
		Total  uint64  `json:"total"`
		Avg10  float64 `json:"avg10"`
		Avg60  float64 `json:"avg60"`
		Avg300 float64 `json:"avg300"`
	}
	fsStats struct {
		Time           metav1.Time `json:"time"`
		AvailableBytes uint64      `json:"availableBytes"`
		CapacityBytes  uint64      `json:"capacityBytes"`
		InodesFree     uint64      `json:"inodesFree"`
		Inodes         uint64      `json:"inodes"`
		InodesUsed     uint64      `json:"inodesUsed"`
	}
)

func (s *sample) summary(node string) reply {
	all := summaryStats{Node: nodeStats{NodeName: node, cgroupStats: s.node.stats(), FS: s.node.disk()}, Pods: []podStats{}}
	all.Node.Runtime.ImageFS = all.Node.FS
	for _, p := range s.pods {
		pod := podStats{PodRef: podRef{p.object.Name, p.object.Namespace, p.object.UID}, cgroupStats: p.stats(), EphemeralStorage: all.Node.FS}
		pod.EphemeralStorage.InodesUsed = podInodes
		for _, c := range p.containers() {
			pod.Containers = append(pod.Containers, containerStats{c.Name, pod.cgroupStats})
		}
		all.Pods = append(all.Pods, pod)
	}
	body, _ := json.Marshal(all) // every value is finite
	return reply{contentType: "application/json", body: body, padding: " "}
}

func (u usage) stats() cgroupStats {
	at, stall := stamp(u.at), pressureOf(u.stalled, u.stall)
	return cgroupStats{
		StartTime: stamp(u.began),
		CPU:       resourceStats{Time: at, UsageCoreNanoSeconds: uint64(u.running * 1e7), PSI: psi{Some: pressureOf(u.running*idleCPUWait, idleCPUWait)}},
		Memory:    resourceStats{Time: at, WorkingSetBytes: workingSet, PSI: psi{Full: stall, Some: stall}},
	}
}

func pressureOf(seconds, share float64) pressure {
	return pressure{Total: uint64(seconds * 1e6), Avg10: 100 * share, Avg60: 100 * share, Avg300: 100 * share}
}

func (u usage) disk() fsStats {
	return fsStats{
		Time: stamp(u.at), AvailableBytes: diskSize / 2, CapacityBytes: diskSize,
		Inodes: totalInodes, InodesUsed: u.inodesUsed(), InodesFree: totalInodes - u.inodesUsed(),
	}
}
