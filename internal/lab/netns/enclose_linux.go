package netns

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"
)

// outsideVariable names, to an enclosed program, the network namespace that it was started from.
const outsideVariable = "SUTURE_LAB_OUTSIDE"

// ErrNotEnclosed means that the program is in the network that it shares with the host.
var ErrNotEnclosed = errors.New("this program has no network of its own")

// Enclose runs this program again, with more variables, in a network and a mount namespace of its own, and waits for it.
// There it may drop packets and mount disks without the host's noticing. It needs root.
func Enclose(ctx context.Context, env ...string) error {
	if os.Geteuid() != 0 {
		return errors.New("a network of the lab's own needs root")
	}
	// Linux kills the child when the thread that started it ends, so hold that thread.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	outside, err := os.Readlink(threadNamespace)
	if err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, self, os.Args[1:]...)
	cmd.Env = append(append(os.Environ(), env...), outsideVariable+"="+outside)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	// Asked for in this way, the mount namespace is also made private.
	cmd.SysProcAttr = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNET | syscall.CLONE_NEWNS, Pdeathsig: syscall.SIGKILL}
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("running in a network of its own: %w", err)
	}
	return nil
}

// Enclosure gives the namespace in which Enclose has put this program, with its loopback interface up.
func Enclosure(ctx context.Context) (*Namespace, error) {
	here, err := os.Readlink(threadNamespace)
	if err != nil {
		return nil, err
	}
	if outside := os.Getenv(outsideVariable); outside == "" || outside == here {
		return nil, ErrNotEnclosed
	}
	handle, err := os.Open(threadNamespace)
	if err != nil {
		return nil, err
	}
	n := &Namespace{handle}
	if err := n.IP(ctx, "link set lo up"); err != nil {
		return nil, errors.Join(err, n.Close())
	}
	return n, nil
}
