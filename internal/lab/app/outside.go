package app

import (
	"errors"
	"fmt"
	"net"
	"sync"

	"suture.dev/suture/internal/lab/fault"
)

const (
	// outsideNamespace is no valid name for a namespace, so it cannot clash with one.
	outsideNamespace = "_outside"
	// outsideServer stands in for the UID of a pod.
	outsideServer = "server"
)

// External is a database outside the cluster. It accepts TCP connections and hangs up.
type External struct {
	name    string
	cluster Cluster
	faults  fault.Dir
	port    *port

	mutex sync.Mutex
	// listener is nil while it is down.
	listener net.Listener
}

// Outside starts a database outside the cluster. Close it when done.
func Outside(cluster Cluster, name string) (*External, error) {
	e := &External{name: name, cluster: cluster, faults: fault.Of(cluster.Dir(), outsideNamespace, name)}
	if err := cluster.Within(func() (err error) {
		e.port, err = reservePort()
		return err
	}); err != nil {
		return nil, fmt.Errorf("reserving a port for %s: %w", name, err)
	}
	if err := e.Start(); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return e, nil
}

// Address returns where it listens while it is up, as 127.0.0.1:port in the control plane's network.
func (e *External) Address() string { return e.port.address }

// Start brings it up, if it is down.
func (e *External) Start() error {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if e.listener == nil {
		if err := e.cluster.Within(func() (err error) {
			e.listener, err = e.port.listen()
			return err
		}); err != nil {
			return fmt.Errorf("starting %s: %w", e.name, err)
		}
		go hangUp(e.listener)
	}
	return e.faults.SetServing(outsideServer, true)
}

// Stop takes it down, if it is up. Its port stays reserved, and refuses connections.
func (e *External) Stop() error {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if e.listener == nil {
		return nil
	}
	err := errors.Join(e.listener.Close(), e.faults.SetServing(outsideServer, false))
	e.listener = nil
	if err != nil {
		return fmt.Errorf("stopping %s: %w", e.name, err)
	}
	return nil
}

// Close stops it and gives up its port.
func (e *External) Close() error { return errors.Join(e.Stop(), e.port.release()) }

func (e *External) directory() fault.Dir { return e.faults }

func hangUp(listener net.Listener) {
	for {
		connection, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err == nil {
			_ = connection.Close() // nothing was written, so nothing can be lost
		}
	}
}
