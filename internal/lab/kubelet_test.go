//go:build e2e

package lab_test

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/internal/lab/app"
	"suture.dev/suture/internal/lab/cluster"
)

const (
	summaryPath  = "/stats/summary"
	cadvisorPath = "/metrics/cadvisor"
)

// site is one node under test, and a client of its kubelet.
type site struct {
	cluster.Node
	t       *testing.T
	cluster *cluster.Cluster
	// origin is the scheme, address and port that get asks.
	origin, token string
	certificates  []tls.Certificate
}

// visit asks as the administrator.
func visit(t *testing.T, c *cluster.Cluster, name string) site {
	admin, err := tls.X509KeyPair(c.Config().CertData, c.Config().KeyData)
	must(t, err)
	s := site{Node: c.Node(name), t: t, cluster: c, certificates: []tls.Certificate{admin}}
	status := s.object().Status
	s.origin = fmt.Sprintf("https://%s:%d", status.Addresses[0].Address, status.DaemonEndpoints.KubeletEndpoint.Port)
	return s
}

func (s site) object() (node corev1.Node) {
	must(s.t, s.cluster.Client().Get(s.t.Context(), client.ObjectKey{Name: s.Name}, &node))
	return node
}

// get reads at most 8 MiB, for at most two seconds, over a new connection.
func (s site) get(path string) (code int, body string, err error) {
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodGet, s.origin+path, http.NoBody)
	must(s.t, err)
	if s.token != "" {
		request.Header.Set("Authorization", "Bearer "+s.token)
	}
	response, err := (&http.Client{Timeout: 2 * time.Second, Transport: &http.Transport{
		DialContext: s.cluster.Dial, DisableKeepAlives: true, ForceAttemptHTTP2: true,
		TLSClientConfig: &tls.Config{InsecureSkipVerify: true, Certificates: s.certificates},
	}}).Do(request)
	if err != nil {
		return 0, "", err
	}
	text, err := io.ReadAll(io.LimitReader(response.Body, 8<<20))
	return response.StatusCode, string(text), errors.Join(err, response.Body.Close())
}

func (s site) answers() bool {
	code, _, _ := s.get("/healthz")
	return code == http.StatusOK
}

// mustBeSilent wants not even a TCP handshake, for longer than the kernel takes to give up on an ARP request.
func (s site) mustBeSilent() {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), 4*time.Second)
	defer cancel()
	_, err := s.cluster.Dial(ctx, "tcp", s.origin[len("https://"):])
	if failure, ok := errors.AsType[net.Error](err); !ok || !failure.Timeout() {
		s.t.Errorf("dialling %s gave %v, want silence", s.Name, err)
	}
}

// figure gives the number that follows the first match of a pattern in a reply, or -1.
func (s site) figure(path, pattern string) float64 {
	_, body, _ := s.get(path)
	match := regexp.MustCompile(pattern + `\s*([0-9.e+]+)`).FindStringSubmatch(body)
	if match == nil {
		return -1
	}
	value, err := strconv.ParseFloat(match[1], 64)
	must(s.t, err)
	return value
}

func (s site) until(what string, met func() bool) {
	s.t.Helper()
	began := time.Now()
	if wait.PollUntilContextTimeout(s.t.Context(), 500*time.Millisecond, 90*time.Second, true,
		func(context.Context) (bool, error) { return met(), nil }) != nil {
		s.t.Fatalf("%s: gave up waiting for %s", s.Name, what)
	}
	s.t.Logf("measured: %s after %.1f s", what, time.Since(began).Seconds())
}

// deployment is one whose pods run on the node.
func (s site) deployment(name string, replicas int32) app.Of[*appsv1.Deployment] {
	d := app.Deployment(s.cluster, s.Name, name, replicas)
	d.Object.Spec.Template.Spec.NodeName = s.Name
	return d
}

func (s site) launch(name string, replicas int32) app.Of[*appsv1.Deployment] {
	d := s.deployment(name, replicas)
	must(s.t, d.Create(s.t.Context()))
	return d
}

func (s site) pods(w *app.Workload) []*corev1.Pod {
	pods, err := w.Pods(s.t.Context())
	must(s.t, err)
	return pods
}

func (s site) untilReady(w *app.Workload, n int) {
	s.t.Helper()
	s.until(fmt.Sprintf("%d Ready pods of %s", n, w.Name), func() bool {
		return len(slices.DeleteFunc(s.pods(w), func(p *corev1.Pod) bool { return !app.Ready(p) })) == n
	})
}

// untilState waits for the first pod's container to be in a state whose text has the word.
func (s site) untilState(w *app.Workload, word string) {
	s.t.Helper()
	s.until(w.Name+" to show "+word, func() bool {
		pods := s.pods(w)
		return len(pods) > 0 && len(pods[0].Status.ContainerStatuses) > 0 && strings.Contains(pods[0].Status.ContainerStatuses[0].State.String(), word)
	})
}
