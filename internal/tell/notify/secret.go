package notify

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/kube"
)

// Granted reads Secrets as each namespace's suture-runbook account, so only those that its owners have granted to that.
type Granted struct{ Cluster *kube.Cluster }

// Read is that of Secrets.
func (g Granted) Read(ctx context.Context, namespace string, key v1alpha1.SecretKey) (value, version string, err error) {
	account, err := g.Cluster.As(ctx, namespace)
	if _, unfit := errors.AsType[kube.Unfit](err); unfit {
		return "", "", &Obstacle{Reason: model.ReasonMissingPermission, Message: fmt.Sprintf("Suture cannot read secret/%s: %v", key.Name, err)}
	} else if err != nil {
		return "", "", err
	}
	var secret corev1.Secret
	switch err := account.Get(ctx, client.ObjectKey{Namespace: namespace, Name: key.Name}, &secret); {
	case apierrors.IsForbidden(err):
		return "", "", &Obstacle{Reason: model.ReasonMissingPermission, Message: grantAdvice(namespace, key.Name)}
	case apierrors.IsNotFound(err):
		return "", "", invalid("There is no secret/%s in %s.", key.Name, namespace)
	case err != nil:
		return "", "", fmt.Errorf("read secret/%s: %w", key.Name, err)
	}
	data, has := secret.Data[key.Key]
	if !has {
		return "", "", invalid("There is no key %s in secret/%s.", key.Key, key.Name)
	}
	return string(data), secret.ResourceVersion, nil
}

func grantAdvice(namespace, secret string) string {
	return fmt.Sprintf("The account %[1]s may not read secret/%[3]s. To let it, run: "+
		"kubectl create role -n %[2]s suture-reads-%[3]s --verb=get --resource=secrets --resource-name=%[3]s && "+
		"kubectl create rolebinding -n %[2]s suture-reads-%[3]s --role=suture-reads-%[3]s --serviceaccount=%[2]s:%[1]s",
		v1alpha1.RunbookAccount, namespace, secret)
}
