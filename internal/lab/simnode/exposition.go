package simnode

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"time"
)

// exposition gathers series for Prometheus' text format. A registry would check what is meant to be wrong at times, and
// would drop the empty labels that cadvisor sends.
type exposition struct {
	flaw Flaw
	// at is the timestamp of every series, or zero for none.
	at       time.Time
	families map[string][]byte
}

func newExposition(flaw Flaw, at time.Time) *exposition {
	return &exposition{flaw: flaw, at: at, families: map[string][]byte{}}
}

// add adds a series. Its labels are in their braces, if it has any.
func (e *exposition) add(kind, name, labels string, value float64) {
	text := e.families[name]
	if text == nil {
		text = fmt.Appendf(text, "# HELP %s Simulated.\n# TYPE %[1]s %s\n", name, kind)
	}
	if e.flaw == NotANumber {
		value = math.NaN()
	}
	text = fmt.Appendf(text, "%s%s %g", name, labels, value)
	if !e.at.IsZero() {
		text = strconv.AppendInt(append(text, ' '), e.at.UnixMilli(), 10)
	}
	e.families[name] = append(text, '\n')
}

func (e *exposition) reply() reply {
	r := reply{contentType: "text/plain; version=0.0.4; charset=utf-8", padding: "# A comment, which makes the reply longer and says nothing.\n"}
	for _, name := range slices.Sorted(maps.Keys(e.families)) {
		r.body = append(r.body, e.families[name]...)
	}
	return r
}

// exporter gives node-exporter's series, which are read at the scrape and so have no timestamps.
func (u usage) exporter(flaw Flaw) reply {
	e := newExposition(flaw, time.Time{})
	e.add("untyped", "node_netstat_Tcp_OutSegs", "", u.packets())
	e.add("untyped", "node_netstat_Tcp_RetransSegs", "", math.Floor(u.resending*packetsPerSecond))
	e.add("counter", "node_pressure_cpu_waiting_seconds_total", "", u.running*idleCPUWait)
	e.add("counter", "node_pressure_memory_waiting_seconds_total", "", u.stalled)
	e.add("counter", "node_pressure_memory_stalled_seconds_total", "", u.stalled)
	const root = `{device="/dev/vda1",device_error="",fstype="ext4",mountpoint="/"}`
	e.add("gauge", "node_filesystem_files", root, totalInodes)
	e.add("gauge", "node_filesystem_files_free", root, float64(totalInodes-u.inodesUsed()))
	e.add("gauge", "node_filesystem_readonly", root, 0)
	e.add("counter", "node_network_transmit_packets_total", `{device="eth0"}`, u.packets())
	e.add("counter", "node_network_transmit_drop_total", `{device="eth0"}`, u.drops())
	e.add("counter", "node_network_transmit_packets_total", `{device="lo"}`, math.Floor(u.running))
	e.add("counter", "node_network_transmit_drop_total", `{device="lo"}`, 0)
	return e.reply()
}
