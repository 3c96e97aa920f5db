package cluster

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
)

const loopback = "127.0.0.1"

// network is where the control plane lives.
type network struct {
	// enter starts a process there. It is nil for the host's own network.
	enter func(start func() error) error
	// address is where nodes find the API server.
	address string
}

type ports struct{ api, etcd, etcdPeer int }

func (c *Cluster) makeNetwork(ctx context.Context) (err error) {
	if c.options.Kind == Real {
		return c.makeHub(ctx)
	}
	c.network = network{address: loopback}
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
