//go:build !linux

package simnode

import "net"

// dropPackets needs Linux. Elsewhere a mute port completes the TCP handshake, and then says nothing.
func dropPackets(*net.TCPListener, bool) error { return nil }
