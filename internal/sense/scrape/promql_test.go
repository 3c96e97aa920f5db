package scrape

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/client-go/rest"

	"suture.dev/suture/internal/core/model"
)

const somewhere = "http://127.0.0.1:9090"

func vectorPage(series string) string {
	return `{"status": "success", "data": {"resultType": "vector", "result": [` + series + `]}}`
}

func TestWhichSeriesIsANodes(t *testing.T) {
	one := func(label, name, value string) string {
		return fmt.Sprintf(`{"metric": {%q: %q}, "value": [1, %q]}`, label, name, value)
	}
	for page, want := range map[string]string{
		vectorPage(one("node", "node-1", "0.5") + "," + one("node", "node-1", "0.7") + "," + one("node", "node-2", "1")): "0.7 Prometheus",

		vectorPage(one("instance", "node-1", "0.5")):           "0.5 Prometheus",
		vectorPage(one("instance", "node-1:9100", "0.5")):      "0.5 Prometheus",
		vectorPage(one("instance", "::1", "0.5")):              "0.5 Prometheus",
		vectorPage(one("instance", "[::1]:9100", "1.02")):      "1 Prometheus",
		vectorPage(one("instance", "node-10:9100", "0.5")):     "? no series",
		vectorPage(one("node", "node-1", "NaN")):               "? not a number",
		vectorPage(one("node", "node-1", "-1")):                "? negative",
		vectorPage(one("node", "node-1", "45")):                "? no share",
		vectorPage(one("node", "node-1", "half")):              "? malformed",
		`{"status": "error", "error": "secret"}`:               "? malformed",
		strings.Replace(vectorPage(""), "vector", "matrix", 1): "? no instant vector",
	} {
		c := collector(t, Options{PrometheusURL: somewhere, Queries: []string{"memoryStall=q"}}, pages{"/api/v1/query": page}.serve)
		got, _ := c.prometheus.ask(t.Context(), model.MemoryStall).about(model.Kubelet{Node: "node-1", Address: "::1"})
		expect(t, page, got, want)
	}
}

func TestAStormIsClampedAndOnlyANaNIsPassedOver(t *testing.T) {
	for _, c := range []struct {
		dimension    model.Dimension
		values, want string
	}{
		{model.TCPRetransmits, "1.5", "1 Prometheus"},
		{model.CPUThrottling, "NaN 0.5 NaN", "0.5 Prometheus"},
		{model.CPUThrottling, "0.5 45", "? no share"},
		{model.CPUThrottling, "NaN -1 0.5", "? negative"},
		{model.TCPRetransmits, "+Inf 0.5", "? infinite"},
	} {
		var all []string
		for value := range strings.FieldsSeq(c.values) {
			all = append(all, fmt.Sprintf(`{"metric": {"node": "node-1", "namespace": "shop", "pod": "web"}, "value": [1, %q]}`, value))
		}
		served := pages{"/api/v1/query": vectorPage(strings.Join(all, ","))}
		o := Options{PrometheusURL: somewhere, Queries: []string{string(c.dimension) + "=q"}}
		node, pods := collector(t, o, served.serve).prometheus.ask(t.Context(), c.dimension).about(node1)
		expect(t, c, node, c.want)
		expect(t, c, pods["shop/web"], c.want)
	}
}

