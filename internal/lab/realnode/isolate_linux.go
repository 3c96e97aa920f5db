package realnode

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// mount is one call of mount(2).
type mount struct {
	source, target, kind string
	flags                uintptr
	options              string
}

// isolate gives the node its own view of the machine, in which the kubelet sees only the
// node's cgroups and cannot change the host's kernel settings.
func (b boot) isolate() error {
	// First of all, keep what follows from spreading to the host's mounts.
	if err := mountAll(mount{target: "/", flags: unix.MS_REC | unix.MS_PRIVATE}); err != nil {
		return err
	}
	for _, step := range []func() error{b.joinCgroups, mountPrivateDirs, linkSocket, b.mountDisk, b.mountCgroups, shieldKernelSettings} {
		if err := step(); err != nil {
			return err
		}
	}
	if err := unix.Sethostname([]byte(b.Name)); err != nil {
		return fmt.Errorf("setting the host name: %w", err)
	}
	// The kubelet's mounts must spread to its containers.
	return mountAll(mount{target: "/", flags: unix.MS_REC | unix.MS_SHARED})
}

func (b boot) joinCgroups() error {
	for _, group := range b.Cgroups {
		if err := group.set("cgroup.procs", "0"); err != nil {
			return fmt.Errorf("joining its cgroup: %w", err)
		}
	}
	if err := unix.Unshare(unix.CLONE_NEWCGROUP); err != nil {
		return fmt.Errorf("making a cgroup namespace: %w", err)
	}
	return nil
}

func mountPrivateDirs() error {
	// Mounts that are only covered stay in the mount table, where the kubelet would find the host's cgroups.
	if err := unix.Unmount("/sys", unix.MNT_DETACH); err != nil {
		return fmt.Errorf("unmounting the host's /sys: %w", err)
	}
	return mountAll(
		mount{source: "proc", target: "/proc", kind: "proc"},
		mount{source: "sysfs", target: "/sys", kind: "sysfs"},
		tmpfs(cgroupRoot), tmpfs("/run"), tmpfs("/var/lib"), tmpfs("/var/log"),
	)
}

// linkSocket must follow mountPrivateDirs, so that the link is in the node's own /run.
func linkSocket() error {
	if err := os.Mkdir(filepath.Dir(usualSocket), 0o711); err != nil {
		return err
	}
	return os.Symlink(socket, usualSocket)
}

// mountDisk gives the node a filesystem that can run out of inodes while the host's does not.
func (b boot) mountDisk() error {
	disk := tmpfs(b.path(diskDir))
	disk.options = "size=2g,nr_inodes=20000,mode=750"
	if err := os.Mkdir(disk.target, 0o750); err != nil {
		return err
	}
	return mountAll(disk)
}

func (b boot) mountCgroups() error {
	for _, group := range b.Cgroups {
		options := group.Controllers
		if strings.HasPrefix(options, "name=") {
			options = "none," + options
		}
		if err := os.Mkdir(group.mountPoint(), 0o755); err != nil {
			return err
		}
		if err := mountAll(mount{source: "cgroup", target: group.mountPoint(), kind: "cgroup", options: options}); err != nil {
			return err
		}
	}
	return nil
}

func shieldKernelSettings() error {
	for _, dir := range []string{"/proc/sys/kernel", "/proc/sys/vm"} {
		if err := mountAll(bind(dir, dir), mount{target: dir, flags: unix.MS_BIND | unix.MS_REMOUNT | unix.MS_RDONLY}); err != nil {
			return err
		}
	}
	// The kubelet insists on writing these, so it gets plain files to write.
	for _, setting := range []string{"kernel/panic", "kernel/panic_on_oops", "vm/overcommit_memory"} {
		decoy := filepath.Join("/run", filepath.Base(setting))
		if err := os.WriteFile(decoy, []byte("0\n"), 0o644); err != nil {
			return err
		}
		if err := mountAll(bind(decoy, "/proc/sys/"+setting)); err != nil {
			return err
		}
	}
	return nil
}

func tmpfs(target string) mount { return mount{source: "tmpfs", target: target, kind: "tmpfs"} }

func bind(source, target string) mount {
	return mount{source: source, target: target, flags: unix.MS_BIND}
}

func mountAll(mounts ...mount) error {
	for _, m := range mounts {
		if err := unix.Mount(m.source, m.target, m.kind, m.flags, m.options); err != nil {
			return fmt.Errorf("mounting %s: %w", m.target, err)
		}
	}
	return nil
}
