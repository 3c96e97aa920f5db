package programs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// origin is one way to get programs.
type origin struct {
	// key names the origin's cache directory, and changes whenever what it delivers does.
	key string
	// deliver puts the programs somewhere under the empty directory scratch.
	deliver func(ctx context.Context, scratch string, names []Name, progress io.Writer) (Dir, error)
}

// cache keeps programs between runs. A program enters it by a rename, so one that is there is whole.
type cache struct {
	root     string
	progress io.Writer
}

func userCache(progress io.Writer) (cache, error) {
	dir, err := os.UserCacheDir()
	if err != nil {
		return cache{}, fmt.Errorf("finding where to keep the lab's programs: %w", err)
	}
	return cache{root: filepath.Join(dir, "suture-lab"), progress: progress}, nil
}

func (c cache) dir(from origin) Dir { return Dir(filepath.Join(c.root, from.key)) }

func (c cache) fetch(ctx context.Context, from origin, names []Name) (_ Dir, err error) {
	dir := c.dir(from)
	if len(dir.missing(names)) == 0 {
		return dir, nil
	}
	lock, err := c.lock(ctx, dir)
	if err != nil {
		return "", fmt.Errorf("locking %s: %w", dir, err)
	}
	defer func() { err = errors.Join(err, lock.Close()) }()
	// Whoever held the lock may have done the work.
	if missing := dir.missing(names); len(missing) > 0 {
		if err := c.fill(ctx, from, missing); err != nil {
			return "", fmt.Errorf("fetching %v into %s: %w", missing, dir, err)
		}
	}
	return dir, nil
}

func (c cache) fill(ctx context.Context, from origin, names []Name) (err error) {
	dir := c.dir(from)
	scratch := filepath.Join(string(dir), ".scratch")
	// A fetch that was killed leaves its scratch directory.
	if err := os.RemoveAll(scratch); err != nil {
		return err
	}
	if err := os.Mkdir(scratch, 0o755); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	delivered, err := from.deliver(ctx, scratch, names, c.progress)
	if err != nil {
		return err
	}
	for _, name := range names {
		if err := os.Rename(delivered.Path(name), dir.Path(name)); err != nil {
			return err
		}
	}
	return nil
}

// lock holds dir until the file is closed or this process ends.
func (c cache) lock(ctx context.Context, dir Dir) (*os.File, error) {
	if err := os.MkdirAll(string(dir), 0o755); err != nil {
		return nil, err
	}
	file, err := os.Create(filepath.Join(string(dir), ".lock"))
	if err != nil {
		return nil, err
	}
	announced := false
	err = wait.PollUntilContextCancel(ctx, 100*time.Millisecond, true, func(context.Context) (bool, error) {
		err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			return true, err
		}
		if !announced {
			announced = true
			say(c.progress, "Waiting for another process that is fetching into %s", dir)
		}
		return false, nil
	})
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func (d Dir) missing(names []Name) []Name {
	return slices.DeleteFunc(slices.Clone(names), func(name Name) bool {
		_, err := os.Stat(d.Path(name))
		return err == nil
	})
}

// say reports progress. A line that cannot be shown is no reason to give up.
func say(progress io.Writer, format string, args ...any) {
	_, _ = fmt.Fprintf(progress, format+"\n", args...)
}
