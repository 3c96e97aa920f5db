package scrape

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"suture.dev/suture/internal/core/model"
)

// A step is what a page says at one scrape, and the reading that is wanted of it.
type step struct{ page, want string }

func scrapeInTurn(t *testing.T, path string, dimension model.Dimension, cases map[string][]step) {
	for name, steps := range cases {
		synctest.Test(t, func(t *testing.T) {
			served := pages{}
			if path == "/metrics" {
				served["/stats/summary"] = summaryPage(1, 0, 0, `"fs": {}`)
			}
			served["/metrics"] = ""
			measure := collector(t, Options{NodeExporterPort: 9100}, served.serve).watchNode(node1)
			for i, s := range steps {
				served[path] = s.page
				expect(t, fmt.Sprint(name, ", scrape ", i+1), measure(t.Context()).Readings[dimension], s.want)
				time.Sleep(often)
			}
		})
	}
}

const needsTwo = "? a rate needs two"

func TestMemoryStall(t *testing.T) {
	page := func(second int, stalled float64) string { return summaryPage(second, 9, stalled, halfFull) }
	scrapeInTurn(t, "/stats/summary", model.MemoryStall, map[string][]step{
		"by its own time": {{page(10, 0), needsTwo}, {page(10, 0), needsTwo}, {page(30, 5e6), "0.25 kubelet"}, {page(40, 5e6), "0 kubelet"}},
		"zeros":           {{summaryPage(10, 0, 0, halfFull), "? no memory pressure"}, {summaryPage(20, 0, 0, halfFull), "? no memory pressure"}},
		"no PSI":          {{`{"node": {"memory": {}}, "pods": null}`, "? no memory pressure"}},
		"backwards":       {{page(10, 5e6), needsTwo}, {page(20, 0), "? backwards"}, {page(30, 1e6), "0.1 kubelet"}},
		"negative":        {{page(10, -1), "? negative"}},
	})
}

func TestInodes(t *testing.T) {
	page := func(filesystems string) string { return summaryPage(1, 0, 0, filesystems) }
	scrapeInTurn(t, "/stats/summary", model.InodeExhaustion, map[string][]step{
		"the fullest": {
			{page(halfFull + `, "runtime": {"imageFs": {"inodes": 10, "inodesFree": 1}}`), "0.9 kubelet"},
			{page(halfFull + `, "runtime": {"containerFs": {"inodes": 10, "inodesFree": 0}}`), "1 kubelet"},
		},
		"not counted":   {{page(`"fs": {"inodes": 0, "inodesFree": 0}`), "? no filesystem"}, {page(`"fs": {"inodes": 9}`), "? no filesystem"}},
		"too many free": {{page(`"fs": {"inodes": 1, "inodesFree": 2}`), "? negative"}},
		"bad JSON": {
			{page(`"fs": {"inodes": NaN}`), "? malformed"}, {`{}`, "? malformed"}, {`[]`, "? malformed"}, {page(halfFull) + "{", "? malformed"},
			{strings.TrimSuffix(page(halfFull), "}"), "? cut short"}, {"", "? cut short"},
		},
	})
}

func TestThrottling(t *testing.T) {
	page := func(second int, throttled, periods any) string {
		return cgroupRows(second, "/pod", "web", throttled, periods)
	}
	scrapeInTurn(t, "/metrics/cadvisor", model.CPUThrottling, map[string][]step{
		"no limits":   {{linkRows(1, "/", "eth0", 0, 0) + cgroupRows(1, "/system", "", 1, 1), "? no pod with a CPU limit"}},
		"few periods": {{page(1, 0, 0), needsTwo}, {page(2, 2, 2), "? too few"}, {page(3, 20, 20), "1 kubelet"}},
		"backwards":   {{page(1, 50, 100), needsTwo}, {page(2, 0, 200), "? backwards"}, {page(3, 10, 300), "0.1 kubelet"}},
		"bad numbers": {{page(1, "NaN", 1), "? not a number"}, {page(2, 1, "+Inf"), "? infinite"}, {page(3, -1, 1), "? negative"}},
		"bad text": {
			{page(1, "many", 1), "? malformed"}, {"<html>\n", "? malformed"}, {cfsPeriods + "{id=\n", "? malformed"}, {"", "? no container metrics"},
			{strings.TrimSuffix(page(1, 1, 1), "0\n"), "? cut short"}, {strings.Repeat("a", maxLine+1), "? too large"},
		},
	})
}

