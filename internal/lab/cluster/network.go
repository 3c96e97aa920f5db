package cluster

import (
	"context"
	"errors"
	"fmt"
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

// freePorts holds each port until it has them all, so that they differ.
func freePorts(ctx context.Context) (free ports, err error) {
	for _, port := range []*int{&free.api, &free.etcd, &free.etcdPeer} {
		var listener net.Listener
		if listener, *port, err = listen(ctx); err != nil {
			return ports{}, err
		}
		defer func() { err = errors.Join(err, listener.Close()) }()
	}
	return free, nil
}

func listen(ctx context.Context) (_ net.Listener, port int, _ error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", loopback+":0")
	if err != nil {
		return nil, 0, fmt.Errorf("finding a free port: %w", err)
	}
	return listener, listener.Addr().(*net.TCPAddr).Port, nil
}
