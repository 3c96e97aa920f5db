package process

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"syscall"
)

// janitorScript waits for its input to close. It then tries for ten seconds, because processes
// that are still dying hold their cgroups and may write a last file.
const janitorScript = `
trap '' HUP INT TERM PIPE
read -r _
remove() { [ ! -e "$1" ] || eval "$REMOVE"; }
status=0
for path; do
	tries=0
	until remove "$path" 2>/dev/null || [ $((tries += 1)) -eq 100 ]; do sleep 0.1; done
	remove "$path" || status=1
done
exit $status`

// Removal is a way to remove the directory "$1".
type Removal string

const (
	// Files removes an ordinary directory.
	Files Removal = `rm -rf -- "$1"`
	// Cgroups removes a branch of cgroups, whose files cannot be unlinked.
	Cgroups Removal = `find "$1" -depth -type d -exec rmdir {} +`
)

// Janitor removes directories when asked to, or else when this process ends, even by SIGKILL.
type Janitor struct {
	cmd        *exec.Cmd
	leash      io.Closer
	complaints bytes.Buffer
}

// StartJanitor puts directories, which need not exist yet, in a janitor's care.
func StartJanitor(ctx context.Context, removal Removal, dirs ...string) (*Janitor, error) {
	args := append([]string{"-c", janitorScript, "suture-lab-janitor"}, dirs...)
	j := &Janitor{cmd: exec.CommandContext(context.WithoutCancel(ctx), "/bin/sh", args...)}
	j.cmd.Env = append(j.cmd.Environ(), "REMOVE="+string(removal))
	j.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	j.cmd.Stderr = &j.complaints
	var err error
	if j.leash, err = j.cmd.StdinPipe(); err == nil {
		err = j.cmd.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("arranging for the removal of %v: %w", dirs, err)
	}
	return j, nil
}

// Sweep removes the directories now.
func (j *Janitor) Sweep() error {
	if err := errors.Join(j.leash.Close(), j.cmd.Wait()); err != nil {
		return fmt.Errorf("cleaning up: %w; remove these yourself:\n%s", err, &j.complaints)
	}
	return nil
}
