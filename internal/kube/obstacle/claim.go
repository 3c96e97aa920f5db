package obstacle

import (
	"cmp"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
)

// selectedNode is set on a WaitForFirstConsumer claim once the scheduler has found a node for its pod.
const selectedNode = "volume.kubernetes.io/selected-node"

// OfClaim describes a claim, with the obstacle that it would be to a pod that waits for it.
func OfClaim(c *corev1.PersistentVolumeClaim) topology.ClaimSeen {
	self := subject(model.KindClaim, c.Namespace, c.Name)
	seen := topology.ClaimSeen{Claim: model.Ref{Subject: self, UID: string(c.UID)}, Volume: c.Spec.VolumeName, Selected: c.Annotations[selectedNode] != ""}
	if c.Status.Phase == corev1.ClaimBound {
		return seen
	}
	o := &model.Obstacle{Cause: v1alpha1.CauseUnschedulable, Culprit: self, Passing: true}
	describe := fmt.Sprintf("See: kubectl describe pvc -n %s %s", c.Namespace, c.Name)
	switch class := cmp.Or(c.Annotations[corev1.BetaStorageClassAnnotation], ptr.Deref(c.Spec.StorageClassName, "")); {
	case c.Spec.VolumeName != "":
		o.Summary, o.Advice = fmt.Sprintf("Claim %s is not bound to volume %s, which it names.", c.Name, c.Spec.VolumeName), "Check that the volume exists, fits and is free. "+describe
	case class == "":
		o.Summary, o.Advice = fmt.Sprintf("Claim %s has no storage class, and no volume fits it.", c.Name), "Mark a storage class as the default, or create a volume that fits."
		o.Passing = false
	default:
		o.Summary, o.Advice = fmt.Sprintf("Claim %s waits for a volume of storage class %s.", c.Name, class), "Check the class's provisioner, or create a volume that fits. "+describe
	}
	o.Summary = model.Line(o.Summary)
	seen.Unbound = o
	return seen
}
