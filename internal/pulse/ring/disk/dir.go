// Package disk keeps a member's Raft state. None of it is precious, as the API server holds the truth: state that is
// damaged, or cannot be written, is thrown away with the member that it belonged to.
package disk

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// Dir is a replica's state directory, which it has to itself. All that it writes there is in one folder.
type Dir struct {
	lock      *os.File
	temporary bool
}

// Claim locks a directory until the process ends or it is released, and makes it if need be. With no path it makes a temporary one.
func Claim(path string) (*Dir, error) {
	d := &Dir{temporary: path == ""}
	var err error
	if d.temporary {
		path, err = os.MkdirTemp("", "suture-")
	} else {
		err = os.MkdirAll(path, 0o700)
	}
	if err != nil {
		return nil, fmt.Errorf("make the state directory: %w", err)
	}
	if err := unix.Access(path, unix.W_OK); err != nil {
		return nil, fmt.Errorf("write in the state directory %s: %w", path, err)
	}
	if d.lock, err = os.Open(path); err != nil {
		return nil, fmt.Errorf("open the state directory: %w", err)
	}
	if err := unix.Flock(int(d.lock.Fd()), unix.LOCK_EX|unix.LOCK_NB); err != nil {
		_ = d.lock.Close() // it was only read
		if errors.Is(err, unix.EWOULDBLOCK) {
			return nil, fmt.Errorf("another replica is using the state directory %s", path)
		}
		return nil, fmt.Errorf("lock the state directory %s: %w", path, err)
	}
	return d, nil
}

func (d *Dir) folder() string { return filepath.Join(d.lock.Name(), "suture-ring") }
func (d *Dir) db() string     { return filepath.Join(d.folder(), dbFile) }

// Wipe removes the state.
func (d *Dir) Wipe() error {
	if err := os.RemoveAll(d.folder()); err != nil {
		return fmt.Errorf("wipe the ring's state: %w", err)
	}
	return nil
}

// Release unlocks the directory, and removes it if it is temporary.
func (d *Dir) Release() error {
	if d.temporary {
		return errors.Join(os.RemoveAll(d.lock.Name()), d.lock.Close())
	}
	return d.lock.Close()
}
