package netns

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"golang.org/x/sys/unix"
)

const threadNamespace = "/proc/thread-self/ns/net"

// Namespace is a network namespace.
type Namespace struct{ handle *os.File }

// New makes a namespace that forwards packets, and whose loopback interface is up.
func New(ctx context.Context) (*Namespace, error) {
	n := &Namespace{}
	err := visit(func() error { return unix.Unshare(unix.CLONE_NEWNET) }, func() (err error) {
		if n.handle, err = os.Open(threadNamespace); err != nil {
			return err
		}
		return os.WriteFile("/proc/sys/net/ipv4/ip_forward", []byte("1"), 0)
	})
	if err == nil {
		err = n.IP(ctx, "link set lo up")
	}
	if err != nil {
		_ = n.Close() // it may never have been opened
		return nil, fmt.Errorf("making a network namespace: %w", err)
	}
	return n, nil
}

// Close lets go of the namespace. It ends with the last process or socket in it.
func (n *Namespace) Close() error { return n.handle.Close() }

// Path returns a file by which other programs can name the namespace.
func (n *Namespace) Path() string { return fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), n.handle.Fd()) }

// Do calls f in the namespace. Sockets and processes that f makes on the calling goroutine stay there.
func (n *Namespace) Do(f func() error) error {
	return visit(func() error { return join(n.handle) }, f)
}

// IP runs ip(8) commands in the namespace.
func (n *Namespace) IP(ctx context.Context, commands ...string) error {
	return n.batch(exec.CommandContext(ctx, "ip", "-batch", "-"), commands)
}

// NFT runs nft(8) commands in the namespace, as one transaction.
func (n *Namespace) NFT(ctx context.Context, commands ...string) error {
	return n.batch(exec.CommandContext(ctx, "nft", "--file", "-"), commands)
}

func (n *Namespace) batch(cmd *exec.Cmd, commands []string) error {
	cmd.Stdin = strings.NewReader(strings.Join(commands, "\n") + "\n")
	return n.Do(func() error {
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("running %s %q: %w: %s", cmd.Args[0], commands, err, out)
		}
		return nil
	})
}

// Dial connects to an IP address and TCP port from inside the namespace.
func (n *Namespace) Dial(ctx context.Context, address string) (conn net.Conn, err error) {
	err = n.Do(func() error {
		conn, err = new(net.Dialer).DialContext(ctx, "tcp4", address)
		return err
	})
	return conn, err
}

// visit moves the calling thread with leave, calls f, and moves it back.
func visit(leave, f func() error) (err error) {
	runtime.LockOSThread()
	home, err := os.Open(threadNamespace)
	if err != nil {
		runtime.UnlockOSThread()
		return err
	}
	defer func() { err = errors.Join(err, home.Close()) }()
	if err = leave(); err == nil {
		err = f()
	}
	if stranded := join(home); stranded != nil {
		// The thread stays locked, so that no other goroutine runs in the wrong namespace.
		return errors.Join(err, fmt.Errorf("returning to the host's network: %w", stranded))
	}
	runtime.UnlockOSThread()
	return err
}

func join(handle *os.File) error { return unix.Setns(int(handle.Fd()), unix.CLONE_NEWNET) }
