package simnode

import (
	"crypto/tls"
	"io"
	"net/http"
	"time"

	"suture.dev/suture/internal/lab/pki"
)

// serve opens the kubelet's port, and node-exporter's if the node has one.
func (n *Node) serve() error {
	certificate, err := pki.SelfSigned(n.config.Name)
	if err != nil {
		return err
	}
	kubelet := http.NewServeMux()
	kubelet.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok") })
	kubelet.Handle("GET /stats/summary", n.answer(func() reply { return n.sample.summary(n.config.Name) }))
	kubelet.Handle("GET /metrics/cadvisor", n.answer(func() reply { return n.sample.cadvisor(n.faults.Flaw) }))
	n.kubelet.host, n.kubelet.handler = n.address, newGuard(n.config, n.client, kubelet)
	n.kubelet.tls = &tls.Config{Certificates: []tls.Certificate{certificate}, ClientAuth: tls.RequestClientCert, NextProtos: []string{"h2", "http/1.1"}}
	if err := n.kubelet.open(); err != nil || n.config.ExporterPort == 0 {
		return err
	}
	exporter := http.NewServeMux()
	exporter.Handle("GET /metrics", n.answer(func() reply {
		n.live.advance(time.Now(), n.faults)
		return n.live.exporter(n.faults.Flaw)
	}))
	n.exporter.host, n.exporter.number, n.exporter.handler = n.address, n.config.ExporterPort, exporter
	return n.exporter.open()
}

// answer calls compose with the node's mutex held.
func (n *Node) answer(compose func() reply) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		n.mutex.Lock()
		composed, flaw := compose(), n.faults.Flaw
		n.mutex.Unlock()
		composed.send(r.Context(), w, flaw)
	}
}
