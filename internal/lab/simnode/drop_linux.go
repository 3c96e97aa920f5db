package simnode

import (
	"errors"
	"net"

	"golang.org/x/sys/unix"
)

// dropPackets has the kernel discard what comes for a listener, so that not even a TCP handshake is answered. A socket
// filter needs no privilege, and touches nothing else on the host.
func dropPackets(listener *net.TCPListener, drop bool) error {
	socket, err := listener.SyscallConn()
	if err != nil {
		return err
	}
	var filterErr error
	err = socket.Control(func(fd uintptr) {
		if !drop {
			filterErr = unix.SetsockoptInt(int(fd), unix.SOL_SOCKET, unix.SO_DETACH_FILTER, 0)
			return
		}
		keepNothing := unix.SockFprog{Len: 1, Filter: &unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K}}
		filterErr = unix.SetsockoptSockFprog(int(fd), unix.SOL_SOCKET, unix.SO_ATTACH_FILTER, &keepNothing)
	})
	return errors.Join(err, filterErr)
}