func TestAQueryTakesThePlaceOfItsDimensionAloneAndHoldsUpNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		served := pages{
			"/stats/summary": summaryPage(1, 1, 1, halfFull),
			"/api/v1/query":  vectorPage(`{"metric": {"node": "node-1"}, "value": [1, "0.25"]}`),
		}
		o := Options{PrometheusURL: somewhere, Queries: []string{"blastRadius=a", "etcdP99=b", "cpuThrottling=slow", "transmitDrops=c"}}
		w, stop := start(t, collector(t, o, func(w http.ResponseWriter, r *http.Request) {
			if strings.Contains(r.URL.Path, "metrics") {
				t.Errorf("%s was scraped for nothing", r.URL.Path)
			} else if r.URL.Query().Get("query") == "slow" {
				<-r.Context().Done()
			}
			served.serve(w, r)
		}).Run, node1)
		time.Sleep(time.Second)
		stop()
		expect(t, "etcd", w.etcd[0], "0.25 Prometheus")
		for dimension, want := range map[model.Dimension]string{
			model.BlastRadius: "0.25 Prometheus", model.TransmitDrops: "0.25 Prometheus", model.InodeExhaustion: "0.5 kubelet", model.CPUThrottling: "? not answered yet",
		} {
			expect(t, dimension, w.signals[node1.Node].Readings[dimension], want)
		}
	})
}

func TestPrometheusGetsItsCredentialsAndNoWhyDoes(t *testing.T) {
	token := filepath.Join(t.TempDir(), "token")
	if err := os.WriteFile(token, []byte("secret\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "secret" && r.Header.Get("Authorization") != "Bearer secret" {
			t.Error("the credentials are missing")
		}
		panic(http.ErrAbortHandler)
	}))
	defer server.Close()
	for _, o := range []Options{{PrometheusURL: server.URL, PrometheusTokenFile: token}, {PrometheusURL: strings.Replace(server.URL, "//", "//me:secret@", 1)}} {
		o.Queries = []string{"etcdP99=q"}
		c, err := New(&rest.Config{Host: server.URL}, o, slog.Default())
		if err != nil {
			t.Fatal(err)
		}
		if got := c.measureEtcd(t.Context(), model.ControlPlane{}); got.Why != "Prometheus hung up, or does not speak the protocol" {
			t.Errorf("got %+v", got)
		}
	}
}

func TestBadFlagsAreRefusedByName(t *testing.T) {
	query, missing := []string{"etcdP99=q"}, filepath.Join(t.TempDir(), "missing")
	for _, bad := range []struct {
		Options
		want string
	}{
		{Options{NodeExporterPort: 65536}, "--node-exporter-port"},
		{Options{Queries: query}, "--prometheus-url must be"},
		{Options{Queries: query, PrometheusURL: "http://me:secret@127.0.0.1:x"}, "--prometheus-url must be"},
		{Options{Queries: query, PrometheusURL: "me:secret@127.0.0.1"}, "--prometheus-url must be"},
		{Options{Queries: query, PrometheusURL: "http://me:secret@127.0.0.1", PrometheusTokenFile: missing}, "not both"},
		{Options{Queries: query, PrometheusURL: somewhere, PrometheusTokenFile: missing}, "--prometheus-token-file"},
		{Options{PrometheusURL: somewhere}, "without a --promql"},
		{Options{Queries: []string{"heat=q"}}, `"heat" is none of [cpuThrottling`},
		{Options{Queries: []string{"etcdP99"}}, "no query for etcdP99"},
		{Options{Queries: []string{"etcdP99=a", "etcdP99=b"}}, "twice"},
		{Options{EtcdCAFile: missing}, "--etcd-metrics-url must be"},
		{Options{EtcdURL: somewhere, EtcdCAFile: missing}, "https://"},
		{Options{EtcdURL: "https://127.0.0.1", EtcdCAFile: missing}, "no such file"},
		{Options{EtcdURL: "https://127.0.0.1", EtcdCertFile: missing}, "go together"},
		{Options{EtcdURL: "https://127.0.0.1", EtcdCertFile: os.DevNull, EtcdKeyFile: os.DevNull}, "--etcd-cert-file"},
	} {
		_, err := New(&rest.Config{Host: somewhere}, bad.Options, slog.Default())
		if got := fmt.Sprint(err); !strings.Contains(got, bad.want) || strings.Contains(got, "secret") {
			t.Errorf("%+v gave %q, want %q", bad.Options, got, bad.want)
		}
	}
}
