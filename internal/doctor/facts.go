package doctor

import (
	"io"
	"time"

	"github.com/spf13/pflag"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/version"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/pulse/lease"
	"suture.dev/suture/internal/tell/signals"
)

// A fact is what one call gave, or why it gave nothing.
type fact[T any] struct {
	value T
	err   error
}

func (f fact[T]) found() bool   { return f.err == nil }
func (f fact[T]) missing() bool { return apierrors.IsNotFound(f.err) }

// hidden is true if nobody can tell from it whether the thing is there.
func (f fact[T]) hidden() bool { return !f.found() && !f.missing() }

// facts are all that the checks go by.
type facts struct {
	now time.Time
	// release is this command's version, and wanted is what its chart installs.
	release string
	wanted  wanted

	server version.Info
	// stalled is true if etcd does not answer, so that the rest is from the API server's cache.
	stalled bool
	// served is the discovery of Suture's group, which anyone may read.
	served fact[metav1.APIResourceList]
	// crds, confinements and bindings are by the names in wanted.
	crds         map[string]fact[definition]
	confinements map[string]fact[admissionv1.ValidatingAdmissionPolicy]
	bindings     map[string]fact[admissionv1.ValidatingAdmissionPolicyBinding]

	account    fact[corev1.ServiceAccount]
	deployment fact[appsv1.Deployment]
	pods       fact[corev1.PodList]
	nodes      fact[corev1.NodeList]
	webhooks   fact[admissionv1.ValidatingWebhookConfiguration]
	endpoints  fact[discoveryv1.EndpointSliceList]

	policies        fact[v1alpha1.HealingPolicyList]
	clusterPolicies fact[v1alpha1.ClusterHealingPolicyList]
	pauses          fact[v1alpha1.PauseList]
	runbooks        fact[v1alpha1.RunbookList]
	sleep           sleepFacts

	holder fact[lease.Holder]
	// answer is the leader's. It is not asked for unless there is one.
	answer fact[signals.Answer]
	grants fact[[]grant]
	// Of a confined install: listed are its namespaces, and everywhere is whether it may do in all what it is to do in those.
	listed     map[string]fact[corev1.Namespace]
	everywhere fact[[]grant]
	// knock is what came of an eviction that only the webhook should refuse.
	knock error
}

func (f *facts) led() bool { return f.holder.value.Leader() != "" }

// leaderless is true only if the Lease was read.
func (f *facts) leaderless() bool { return f.holder.found() && !f.led() }

// absent is true if there is no more of Suture than its CRDs, which an uninstall keeps.
func (f *facts) absent() bool {
	if f.led() || f.deployment.found() || f.account.found() || f.webhooks.found() {
		return false
	}
	return f.served.missing() || f.leaderless() && f.deployment.missing() && f.account.missing()
}

// watched gives the namespaces that Suture is confined to, if it is, and whether anything has said.
func (f *facts) watched() (namespaces []string, known bool) {
	if len(f.deployment.value.Spec.Template.Spec.Containers) == 0 {
		return f.answer.value.Setup.Namespaces, f.answer.value.Setup.Release != ""
	}
	setup, known := f.flags()
	return setup.Namespaces, known
}

// flags gives what the Deployment's arguments say, if there is one.
func (f *facts) flags() (setup model.Setup, known bool) {
	containers := f.deployment.value.Spec.Template.Spec.Containers
	if len(containers) == 0 {
		return setup, false
	}
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	flags.SetOutput(io.Discard)
	flags.BoolVar(&setup.Sleep, "sleep", false, "")
	listed, one := flags.StringSlice("namespaces", nil, ""), flags.StringP("namespace", "n", "", "")
	err := flags.Parse(containers[0].Args)
	setup.Namespaces = added(nil, append(*listed, *one)...)
	return setup, err == nil
}
