package app

import (
	"context"
	"errors"
	"fmt"
	"net"
	"syscall"

	"golang.org/x/sys/unix"
)

// port is a loopback port that stays taken between listeners. A socket that is bound and never
// listens holds it, and shares it only with sockets that set SO_REUSEPORT.
type port struct {
	address string
	holder  int
}

func reservePort() (*port, error) {
	// The lock keeps a child process from inheriting the socket before it is marked.
	syscall.ForkLock.RLock()
	holder, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM, 0)
	if err == nil {
		unix.CloseOnExec(holder)
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, err
	}
	p := &port{holder: holder}
	if err := p.bind(); err != nil {
		return nil, errors.Join(err, p.release())
	}
	return p, nil
}

func (p *port) bind() error {
	if err := unix.Bind(p.holder, &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}); err != nil {
		return err
	}
	bound, err := unix.Getsockname(p.holder)
	if err != nil {
		return err
	}
	p.address = fmt.Sprintf("127.0.0.1:%d", bound.(*unix.SockaddrInet4).Port)
	// Set any earlier, this would let the kernel choose a port that is already shared.
	return share(p.holder)
}

func (p *port) listen() (net.Listener, error) {
	config := net.ListenConfig{Control: func(_, _ string, socket syscall.RawConn) error {
		var shareErr error
		err := socket.Control(func(fd uintptr) { shareErr = share(int(fd)) })
		return errors.Join(err, shareErr)
	}}
	return config.Listen(context.Background(), "tcp4", p.address)
}

// release may be called again, when the descriptor's number has become another file's.
func (p *port) release() error {
	holder := p.holder
	if p.holder = -1; holder < 0 {
		return nil
	}
	return unix.Close(holder)
}

func share(socket int) error {
	return unix.SetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_REUSEPORT, 1)
}
