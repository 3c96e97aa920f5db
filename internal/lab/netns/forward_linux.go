package netns

import (
	"context"
	"io"
	"net"
	"sync"
)

// Forward relays the listener's connections to an address in the namespace. The returned
// function closes the listener and every connection.
func (n *Namespace) Forward(ctx context.Context, listener net.Listener, address string) (stop func() error) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var relays sync.WaitGroup
	relays.Go(func() {
		for {
			outer, err := listener.Accept()
			if err != nil {
				return
			}
			relays.Go(func() { n.relay(ctx, outer, address) })
		}
	})
	return func() error {
		cancel()
		defer relays.Wait()
		return listener.Close()
	}
}

// relay reports no error: the client learns of any by losing its connection.
func (n *Namespace) relay(ctx context.Context, outer net.Conn, address string) {
	defer func() { _ = outer.Close() }()
	inner, err := n.Dial(ctx, address)
	if err != nil {
		return
	}
	defer func() { _ = inner.Close() }()
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	pipe := func(to, from net.Conn) {
		_, _ = io.Copy(to, from)
		hangUp()
	}
	go pipe(inner, outer)
	go pipe(outer, inner)
	<-ctx.Done()
}
