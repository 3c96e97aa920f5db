package doctor

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"suture.dev/suture/internal/install/chart"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/pulse/window"
)

// windowWebhook is the webhook's name as the API server quotes it.
const windowWebhook = `webhook "` + window.Webhook + `"`

var errMayNotImpersonate = errors.New("you may not impersonate the service account " + home + "/" + chart.Account + ", whose calls alone the webhook hears")

// knock has the API server call the webhook, and gives its reply. It asks, as Suture's account and with no window, to evict a
// pod. That is harmless three times over: no pod has the name, none has the UID, and the Eviction says that it is a dry run.
// The request itself does not say so, since the webhook is spared those that do. Admission comes before the pod is looked for.
func knock(ctx context.Context, cluster *kube.Cluster, namespace string) error {
	asSuture, err := impersonate(ctx, cluster)
	if err != nil {
		return err
	}
	pod := metav1.ObjectMeta{Namespace: namespace, Name: "suture-doctor-" + strings.ToLower(rand.Text())}
	options := metav1.NewPreconditionDeleteOptions(pod.Name)
	options.DryRun = []string{metav1.DryRunAll}
	return asSuture.Core.Post().Namespace(namespace).Resource(kube.Pods.Plural).Name(pod.Name).SubResource("eviction").
		Body(&policyv1.Eviction{ObjectMeta: pod, DeleteOptions: options}).MaxRetries(0).Do(ctx).Error()
}

// impersonate asks first, since a user who has come with --as must get no further than the one that it names.
func impersonate(ctx context.Context, cluster *kube.Cluster) (*kube.Cluster, error) {
	self := &authenticationv1.SelfSubjectReview{}
	if cluster.Create(ctx, self) == nil && self.Status.UserInfo.Username == userOf(chart.Account) {
		return cluster, nil
	}
	if may, err := cluster.May(ctx, authorizationv1.ResourceAttributes{Verb: "impersonate", Resource: kube.Accounts.Plural, Namespace: home, Name: chart.Account}); err != nil {
		return nil, fmt.Errorf("ask whether you may impersonate: %w", err)
	} else if !may {
		return nil, errMayNotImpersonate
	}
	config := rest.CopyConfig(cluster.Config)
	config.Impersonate = rest.ImpersonationConfig{UserName: userOf(chart.Account)}
	return kube.Connect(config)
}

func webhookCall(f *facts) finding {
	if f.webhooks.missing() || f.account.missing() || f.leaderless() {
		return finding{}
	} else if !f.holder.found() {
		return unseen(f.holder.err)
	}
	said := fmt.Sprint(f.knock)
	switch _, why, unreached := strings.Cut(said, "failed calling "+windowWebhook+": "); {
	case strings.Contains(said, windowWebhook+" denied the request"):
		return ok("the API server reaches the webhook, which refused a trial eviction that had no window")
	case unreached && f.behindService():
		return failed("the API server cannot call the webhook, so Suture can repair nothing").with(why).mend(
			"let the API server reach the pods' port 9443, through any firewall or NetworkPolicy",
			"or, to go without the webhooks, "+f.reinstall("", "webhooks.enabled=false"))
	case unreached:
		return failed("the API server cannot call the webhook, so Suture's account can repair nothing").with(why).mend(
			"give the replicas an --admission-address that the API server can reach",
			"or, to go without the webhooks, run: kubectl delete validatingwebhookconfiguration "+name)
	case errors.Is(f.knock, errMayNotImpersonate):
		return notChecked("%v", f.knock)
	case f.knock != nil && !apierrors.IsNotFound(f.knock):
		return notChecked("a trial eviction did not get as far as the webhook").with(said)
	case f.webhooks.hidden():
		return notChecked("no webhook refused a trial eviction, and you may not see whether one is registered")
	default:
		return failed("no webhook refused a trial eviction that had no window, so the API server does not hold Suture to its windows").mend(f.reinstall("webhooks"))
	}
}
