package scrape

import (
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/transport"

	"suture.dev/suture/internal/core/model"
)

const (
	nodeTimeout    = 5 * time.Second
	centralTimeout = 10 * time.Second
	maxReply       = 32 << 20
	// maxAPIServerReply leaves room above the 32 MB that a cluster with many CRDs gives.
	maxAPIServerReply = 128 << 20
)

// Options are the flags that choose the sources.
type Options struct {
	// NodeExporterPort is 0 where there is none.
	NodeExporterPort int

	EtcdURL, EtcdCAFile, EtcdCertFile, EtcdKeyFile string

	PrometheusURL, PrometheusTokenFile string
	// Queries are each DIMENSION=QUERY.
	Queries []string
}

// New checks the options and prepares the clients. It makes no call.
func New(config *rest.Config, o Options, log *slog.Logger) (*Collector, error) {
	if o.NodeExporterPort < 0 || o.NodeExporterPort > math.MaxUint16 {
		return nil, errors.New("--node-exporter-port must be from 1 to 65535, or 0 for none")
	}
	c := &Collector{exporterPort: o.NodeExporterPort, trialPlaces: make(chan struct{}, mostTrials), log: log}
	c.replies.latest = map[origin]outcome{}
	c.exporter = endpoint{
		name: "node-exporter", via: direct(nil), timeout: nodeTimeout, limit: maxReply, absences: []error{errRefuses, errUnreached, errSlow(nodeTimeout)},
	}
	var err error
	if c.prometheus, err = o.prometheus(); err != nil {
		return nil, err
	}
	if c.kubelet, err = kubeletEndpoint(config); err != nil {
		return nil, fmt.Errorf("prepare to scrape the kubelets: %w", err)
	}
	server, err := apiServer(config)
	if err != nil {
		return nil, fmt.Errorf("prepare to scrape the API server: %w", err)
	}
	own, err := o.etcd()
	c.etcd = append([]*etcdSource{server}, own...)
	return c, err
}

func (o Options) etcd() ([]*etcdSource, error) {
	files := transport.TLSConfig{CAFile: o.EtcdCAFile, CertFile: o.EtcdCertFile, KeyFile: o.EtcdKeyFile}
	secured := files.CAFile+files.CertFile+files.KeyFile != ""
	if o.EtcdURL == "" && !secured {
		return nil, nil
	}
	address, err := parseURL("--etcd-metrics-url", o.EtcdURL)
	switch {
	case err != nil:
		return nil, err
	case secured && address.Scheme != "https":
		return nil, errors.New("etcd's CA and certificate need an --etcd-metrics-url that begins with https://")
	case (files.CertFile == "") != (files.KeyFile == ""):
		return nil, errors.New("--etcd-cert-file and --etcd-key-file go together")
	case strings.Trim(address.Path, "/") == "":
		address.Path = "/metrics"
	}
	secure, err := transport.TLSConfigFor(&transport.Config{TLS: files})
	if err == nil && files.CertFile != "" {
		_, err = secure.GetClientCertificate(nil)
	}
	if err != nil {
		return nil, fmt.Errorf("read --etcd-ca-file, --etcd-cert-file and --etcd-key-file: %w", err)
	}
	return []*etcdSource{etcdItself(address.String(), direct(secure))}, nil
}

func (o Options) prometheus() (prometheus, error) {
	queries, err := parseQueries(o.Queries)
	if err != nil || len(queries) == 0 && o.PrometheusURL+o.PrometheusTokenFile == "" {
		return prometheus{}, err
	}
	p, err := openPrometheus("--prometheus", o.PrometheusURL, o.PrometheusTokenFile)
	if p.queries = queries; err == nil && len(queries) == 0 {
		return prometheus{}, errors.New("--prometheus-url is of no use without a --promql DIMENSION=QUERY")
	}
	return p, err
}

// openPrometheus is given how the names of its two flags begin.
func openPrometheus(flag, text, tokenFile string) (prometheus, error) {
	address, err := parseURL(flag+"-url", text)
	switch {
	case err != nil:
		return prometheus{}, err
	case address.User != nil && tokenFile != "":
		return prometheus{}, fmt.Errorf("give either a user in %[1]s-url or %[1]s-token-file, and not both", flag)
	}
	var via http.RoundTripper = direct(nil)
	if tokenFile != "" {
		if via, err = transport.NewBearerAuthWithRefreshRoundTripper("", tokenFile, via); err != nil {
			return prometheus{}, fmt.Errorf("%s-token-file: %w", flag, err)
		}
	}
	return newPrometheus(address, via, nil), nil
}

// parseURL never repeats the text, which may hold a password.
func parseURL(flag, text string) (*url.URL, error) {
	address, err := url.Parse(text)
	if err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, fmt.Errorf("%s must be given as http://HOST:PORT or https://HOST:PORT", flag)
	}
	return address, nil
}

func parseQueries(flags []string) (map[model.Dimension]string, error) {
	queries := map[model.Dimension]string{}
	for _, flag := range flags {
		name, query, _ := strings.Cut(flag, "=")
		dimension, query := model.Dimension(strings.TrimSpace(name)), strings.TrimSpace(query)
		switch {
		case !slices.Contains(model.Dimensions, dimension):
			return nil, fmt.Errorf("--promql takes DIMENSION=QUERY, and %q is none of %v", dimension, model.Dimensions)
		case query == "":
			return nil, fmt.Errorf("--promql has no query for %s; write %[1]s=QUERY", dimension)
		case queries[dimension] != "":
			return nil, fmt.Errorf("--promql names %s twice", dimension)
		}
		queries[dimension] = query
	}
	return queries, nil
}
