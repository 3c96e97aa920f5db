// Package process runs the lab's child processes so that none outlives the lab.
package process

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
)

// Spec describes a child process.
type Spec struct {
	// Name is what errors call the process.
	Name string
	Path string
	Args []string
	// Env is the child's whole environment, but for PATH: the user's KUBECONFIG, proxy and
	// ETCD_* settings are not meant for it.
	Env []string
	// Log is the file that receives its output.
	Log string
	// Attributes may ask for namespaces of its own.
	Attributes syscall.SysProcAttr
	// Within, if set, must call start on the calling goroutine. It may enter a namespace first.
	Within func(start func() error) error
}

// Process is a child that was started.
type Process struct {
	spec   Spec
	cmd    *exec.Cmd
	kill   context.CancelFunc
	exited chan struct{}
	exit   error // set before exited is closed
}

// Start starts a child, which runs until Stop and not just until ctx ends.
func Start(ctx context.Context, spec Spec) (*Process, error) {
	log, err := os.Create(spec.Log)
	if err != nil {
		return nil, fmt.Errorf("starting %s: %w", spec.Name, err)
	}
	// The child writes through its own descriptor, so closing ours cannot lose anything.
	defer func() { _ = log.Close() }()

	ctx, kill := context.WithCancel(context.WithoutCancel(ctx))
	cmd := exec.CommandContext(ctx, spec.Path, spec.Args...)
	cmd.Stdout, cmd.Stderr = log, log
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH")}, spec.Env...)
	cmd.SysProcAttr = &spec.Attributes
	// In a group of its own the child is spared the terminal's Ctrl-C, and is stopped in order.
	cmd.SysProcAttr.Setpgid = true
	dieWithParent(cmd.SysProcAttr)

	p := &Process{spec: spec, cmd: cmd, kill: kill, exited: make(chan struct{})}
	started := make(chan error)
	go p.run(started)
	if err := <-started; err != nil {
		kill()
		return nil, fmt.Errorf("starting %s: %w", spec.Name, err)
	}
	return p, nil
}

func (p *Process) run(started chan<- error) {
	// Linux kills the child when the thread that started it ends, so hold that thread.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if p.spec.Within == nil {
		started <- p.cmd.Start()
	} else {
		started <- p.spec.Within(p.cmd.Start)
	}
	p.exit = p.cmd.Wait()
	close(p.exited)
}

// PID returns the child's process ID.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Signal sends the child a signal.
func (p *Process) Signal(signal syscall.Signal) error {
	if err := p.cmd.Process.Signal(signal); err != nil {
		return fmt.Errorf("signalling %s: %w", p.spec.Name, err)
	}
	return nil
}

// Stop kills the child and waits for it. Nothing that it holds is worth a graceful shutdown.
func (p *Process) Stop() {
	p.kill()
	<-p.exited
}

// Err is nil while the child runs. After that it tells how it ended, and its last words.
func (p *Process) Err() error {
	select {
	case <-p.exited:
		return errors.Join(fmt.Errorf("%s has exited", p.spec.Name), p.exit, errors.New(p.lastWords()))
	default:
		return nil
	}
}

// lastWords returns the end of the child's log.
func (p *Process) lastWords() string {
	log, err := os.ReadFile(p.spec.Log)
	if err != nil {
		return err.Error()
	}
	lines := strings.Split(strings.TrimSpace(string(log)), "\n")
	return fmt.Sprintf("the log of %s ends:\n  %s", p.spec.Name, strings.Join(lines[max(0, len(lines)-8):], "\n  "))
}