func TestThrottlingIsByPodAndARepeatKeepsItsAge(t *testing.T) {
	page := func(second int) string {
		return cgroupRows(second, "/a", "labelled", 2*second, 10*second) + cgroupRows(second, "/a/app", "labelled", 6*second, 10*second) +
			cgroupRows(second, "/a/sidecar", "labelled", 0, 10*second) +
			cgroupStarted + `{id="/b",namespace="shop",pod="bare"} 1` + "\n" + cgroupRows(second, "/b/app", "", 3*second, 10*second)
	}
	synctest.Test(t, func(t *testing.T) {
		served := pages{}
		measure := collector(t, Options{}, served.serve).watchNode(node1)
		var got model.Signals
		for _, second := range []int{10, 20, 20} {
			time.Sleep(often)
			served["/metrics/cadvisor"] = page(second)
			got = measure(t.Context())
		}
		expect(t, "the node", got.Readings[model.CPUThrottling], "0.6 kubelet")
		expect(t, "labelled", got.Throttling["shop/labelled"], "0.6 kubelet")
		expect(t, "bare", got.Throttling["shop/bare"], "0.3 kubelet")
		expect(t, "retransmits", got.Readings[model.TCPRetransmits], "? --node-exporter-port")
		if age := time.Since(got.Throttling["shop/bare"].At); age != often || len(got.Throttling) != 2 {
			t.Errorf("the age is %v, of %v", age, got.Throttling)
		}
	})
}

func TestTransmitDrops(t *testing.T) {
	eth0 := func(second int, dropped, sent any) string { return linkRows(second, "/", "eth0", dropped, sent) }
	scrapeInTurn(t, "/metrics/cadvisor", model.TransmitDrops, map[string][]step{
		"the dropped are not among the sent": {{eth0(1, 0, 0), needsTwo}, {eth0(2, 100, 300), "0.25 kubelet"}, {eth0(3, 300, 300), "1 kubelet"}},
		"the node's own": {
			{eth0(1, 0, 0) + linkRows(1, "/pod", "eth1", 0, 0) + linkRows(1, "/", "cali1", 0, 0), needsTwo},
			{eth0(2, 0, 100) + linkRows(2, "/pod", "eth1", 99, 0) + linkRows(2, "/", "cali1", 99, 0), "0 kubelet"},
		},
		"interfaces come and go": {{eth0(1, 0, 0) + linkRows(1, "/", "eth1", 9, 999), needsTwo}, {eth0(2, 10, 90) + linkRows(2, "/", "eth2", 99, 0), "0.1 kubelet"}},
		"backwards":              {{eth0(1, 0, 500), needsTwo}, {eth0(2, 0, 1), "? backwards"}, {eth0(2, 0, 1), "? backwards"}, {eth0(3, 0, 101), "0 kubelet"}},
		"NaN":                    {{eth0(1, "NaN", 1), "? not a number"}},
	})
}

func TestRetransmits(t *testing.T) {
	page := func(again, sent any) string {
		return fmt.Sprintf("%s %v\n%s %v\n", retransmitted, again, segmentsSent, sent)
	}
	scrapeInTurn(t, "/metrics", model.TCPRetransmits, map[string][]step{
		"idle":              {{page(0, 0), needsTwo}, {page(3, 10), "? too few"}, {page(6, 200), "0.01579 node-exporter"}},
		"a burst then calm": {{page(0, 0), needsTwo}, {page(100, 200), "0.5 node-exporter"}, {page(100, 210), "0 node-exporter"}},
		"bad":               {{page(5, 5), needsTwo}, {page(0, 900), "? backwards"}, {page("NaN", 1), "? not a number"}, {"up 1\n", "? netstat"}},
	})
}

