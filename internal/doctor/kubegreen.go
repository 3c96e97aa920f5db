package doctor

import (
	"context"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/utils/ptr"

	"suture.dev/suture/internal/kube"
)

// KubeGreenWebhook is the name of kube-green's, whatever its configuration is called. It is asked of every write to a SleepInfo.
const KubeGreenWebhook = "vsleepinfo.kb.io"

// theirWebhook is one registration of it.
type theirWebhook struct {
	configuration string
	// podless is true if it is known that its Service has nothing ready.
	podless bool
}

// theirWebhooks leaves out one that fails open, which blocks nothing.
func theirWebhooks(ctx context.Context, c *kube.Cluster) (f fact[[]theirWebhook]) {
	configurations := list[admissionv1.ValidatingWebhookConfigurationList](ctx, c)
	for _, configuration := range configurations.value.Items {
		i := slices.IndexFunc(configuration.Webhooks, func(w admissionv1.ValidatingWebhook) bool {
			return w.Name == KubeGreenWebhook && ptr.Deref(w.FailurePolicy, admissionv1.Fail) == admissionv1.Fail
		})
		if i < 0 {
			continue
		}
		hook := theirWebhook{configuration: configuration.Name}
		if service := configuration.Webhooks[i].ClientConfig.Service; service != nil {
			endpoints := endpointsOf(ctx, c, service.Namespace, service.Name)
			hook.podless = endpoints.found() && readyIn(endpoints.value) == 0
		}
		f.value = append(f.value, hook)
	}
	f.err = configurations.err
	return f
}

func (w theirWebhook) removal() string {
	return "kubectl delete validatingwebhookconfiguration " + w.configuration
}

// RemoveKubeGreenWebhook gives the step that does so, as exactly as the user may see.
func RemoveKubeGreenWebhook(ctx context.Context, c *kube.Cluster) string {
	if hooks := theirWebhooks(ctx, c).value; len(hooks) > 0 {
		return hooks[0].removal()
	}
	return "have the ValidatingWebhookConfiguration with " + KubeGreenWebhook + " deleted; it is usually kube-green-validating-webhook-configuration"
}
