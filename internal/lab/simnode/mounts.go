package simnode

import (
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"suture.dev/suture/internal/lab/fault"
	"suture.dev/suture/internal/lab/image"
)

// mounts does for a pod's containers what the application does with its fault directory.
type mounts struct {
	pod types.UID
	// dirs and marked are by container name.
	dirs   map[string]fault.Dir
	marked map[string]bool
	// watched holds the end of the watch on each directory that was read. A change to any of them calls changed.
	watched map[fault.Dir]func()
	changed func()
}

func mountsOf(object *corev1.Pod, changed func()) *mounts {
	m := &mounts{pod: object.UID, dirs: map[string]fault.Dir{}, marked: map[string]bool{}, watched: map[fault.Dir]func(){}, changed: changed}
	for _, c := range slices.Concat(object.Spec.InitContainers, object.Spec.Containers) {
		for _, mount := range c.VolumeMounts {
			for _, volume := range object.Spec.Volumes {
				if mount.MountPath == image.FaultMount && volume.Name == mount.Name && volume.HostPath != nil {
					m.dirs[c.Name] = fault.Dir(volume.HostPath.Path)
				}
			}
		}
	}
	return m
}

// faults reads a container's faults. One that mounts no directory has none.
func (m *mounts) faults(container string) fault.Faults {
	dir, mounted := m.dirs[container]
	if !mounted {
		return fault.Faults{}
	}
	faults := dir.Read(m.pod)
	m.watch(dir)
	for _, need := range faults.Needs {
		m.watch(dir.Neighbour(need.On))
	}
	return faults
}

func (m *mounts) watch(dir fault.Dir) {
	if m.watched[dir] == nil {
		m.watched[dir] = dir.Watch(m.changed)
		m.changed() // it was read before the watch began
	}
}

// release ends the watches, and removes the pod's marks.
func (m *mounts) release() error {
	for _, stop := range m.watched {
		stop()
	}
	return m.mark(nil)
}

// mark leaves the marks of the containers that serve, and removes the others'.
func (m *mounts) mark(serving []string) error {
	var errs []error
	for container, dir := range m.dirs {
		serves := slices.Contains(serving, container)
		if serves == m.marked[container] {
			continue
		}
		if err := dir.SetServing(m.pod, serves); err != nil {
			errs = append(errs, err)
			continue
		}
		m.marked[container] = serves
	}
	return errors.Join(errs...)
}
