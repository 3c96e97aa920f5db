package cluster

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/netip"
)

const loopback = "127.0.0.1"

// network is where the control plane lives.
type network struct {
	// enter calls a function there.
	enter func(func() error) error
	// address is where nodes find the API server, and bind where it listens.
	address, bind string
	// path names the namespace. It is empty for the host's own network.
	path string
}

// Within calls f in the network of the control plane, from which alone the nodes' addresses may be dialled. Sockets and
// processes that f makes on the calling goroutine stay there. The cluster's kubeconfigs work there too.
func (c *Cluster) Within(f func() error) error { return c.network.enter(f) }

// NetworkPath returns the file by which nsenter can join that network, or nothing if it is the host's.
func (c *Cluster) NetworkPath() string { return c.network.path }

// Dial connects to an IP address and port from within that network. It suits http.Transport's DialContext.
func (c *Cluster) Dial(ctx context.Context, network, address string) (conn net.Conn, err error) {
	// A name would be dialled on other goroutines, and so from the host.
	if _, err := netip.ParseAddrPort(address); err != nil {
		return nil, fmt.Errorf("dialling %s in the lab, which has no names: %w", address, err)
	}
	err = c.Within(func() error {
		conn, err = new(net.Dialer).DialContext(ctx, network, address)
		return err
	})
	return conn, err
}

type ports struct{ api, etcd, etcdPeer int }

func (c *Cluster) makeNetwork(ctx context.Context) (err error) {
	if c.options.Kind == Real {
		return c.makeHub(ctx)
	}
	c.network = network{enter: func(f func() error) error { return f() }, address: loopback, bind: loopback}
	c.ports, err = freePorts(ctx)
	return err
}

// The control plane's ports are from below those that the kernel hands out, so that no connection
// takes one between the choice and the program's start.
const firstPort, portCount = 20000, 10000

// freePorts holds each port until it has them all, so that they differ.
func freePorts(ctx context.Context) (free ports, err error) {
	wanted := []*int{&free.api, &free.etcd, &free.etcdPeer}
	var last error
	for _, offset := range rand.Perm(portCount) {
		var listener net.Listener
		if listener, *wanted[0], last = listen(ctx, firstPort+offset); last != nil {
			continue
		}
		defer func() { err = errors.Join(err, listener.Close()) }()
		if wanted = wanted[1:]; len(wanted) == 0 {
			return free, nil
		}
	}
	return ports{}, last
}

// listen takes a port of the loopback address or, given 0, any.
func listen(ctx context.Context, port int) (net.Listener, int, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", fmt.Sprintf("%s:%d", loopback, port))
	if err != nil {
		return nil, 0, fmt.Errorf("finding a free port: %w", err)
	}
	return listener, listener.Addr().(*net.TCPAddr).Port, nil
}
