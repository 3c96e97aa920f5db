// Shop is the workloads that the examples repair. Each measures what it really does, and knows nothing of Suture.
package main

import (
	"fmt"
	"log"
	"net/http"
	"os"
	"strconv"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

var (
	registry = prometheus.NewRegistry()
	metrics  = promauto.With(registry)
)

// roles each get ready, and add their handlers.
var roles = map[string]func() error{"cache": cache, "api": api, "worker": worker, "storefront": storefront, "postgres-exporter": postgresExporter}

func main() {
	if len(os.Args) != 2 || roles[os.Args[1]] == nil {
		log.Fatalf("there is no role %q", os.Args[1:])
	}
	if err := roles[os.Args[1]](); err != nil {
		log.Fatal(err)
	}
	http.Handle("/metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	http.HandleFunc("/ready", func(http.ResponseWriter, *http.Request) {})
	log.Fatal(http.ListenAndServe(":8080", nil))
}

func setting(name string) (int, error) {
	n, err := strconv.Atoi(os.Getenv(name))
	if err != nil {
		return 0, fmt.Errorf("reading %s: %w", name, err)
	}
	return n, nil
}
