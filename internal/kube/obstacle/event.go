package obstacle

import (
	"cmp"
	"regexp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
)

// ownController is the name under which Suture reports its Events.
const ownController = "suture.dev/suture"

var failedMounts = slices.Concat(missingSources, wordings{
	{
		pattern: says(`volume "(?P<volume>[^"]+)" .*references non-existent \w+ key: (?P<key>[-\w.]+)`),
		summary: "The source of volume ${volume} has no key ${key}.", advice: addKey,
	},
	{
		pattern: says(`hostPath type check failed`), local: true,
		summary: "A host path that it mounts is missing, or of another type.", advice: "Create the path on the nodes, or correct the volume's path or type.",
	},
	{
		pattern: says(`driver name ` + objectName + ` not found`), culprit: model.KindCSIDriver, local: true, passing: true,
		summary: "CSI driver ${name} does not run on its node.", advice: "Install the driver, or check its pod on that node.",
	},
	{local: true, passing: true, summary: "A volume of its cannot be mounted.", advice: "Check the volume, and the storage behind it."},
})

var failedAttachments = wordings{
	{
		pattern: says(`Multi-Attach`), passing: true,
		summary: "A volume of its is still attached to another node.", advice: "Stop the pod that holds it. A Deployment with such a volume needs the strategy Recreate.",
	},
	{local: true, passing: true, summary: "A volume of its cannot be attached.", advice: "Check the volume's driver, and: kubectl get volumeattachments"},
}

var failedSandboxes = wordings{
	{
		pattern: says(`no runtime for "(?P<handler>[^"]+)" is configured|failed to find runtime handler`), local: true,
		summary: "Its node lacks the handler of its RuntimeClass.", advice: "Install the handler, or have the RuntimeClass select the nodes that have it.",
	},
	tooLittleMemory,
	{blameless: true, passing: true}, // mostly the node's network
}

var missingPullSecrets = wordings{
	{
		pattern: says(`pull secrets \(` + objectName + `[,)]`), culprit: model.KindSecret, local: true,
		summary: "Its image cannot be pulled, and pull secret ${name} does not exist.", advice: "Create it in namespace ${namespace}, or correct imagePullSecrets.",
	},
	{local: true, summary: "Its image cannot be pulled, and a pull secret is missing.", advice: "Create it, or correct imagePullSecrets."},
}

var failedProvisions = wordings{
	{
		pattern: says(`storageclass\S* "(?P<class>[^"]+)" not found`),
		summary: "Its claim asks for storage class ${class}, which does not exist.", advice: "Create the class, or make the claim anew with one from: kubectl get storageclass",
	},
	{passing: true, summary: "No volume can be made for its claim.", advice: "Check the provisioner of the claim's storage class."},
}

// warnings are the Events that Suture reads, by their object's kind and their reason. No container, probe or hook has a say in any of them.
var warnings = map[[2]string]struct {
	topic topology.Topic
	cause v1alpha1.Cause
	table wordings
}{
	{"ReplicaSet", "FailedCreate"}:                  {topology.Creation, v1alpha1.CauseAdmission, refusals},
	{"StatefulSet", "FailedCreate"}:                 {topology.Creation, v1alpha1.CauseAdmission, refusals},
	{"DaemonSet", "FailedCreate"}:                   {topology.Creation, v1alpha1.CauseAdmission, refusals},
	{"PersistentVolumeClaim", "ProvisioningFailed"}: {topology.Provision, v1alpha1.CauseUnschedulable, failedProvisions},
	{"Pod", "FailedAttachVolume"}:                   {topology.Attachment, v1alpha1.CauseConfig, failedAttachments},
	{"Pod", "FailedMount"}:                          {topology.Mount, v1alpha1.CauseConfig, failedMounts},
	{"Pod", "FailedMapVolume"}:                      {topology.Mount, v1alpha1.CauseConfig, failedMounts},
	{"Pod", "FailedCreatePodSandBox"}:               {topology.Sandbox, v1alpha1.CauseConfig, failedSandboxes},
	{"Pod", "FailedCreatePodContainer"}:             {topology.Sandbox, v1alpha1.CauseConfig, failedSandboxes},
	{"Pod", "NetworkNotReady"}:                      {topology.Sandbox, v1alpha1.CauseConfig, failedSandboxes},
	{"Pod", "FailedToRetrieveImagePullSecret"}:      {topology.PullSecret, v1alpha1.CauseConfig, missingPullSecrets},
}

var (
	// echo is the first of the two Events that a StatefulSet has for a refused claim. The second repeats it.
	echo        = regexp.MustCompile(`(?i)create Claim \S+ for Pod`)
	namedVolume = regexp.MustCompile(`for volume "([^"]{1,253})"`)
)

// OfEvent gives the news in a Warning Event, or nil if it has none for Suture.
func OfEvent(e *corev1.Event) topology.ObstacleEvent {
	about := e.InvolvedObject
	kind, known := warnings[[2]string{about.Kind, e.Reason}]
	switch {
	case e.Type != corev1.EventTypeWarning || e.ReportingController == ownController || about.Namespace != e.Namespace:
		return nil
	case !known:
		return ofDismissalEvent(e)
	case kind.topic == topology.Creation && echo.MatchString(e.Message):
		return nil
	}
	w := topology.WarningSeen{
		UID: string(e.UID), Topic: kind.topic, Obstacle: *kind.table.read(kind.cause, e.Namespace, e.Reason, e.Message),
		About: model.Ref{Subject: model.Subject{Kind: model.Kind(about.Kind), Namespace: e.Namespace, Name: about.Name}, UID: string(about.UID)},
	}
	w.First, w.Last, w.Count = occurrences(e)
	if volume := namedVolume.FindStringSubmatch(e.Message); volume != nil {
		w.Volume = volume[1]
	}
	return w
}

// occurrences reads the fields of either of the APIs through which an Event may have been written.
func occurrences(e *corev1.Event) (first, last time.Time, count int) {
	first = cmp.Or(e.FirstTimestamp.UTC(), e.EventTime.UTC(), e.CreationTimestamp.UTC())
	if e.Series != nil {
		return first, e.Series.LastObservedTime.UTC(), int(e.Series.Count)
	}
	return first, cmp.Or(e.LastTimestamp.UTC(), first), max(1, int(e.Count))
}