func TestTheExporterFillsInForTheKubelet(t *testing.T) {
	mount := func(point string, free, locked int) string {
		labels := fmt.Sprintf("{mountpoint=%q}", point)
		return fmt.Sprintf("%s%s 100\n%s%[2]s %[4]d\n%s%[2]s %[6]d\n", files, labels, filesFree, free, readOnly, locked)
	}
	link := func(dropped, sent int) string {
		return fmt.Sprintf("%s{device=\"eth0\"} %d\n%s{device=\"eth0\"} %d\n", deviceDropped, dropped, deviceSent, sent)
	}
	scrapeInTurn(t, "/metrics", model.MemoryStall, map[string][]step{"stall": {{memoryStalled + " 1\n", "? PSI"}, {memoryStalled + " 2\n", "0.2 node-exporter"}}})
	scrapeInTurn(t, "/metrics", model.TransmitDrops, map[string][]step{"drops": {{link(0, 0), "? 404"}, {link(50, 150), "0.25 node-exporter"}}})
	scrapeInTurn(t, "/metrics", model.InodeExhaustion, map[string][]step{
		"inodes": {{mount("/", 0, 1) + mount("/boot", 0, 0) + mount("/var/lib/kubelet", 30, 0), "0.7 node-exporter"}},
	})
}

func TestTheExporterIsFilteredAndSeldomAskedWhereItIsMissing(t *testing.T) {
	for code, want := range map[int]string{http.StatusOK: "FFFF", http.StatusBadRequest: "Faaaa", http.StatusNotFound: "FF"} {
		synctest.Test(t, func(t *testing.T) {
			var asked string
			measure := collector(t, Options{NodeExporterPort: 9100}, func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Query().Has("collect[]") {
					asked += "F"
					w.WriteHeader(code)
				} else if r.URL.Port() == "9100" {
					asked += "a"
				}
			}).watchNode(node1)
			for range 4 {
				measure(t.Context())
				time.Sleep(longestRest / 2)
			}
			if asked != want {
				t.Errorf("with status %d it was asked %s, want %s (F is filtered, a is all)", code, asked, want)
			}
		})
	}
}

func TestANodeWithNoAddressIsUnknownAndNeverAsked(t *testing.T) {
	c := collector(t, Options{NodeExporterPort: 9100}, func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was asked", r.URL) })
	got := c.watchNode(model.Kubelet{Node: "node-1", Port: 10250})(t.Context())
	for _, d := range model.NodeDimensions {
		expect(t, d, got.Readings[d], "? no IP address")
	}
}

func TestPodLinksBridgesAndTunnelsNeitherRaiseNorDiluteDrops(t *testing.T) {
	cases := map[string][]step{}
	for devices, want := range map[string]string{
		"eni1a2b azv1a2b gke1a2b veth1a2b cni0 cbr0 br-int cilium_host tunl0 flannel.1 vxlan.calico eth0.100": "0.1 kubelet",
		"eth1 ens5 eno1 enp0s3 enP1s1 bond0 ib0": "0.4 kubelet",
	} {
		for device := range strings.FieldsSeq(devices) {
			cases[device] = []step{
				{linkRows(1, "/", "eth0", 0, 0) + linkRows(1, "/", device, 0, 0), needsTwo},
				{linkRows(2, "/", "eth0", 10, 90) + linkRows(2, "/", device, 70, 30), want},
			}
		}
	}
	scrapeInTurn(t, "/metrics/cadvisor", model.TransmitDrops, cases)
}
