package ring

import (
	"context"
	"fmt"
	"syscall"

	"suture.dev/suture/internal/lab/stage"
)

const (
	// A member's ports are below those that the kernel hands out, so that it finds them free when it starts again.
	firstRingPort, firstAdmissionPort = 10000, 15000
	firstGroup                        = 50000
)

// Member is a replica with a disk and addresses that outlast its process, as a pod's outlast its container.
type Member struct {
	*stage.Replica
	Disk Disk

	stage *stage.Stage
	// group is that of its process alone, by which the firewall knows its sockets.
	group uint32
	args  []string
}

func (r *Ring) newMember(ctx context.Context) (*Member, error) {
	number := r.made.Add(1)
	disk, err := r.newDisk(number)
	if err != nil {
		return nil, err
	}
	m := &Member{Disk: disk, stage: r.stage, group: firstGroup + number, args: append([]string{
		"--state-dir", string(disk), "-o", "json",
		"--ring-address", fmt.Sprint("127.0.0.1:", firstRingPort+number),
		"--admission-address", fmt.Sprint("127.0.0.1:", firstAdmissionPort+number),
	}, r.Settings.Args...)}
	return m, r.markConnections(ctx, m)
}

// Start starts the member's process, and may do so again once that has been killed.
func (m *Member) Start(ctx context.Context) (err error) {
	m.Replica, err = m.stage.StartAs(ctx, &syscall.Credential{Gid: m.group}, m.args...)
	return err
}
