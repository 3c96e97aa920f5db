package obstacle

import (
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

const findWebhook = "Find it with: kubectl get validatingwebhookconfigurations,mutatingwebhookconfigurations -o yaml"

// Webhooks and policies come first, since the rest of their message is their author's, and could read like any other.
var refusals = wordings{
	{
		pattern: says(`admission webhook "` + objectName + `" denied`), culprit: model.KindWebhook,
		summary: "Webhook ${name} refuses its pods.", advice: "Change the pod template as the webhook asks, or exempt the workload. " + findWebhook,
	},
	{
		pattern: says(`failed calling webhook "` + objectName + `"`), culprit: model.KindWebhook,
		summary: "Webhook ${name} does not answer, and no pod is admitted without it.", advice: "Bring the webhook back, or remove it. " + findWebhook,
	},
	{
		pattern: says(`ValidatingAdmissionPolicy '` + objectName + `'`), culprit: model.KindValidatingPolicy,
		summary: "Policy ${name} refuses its pods.", advice: "Change the pod template as the policy asks. See: kubectl describe validatingadmissionpolicy ${name}",
	},
	{
		pattern: says(`exceeded quota: ` + objectName + `,`), culprit: model.KindQuota,
		summary: "Quota ${name} has no room for it.", advice: "Raise the quota, or ask for less. See: kubectl describe quota -n ${namespace} ${name}",
	},
	{
		pattern: says(`failed quota: ` + objectName + `: must specify`), culprit: model.KindQuota,
		summary: "Quota ${name} counts a resource that its pods do not state.", advice: "Give every container the requests and limits that the message names.",
	},
	{
		pattern: says(`status unknown for quota: ` + objectName), culprit: model.KindQuota, passing: true,
		summary: "The use of quota ${name} has not been counted yet.", advice: "Check that the controller manager is running.",
	},
	{
		pattern: says(`serviceaccount "` + objectName + `" not found`), culprit: model.KindServiceAccount,
		summary: "ServiceAccount ${name} does not exist.", advice: "Correct serviceAccountName, or: kubectl create serviceaccount -n ${namespace} ${name}",
	},
	{
		pattern: says(`violates PodSecurity "(?P<level>[\w:.]+)"`), culprit: model.KindNamespace,
		summary: "Its pods break the namespace's Pod Security level, ${level}.",
		advice:  "Set the fields that the message names, or change the namespace's label pod-security.kubernetes.io/enforce.",
	},
	{
		// The message does not say which LimitRange.
		pattern: says(`(usage|limit to request ratio) per (Container|Pod|PersistentVolumeClaim) is`),
		summary: "What it asks for is outside a LimitRange.", advice: "Change its requests and limits, or the range. See: kubectl describe limitrange -n ${namespace}",
	},
	{
		pattern: says(`no PriorityClass with name ` + objectName + ` was found`), culprit: model.KindPriorityClass,
		summary: "PriorityClass ${name} does not exist.", advice: "Create it, or correct priorityClassName.",
	},
	{
		pattern: says(`RuntimeClass "` + objectName + `" not found`), culprit: model.KindRuntimeClass,
		summary: "RuntimeClass ${name} does not exist.", advice: "Create it, or correct runtimeClassName.",
	},
	{
		pattern: says(`failed to create PVC ` + objectName + `:`), culprit: model.KindClaim,
		summary: "Claim ${name} cannot be created.", advice: "Mend what the message names, or create the claim yourself.",
	},
	{
		pattern: says(`Pod is invalid`),
		summary: "Its template makes a pod that is not valid.", advice: "Correct the field that the message names. A LimitRange or a webhook may have set it.",
	},
	{summary: "Its controller cannot create pods.", advice: "Mend what the message names."},
}

// OfCreation reads the error with which a controller failed to create a pod.
func OfCreation(namespace, message string, since time.Time) *model.Obstacle {
	o := refusals.read(v1alpha1.CauseAdmission, namespace, "FailedCreate", message)
	o.Since = since
	return o
}
