package scrape

import (
	"context"
	"errors"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"suture.dev/suture/internal/core/model"
)

const (
	retransmitted = "node_netstat_Tcp_RetransSegs"
	segmentsSent  = "node_netstat_Tcp_OutSegs"
	memoryStalled = "node_pressure_memory_stalled_seconds_total"
	deviceSent    = "node_network_transmit_packets_total"
	deviceDropped = "node_network_transmit_drop_total"
	files         = "node_filesystem_files"
	filesFree     = "node_filesystem_files_free"
	readOnly      = "node_filesystem_readonly"

	collectors = "?collect[]=netstat&collect[]=pressure&collect[]=netdev&collect[]=filesystem"
	// longestRest is the time between tries where no exporter answers.
	longestRest = 10 * time.Minute
)

// kubeletFolders are where a kubelet and its runtime usually keep their files.
var kubeletFolders = []string{"/var/lib/kubelet", "/var/lib/containerd", "/var/lib/containers"}

// figures are what one source says of a node.
type figures map[model.Dimension]figure

func failed(err error, dimensions ...model.Dimension) figures {
	all := figures{}
	for _, d := range dimensions {
		all[d] = figure{err: err}
	}
	return all
}

var exported = []model.Dimension{model.TCPRetransmits, model.MemoryStall, model.TransmitDrops, model.InodeExhaustion}

// An exporter is one node's node-exporter, if it has one.
type exporter struct {
	url, filter         string
	answered, restUntil time.Time
	err                 error
	retransmits, stall  meter
	drops               links
}

func (x *exporter) measure(ctx context.Context, from endpoint) figures {
	var reply exporterReply
	if x.err = from.get(ctx, x.url+x.filter, reply.read); x.filter != "" && errors.Is(x.err, status(http.StatusBadRequest)) {
		x.filter = "" // it refuses a filter that names a collector that is turned off
		x.err = from.get(ctx, x.url, reply.read)
	}
	now := time.Now()
	if x.err != nil {
		// One that was answering is tried again soon, since its node may be in trouble.
		x.restUntil = now.Add(min(now.Sub(x.answered)/2, longestRest))
		return failed(x.err, exported...)
	}
	x.answered = now
	all := figures{
		model.TCPRetransmits:  {err: fault("reports no TCP counters; turn on its netstat collector")},
		model.MemoryStall:     {err: fault("reports no memory pressure (PSI)")},
		model.TransmitDrops:   x.drops.take(reply.interfaces, now),
		model.InodeExhaustion: reply.inodes(now),
	}
	if segments, ok := reply.tcp[""]; ok {
		all[model.TCPRetransmits] = x.retransmits.take(segments, segmentFloor, now)
	}
	if reply.stalled != nil {
		all[model.MemoryStall] = x.stall.take(counts{part: *reply.stalled, whole: float64(now.UnixMilli()) / 1e3}, secondFloor, now)
	}
	return all
}

type exporterReply struct {
	// mounts has the free inodes as the part.
	tcp, interfaces, mounts tally
	readOnly                map[string]bool
	stalled                 *float64
}

func (r *exporterReply) read(reply io.Reader) error {
	*r = exporterReply{tcp: tally{}, interfaces: tally{}, mounts: tally{}, readOnly: map[string]bool{}}
	names := []string{retransmitted, segmentsSent, memoryStalled, deviceSent, deviceDropped, files, filesFree, readOnly}
	return samples(reply, names, r.take)
}

func (r *exporterReply) take(s *sample) error {
	device, mount := s.label("device"), s.label("mountpoint")
	switch {
	case s.name == retransmitted || s.name == segmentsSent:
		return r.tcp.add("", s, s.name == retransmitted)
	case s.name == memoryStalled:
		r.stalled = new(s.value)
	case (s.name == deviceSent || s.name == deviceDropped) && ofNode(device):
		return r.interfaces.add(device, s, s.name == deviceDropped)
	case (s.name == files || s.name == filesFree) && mayHoldKubelet(mount):
		return r.mounts.add(mount, s, s.name == filesFree)
	case s.name == readOnly && mayHoldKubelet(mount):
		r.readOnly[mount] = s.value != 0
	}
	return nil
}

// mayHoldKubelet keeps out the pods' volumes, which are many and have long paths.
func mayHoldKubelet(mount string) bool {
	return slices.ContainsFunc(kubeletFolders, func(folder string) bool { return strings.HasPrefix(folder, mount) })
}

// inodes passes over a read-only filesystem, which is full by design.
func (r *exporterReply) inodes(now time.Time) figure {
	var holders []filesystem
	for _, folder := range kubeletFolders {
		mount, found := r.mounts[folder]
		for !found && folder != "/" {
			folder = path.Dir(folder)
			mount, found = r.mounts[folder]
		}
		if found && !r.readOnly[folder] {
			holders = append(holders, filesystem{Inodes: &mount.whole, InodesFree: &mount.part})
		}
	}
	return fullest(now, holders...)
}
