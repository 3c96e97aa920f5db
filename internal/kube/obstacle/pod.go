package obstacle

import (
	"fmt"
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

// OfPod gives what the status of a pod says stands in its way, or nil.
func OfPod(p *corev1.Pod) *model.Obstacle {
	if p.Spec.NodeName == "" {
		return ofPlacement(p)
	}
	// An unready container's obstacle goes ahead of a kill that another has got over.
	var survived *model.Obstacle
	for _, status := range slices.Concat(p.Status.InitContainerStatuses, p.Status.ContainerStatuses) {
		o := ofWaiting(p.Namespace, status)
		if o == nil {
			o = ofExit(p, status)
		}
		if o != nil && !status.Ready {
			return o
		}
		if o != nil {
			survived = o
		}
	}
	return survived
}

// missingSources are worded alike for an environment and for a volume.
var missingSources = wordings{
	{
		pattern: says(`configmap "` + objectName + `" not found`), culprit: model.KindConfigMap,
		summary: "ConfigMap ${name} does not exist.", advice: "Create it in namespace ${namespace}, correct its name, or mark it optional.",
	},
	{
		pattern: says(`secret "` + objectName + `" not found`), culprit: model.KindSecret,
		summary: "Secret ${name} does not exist.", advice: "Create it in namespace ${namespace}, correct its name, or mark it optional.",
	},
}

const addKey = "Add the key, correct its name, or mark it optional."

var misconfigurations = slices.Concat(missingSources, wordings{
	{
		pattern: says(`find key (?P<key>\S+) in ConfigMap [^/ ]+/` + objectName), culprit: model.KindConfigMap,
		summary: "ConfigMap ${name} has no key ${key}.", advice: addKey,
	},
	{
		pattern: says(`find key (?P<key>\S+) in Secret [^/ ]+/` + objectName), culprit: model.KindSecret,
		summary: "Secret ${name} has no key ${key}.", advice: addKey,
	},
	{
		pattern: says(`runAsNonRoot|non-root policy`),
		summary: "It must not run as root, and nothing gives it another user.", advice: "Set runAsUser to a number other than 0, or give the image a numeric USER.",
	},
	{pattern: says(`failed to sync \w+ cache`), local: true, passing: true, summary: "The kubelet cannot read its configuration.", advice: "Check the node's link to the API server."},
	{local: true, summary: "The kubelet cannot work out a container's configuration.", advice: "Mend what the message names in the pod template."},
})

var failedPulls = wordings{
	{
		pattern: says(`(?i)QPS exceeded|toomanyrequests|too many requests`), local: true, passing: true, awaits: model.AwaitsImage,
		summary: "Pulls of its image are being throttled.", advice: "Sign in to the registry, or use a mirror.",
	},
	{
		pattern: says(`(?i)\s(unauthorized|failed to authorize|authorization failed|access denied|denied: |forbidden|no basic auth)`), local: true, awaits: model.AwaitsCredentials,
		summary: "The registry refuses to serve its image.", advice: "Check the image's name, and the pod's imagePullSecrets.",
	},
	{local: true, awaits: model.AwaitsImage, summary: "Its image cannot be pulled.", advice: "Check the image's name and tag, and that nodes can reach the registry."},
}

// waits are by the reason for which a container waits. Any other reason says nothing of whose fault it is.
var waits = map[string]wordings{
	"CreateContainerConfigError": misconfigurations,
	"ErrImagePull":               failedPulls,
	"RegistryUnavailable":        failedPulls,
	"SignatureValidationFailed":  failedPulls,
	"InvalidImageName":           {{summary: "The name of its image is not valid.", advice: "Correct the image in the pod template."}},
	"ErrImageNeverPull": {{
		local: true, summary: "Its image is not on the node, and may not be pulled.", advice: "Load the image on every node, or change imagePullPolicy.",
	}},
	"CreateContainerError": {
		{pattern: says(`no command specified`), summary: "Neither it nor its image has a command.", advice: "Give the container a command."},
		{
			pattern: says(`(?i)seccomp profile|apparmor profile|no users found|unable to find (user|group)`), local: true,
			summary: "The runtime lacks a profile or a user that it asks for.", advice: "Correct its securityContext, or install the profile on the nodes.",
		},
		tooLittleMemory,
		{blameless: true},
	},
}

// backingOff is what the kubelet puts before a failed pull's own message, if it repeats that at all.
var backingOff = regexp.MustCompile(`^Back-off pulling image "[^"]*": (\w+): (.*)`)

func ofWaiting(namespace string, status corev1.ContainerStatus) *model.Obstacle {
	if status.State.Waiting == nil {
		return nil
	}
	reason, message := status.State.Waiting.Reason, status.State.Waiting.Message
	if reason == "ImagePullBackOff" {
		if failure := backingOff.FindStringSubmatch(message); failure != nil {
			return failedPulls.read(v1alpha1.CauseConfig, namespace, failure[1], failure[2])
		}
		o := failedPulls[len(failedPulls)-1:].read(v1alpha1.CauseConfig, namespace, reason, message)
		o.Awaits = model.AwaitsNextPull
		return o
	}
	if table, known := waits[reason]; known {
		return table.read(v1alpha1.CauseConfig, namespace, reason, message)
	}
	return nil
}

var tooLittleMemory = wording{
	pattern: says(`memory limit too low|unable to set memory limit|cgroup.*cannot allocate memory|[Mm]inimum memory limit|memory limit \d+ too low`), local: true,
	summary: "Its memory limit is too low for a container to start.", advice: "Raise the limit, and check its unit: 128Mi, not 128 or 128m.",
}

// ofExit reads a container's latest exit. Only the runtime writes the message of a StartError.
func ofExit(p *corev1.Pod, status corev1.ContainerStatus) *model.Obstacle {
	exit := status.State.Terminated
	if exit == nil {
		exit = status.LastTerminationState.Terminated
	}
	switch {
	case exit == nil:
		return nil
	case exit.Reason == "OOMKilled":
		return killed(p, status.Name)
	case exit.Reason == "StartError" && status.State.Running == nil && tooLittleMemory.pattern.MatchString(exit.Message):
		return wordings{tooLittleMemory}.read(v1alpha1.CauseConfig, p.Namespace, exit.Reason, exit.Message)
	default:
		return nil
	}
}

// killed is nil for a container with no limit, since then it was its node that ran out. It has no
// words of its own: the container's exit is the evidence.
func killed(p *corev1.Pod, name string) *model.Obstacle {
	var limits []corev1.ResourceList
	for _, c := range slices.Concat(p.Spec.InitContainers, p.Spec.Containers) {
		if c.Name == name {
			limits = append(limits, c.Resources.Limits)
		}
	}
	if p.Spec.Resources != nil {
		limits = append(limits, p.Spec.Resources.Limits)
	}
	i := slices.IndexFunc(limits, func(l corev1.ResourceList) bool { return !l.Memory().IsZero() })
	if i < 0 {
		return nil
	}
	return &model.Obstacle{
		Cause: v1alpha1.CauseConfig, Killed: name,
		Summary: fmt.Sprintf("Container %s is killed at its memory limit of %s, in every replica.", name, limits[i].Memory()),
		Advice:  "Raise the limit, or make the program use less.",
	}
}
