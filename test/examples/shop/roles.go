package main

import (
	"bytes"
	"context"
	"crypto/tls"
	"log"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/utils/lru"
)

// cache keeps the CACHE_ENTRIES keys that were last asked for.
func cache() error {
	size, err := setting("CACHE_ENTRIES")
	if err != nil {
		return err
	}
	entries := lru.New(size)
	requests := metrics.NewCounterVec(prometheus.CounterOpts{Name: "cache_requests_total"}, []string{"result"})
	hits, misses := requests.WithLabelValues("hit"), requests.WithLabelValues("miss")
	http.HandleFunc("/items/{key}", func(_ http.ResponseWriter, r *http.Request) {
		if _, found := entries.Get(r.PathValue("key")); found {
			hits.Inc()
			return
		}
		misses.Inc()
		entries.Add(r.PathValue("key"), nil)
	})
	return nil
}

// api queues its requests for a disk, which takes as long over each as a file on its node says.
func api() error {
	text, err := os.ReadFile("/disk/seek-time")
	if err != nil {
		return err
	}
	seek, err := time.ParseDuration(strings.TrimSpace(string(text)))
	if err != nil {
		return err
	}
	disk := make(chan struct{}, 1)
	latency := metrics.NewHistogram(prometheus.HistogramOpts{Name: "http_request_duration_seconds"})
	http.HandleFunc("/items/", func(_ http.ResponseWriter, r *http.Request) {
		defer prometheus.NewTimer(latency).ObserveDuration()
		select {
		case disk <- struct{}{}:
			time.Sleep(seek)
			<-disk
		case <-r.Context().Done():
		}
	})
	return nil
}

// worker loads INDEX_MIB of data before it serves.
func worker() error {
	size, err := setting("INDEX_MIB")
	if err != nil {
		return err
	}
	index := bytes.Repeat([]byte{1}, size<<20)
	metrics.NewGaugeFunc(prometheus.GaugeOpts{Name: "index_bytes"}, func() float64 { return float64(len(index)) })
	return nil
}

// storefront reads its certificate once, as many servers do.
func storefront() error {
	pair, err := tls.LoadX509KeyPair("/tls/tls.crt", "/tls/tls.key")
	if err != nil {
		return err
	}
	listener, err := tls.Listen("tcp", ":8443", &tls.Config{Certificates: []tls.Certificate{pair}})
	if err != nil {
		return err
	}
	metrics.NewGauge(prometheus.GaugeOpts{Name: "tls_certificate_expiry_timestamp_seconds"}).Set(float64(pair.Leaf.NotAfter.Unix()))
	go func() { log.Fatal(http.Serve(listener, nil)) }()
	return nil
}

// postgresExporter tells whether the server that its environment names answers a query.
func postgresExporter() error {
	psql, err := exec.LookPath("psql")
	if err != nil {
		return err
	}
	up := metrics.NewGauge(prometheus.GaugeOpts{Name: "pg_up"})
	probe := func() float64 {
		ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
		defer cancel()
		if exec.CommandContext(ctx, psql, "-Xc", "select").Run() != nil {
			return 0
		}
		return 1
	}
	up.Set(probe())
	go func() {
		for range time.Tick(2 * time.Second) {
			up.Set(probe())
		}
	}()
	return nil
}
