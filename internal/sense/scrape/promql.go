package scrape

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"math"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"suture.dev/suture/internal/core/model"
)

// mostShare allows for rate(), which extrapolates. More than this is a percentage, or no share at all.
const mostShare = 1.1

// maxAnswer is in series. It allows one for each of the 150,000 pods that Kubernetes supports.
const maxAnswer = 200_000

const errNaN fault = "gave a value that is not a number"

var prometheusEndpoint = endpoint{name: "Prometheus", timeout: centralTimeout, limit: maxReply, refusals: map[status]fault{
	http.StatusBadRequest:          "cannot parse the query; check --promql",
	http.StatusUnprocessableEntity: "cannot evaluate the query; check --promql",
	http.StatusUnauthorized:        "refuses Suture's credentials; check --prometheus-token-file",
}}

type prometheus struct {
	endpoint
	url     url.URL
	queries map[model.Dimension]string
}

func newPrometheus(address *url.URL, via http.RoundTripper, queries map[model.Dimension]string) prometheus {
	p := prometheus{prometheusEndpoint, *address.JoinPath("api/v1/query"), queries}
	p.via = via
	return p
}

// An answer is the result of one dimension's query, for all nodes.
type answer struct {
	dimension model.Dimension
	err       error
	// hosts has the series by the name or address of their node, which is empty where they name none.
	hosts map[string][]series
	count int
}

type labels struct{ Node, Instance, Namespace, Pod string }

type series struct {
	pod string
	figure
}

func (p prometheus) asking(query string) (address string) {
	parameters := p.url.Query()
	parameters.Set("query", query)
	p.url.RawQuery = parameters.Encode()
	return p.url.String()
}

func (p prometheus) ask(ctx context.Context, dimension model.Dimension) answer {
	a := answer{dimension: dimension, hosts: map[string][]series{}}
	if err := p.get(ctx, p.asking(p.queries[dimension]), a.read); err != nil {
		return answer{dimension: dimension, err: err}
	}
	return a
}

func (a *answer) read(reply io.Reader) error {
	var outcome, kind string
	err := readJSON(reply, func(d document, key string) error {
		switch key {
		case "status":
			return d.Decode(&outcome)
		case "data":
			return d.object(func(key string) error { return a.readData(d, key, &kind) })
		default:
			return d.skip()
		}
	})
	switch {
	case err != nil:
		return err
	case outcome != "success":
		return errMalformed
	case kind != "vector" && kind != "scalar":
		return fault("gave no instant vector; check --promql")
	}
	return nil
}

func (a *answer) readData(d document, key string, kind *string) error {
	switch key {
	case "resultType":
		return d.Decode(kind)
	case "result":
		return d.within('[', func() error { return a.readResult(d) })
	default:
		return d.skip()
	}
}

// readResult reads one series of a vector, or one half of a scalar, which is a time and then its value as a string.
func (a *answer) readResult(d document) error {
	var raw json.RawMessage
	var result struct {
		Metric labels
		Value  [2]any
	}
	err := d.Decode(&raw)
	switch {
	case err != nil:
		return err
	case raw[0] == '{':
		err = json.Unmarshal(raw, &result)
	case raw[0] == '"':
		err = json.Unmarshal(raw, &result.Value[1])
	default:
		return nil
	}
	return cmp.Or(err, a.add(result.Metric, a.figure(result.Value[1])))
}

func (a *answer) add(l labels, f figure) (err error) {
	if a.count++; a.count > maxAnswer || max(len(l.Node), len(l.Instance)) > maxKey {
		return errEnormous
	}
	s, host := series{figure: f}, cmp.Or(l.Node, hostOf(l.Instance))
	if l.Namespace != "" && l.Pod != "" {
		s.pod, err = podKey(l.Namespace, l.Pod)
	}
	a.hosts[host] = append(a.hosts[host], s)
	return err
}

func hostOf(instance string) string {
	if host, _, err := net.SplitHostPort(instance); err == nil {
		return host
	}
	return strings.Trim(instance, "[]")
}

func (a *answer) figure(written any) figure {
	text, _ := written.(string)
	value, err := strconv.ParseFloat(text, 64)
	switch {
	case err != nil:
		return figure{err: errMalformed}
	case math.IsNaN(value):
		return figure{err: errNaN}
	case !sound(value):
		return figure{err: errNumber}
	case a.dimension == model.EtcdP99:
		return figure{value: value, at: time.Now()}
	case value > mostShare && a.dimension != model.TCPRetransmits: // in a storm, more is sent again than is sent
		return figure{err: fault("gave a value that is no share from 0 to 1; check --promql")}
	default:
		return figure{value: min(value, 1), at: time.Now()}
	}
}

// combine passes over a NaN, since an idle pod's ratio is 0/0. Any other bad value may hide the highest.
func combine(a, b figure) figure {
	for _, f := range []figure{a, b} {
		if f.err != nil && !errors.Is(f.err, errNaN) {
			return f
		}
	}
	return higher(a, b)
}

func (a answer) about(k model.Kubelet) (node model.Reading, pods map[string]model.Reading) {
	highest, byPod := a.figures(k)
	return prometheusEndpoint.reading(highest), readings(prometheusEndpoint, byPod)
}

// figures gives the highest of a node's series.
func (a answer) figures(k model.Kubelet) (node figure, pods map[string]figure) {
	all := a.hosts[k.Node]
	if len(all) == 0 && k.Address != "" {
		all = a.hosts[k.Address]
	}
	if len(all) == 0 {
		return figure{err: cmp.Or(a.err, error(fault("gave no series with this node as its node or instance label")))}, nil
	}
	highest, byPod := all[0].figure, map[string]figure{}
	for _, s := range all {
		highest = combine(highest, s.figure)
		if others, seen := byPod[s.pod]; seen {
			s.figure = combine(others, s.figure)
		}
		byPod[s.pod] = s.figure
	}
	delete(byPod, "")
	return highest, byPod
}

func (a answer) only() figure {
	only := figure{err: cmp.Or(a.err, error(fault("gave no single value; check --promql")))}
	for _, all := range a.hosts {
		if a.count == 1 {
			only = all[0].figure
		}
	}
	return only
}
