package ring

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

const smallDiskBytes = 32 << 20

// Disk is a member's state directory.
type Disk string

func (r *Ring) newDisk(number uint32) (Disk, error) {
	dir := filepath.Join(r.stage.Dir(), fmt.Sprint("disk-", number))
	if err := os.Mkdir(dir, 0o700); err != nil || !r.Settings.SmallDisks {
		return Disk(dir), err
	}
	if err := unix.Mount("tmpfs", dir, "tmpfs", 0, fmt.Sprint("size=", smallDiskBytes)); err != nil {
		return "", fmt.Errorf("mounting a small disk at %s: %w", dir, err)
	}
	r.mounts = append(r.mounts, dir)
	return Disk(dir), nil
}

func (r *Ring) unmountDisks() (err error) {
	for _, dir := range r.mounts {
		err = errors.Join(err, unix.Unmount(dir, unix.MNT_DETACH))
	}
	return err
}

// Database is the file of Raft's state.
func (d Disk) Database() string { return filepath.Join(string(d), "suture-ring", "raft.db") }

func (d Disk) ballast() string { return filepath.Join(string(d), "ballast") }

// Fill takes whatever room is left on a small disk.
func (d Disk) Fill() error {
	file, err := os.OpenFile(d.ballast(), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	// The bound keeps this from filling a disk of the host's.
	if _, err = io.CopyN(file, rand.Reader, smallDiskBytes+1); err == nil {
		err = fmt.Errorf("filling %s: it is no small disk", d)
	} else if errors.Is(err, unix.ENOSPC) {
		err = nil
	}
	return errors.Join(err, file.Close())
}

// Free undoes Fill.
func (d Disk) Free() error { return os.Remove(d.ballast()) }

// Corrupt overwrites the database, in place, with as many random bytes.
func (d Disk) Corrupt() error {
	file, err := os.OpenFile(d.Database(), os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err == nil {
		_, err = io.CopyN(file, rand.Reader, info.Size())
	}
	return errors.Join(err, file.Close())
}
