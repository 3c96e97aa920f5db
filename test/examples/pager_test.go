//go:build e2e

package examples_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
)

// pagerHost is on the loopback of the control plane's network, which is the lab's alone.
const pagerHost = "127.0.0.1"

// pager is a team's webhook.
type pager struct {
	mu     sync.Mutex
	bodies []string
}

// pager makes one the Destination of the story's namespace.
func (e *example) pager() *pager {
	p := &pager{}
	server := &httptest.Server{Config: &http.Server{Handler: p}}
	e.Must(e.Within(func() (err error) {
		server.Listener, err = new(net.ListenConfig).Listen(e.Context(), "tcp", pagerHost+":0")
		return err
	}))
	server.Start()
	e.T.Cleanup(server.Close)
	e.Given(fmt.Sprintf(`
{apiVersion: suture.dev/v1alpha1, kind: ClusterHealingPolicy, metadata: {name: cluster}, spec: {escalation: {allowedHosts: [%q]}}}
---
{apiVersion: suture.dev/v1alpha1, kind: Destination, metadata: {name: team, namespace: NAMESPACE}, spec: {webhook: {url: %q}}}`, pagerHost, server.URL))
	e.Kubectl("wait", "destination/team", "--for=condition=Ready", "--timeout="+e.Patience.String())
	return p
}

func (p *pager) ServeHTTP(_ http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // one that is cut short fails the story's checks
	p.mu.Lock()
	defer p.mu.Unlock()
	p.bodies = append(p.bodies, string(body))
}

func (p *pager) messages() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.bodies)
}
