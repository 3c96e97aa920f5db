package app

import (
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"suture.dev/suture/internal/lab/image"
)

// Sidecar adds to another workload's pod a container that runs the application with w's faults.
// Any number of workloads may carry it, and w itself needs no object.
func (w *Workload) Sidecar(spec *corev1.PodSpec, name string) {
	// A pod's containers share their ports.
	port := image.Port + len(spec.InitContainers) + len(spec.Containers)
	sidecar := Container(name, image.Serve, strconv.Itoa(port))
	sidecar.ReadinessProbe = Probe()
	sidecar.ReadinessProbe.HTTPGet.Port = intstr.FromInt(port)
	w.attach(spec, sidecar, "faults-"+name)
}

// attach adds a container to a pod, with what the application needs to find w's faults.
func (w *Workload) attach(spec *corev1.PodSpec, container corev1.Container, volume string) {
	const workloads = "workloads"
	uid := &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: "metadata.uid"}}
	container.Env = []corev1.EnvVar{{Name: image.UIDVariable, ValueFrom: uid}}
	container.VolumeMounts = []corev1.VolumeMount{
		{Name: volume, MountPath: image.FaultMount},
		{Name: workloads, MountPath: image.WorkloadsMount, ReadOnly: true},
	}
	spec.Containers = append(spec.Containers, container)
	spec.Volumes = append(spec.Volumes, hostDir(volume, string(w.faults)))
	if !slices.ContainsFunc(spec.Volumes, func(v corev1.Volume) bool { return v.Name == workloads }) {
		spec.Volumes = append(spec.Volumes, hostDir(workloads, w.faults.Root()))
	}
}

func hostDir(name, path string) corev1.Volume {
	source := &corev1.HostPathVolumeSource{Path: path, Type: new(corev1.HostPathDirectoryOrCreate)}
	return corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{HostPath: source}}
}
