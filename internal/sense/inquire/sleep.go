package inquire

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/sleep"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/kube/obstacle"
	"suture.dev/suture/internal/kube/translate"
)

// listings has one for each kind, so that one which fails stops no other.
func (in *Inquirer) listings(ctx context.Context, namespace string, q model.SleepInquiry) map[kubegreen.Target]model.Listing {
	all := map[kubegreen.Target]model.Listing{}
	for _, p := range q.Patches {
		if _, done := all[p.Target]; done {
			continue
		}
		var l model.Listing
		switch err := in.list(ctx, namespace, p.Target, q, &l); {
		case err == nil:
		case l.Resource != "" && (kube.IsUnfit(err) || apierrors.IsForbidden(err)):
			l.Unfit = obstacle.Quote("", err.Error())
		default:
			l.Unknown = obstacle.Quote("", err.Error())
		}
		all[p.Target] = l
	}
	return all
}

func (in *Inquirer) list(ctx context.Context, namespace string, target kubegreen.Target, q model.SleepInquiry, l *model.Listing) error {
	r, served, err := in.Cluster.DiscoverKind(ctx, schema.GroupKind(target))
	switch {
	case err != nil:
		return err
	case !served:
		l.Listed = true
		return nil
	case !r.Namespaced:
		return errors.New("it is in no namespace")
	}
	l.Resource = r.Plural
	as := account{in.Cluster, namespace}
	if !in.AsCaller {
		if as.Cluster, err = in.Cluster.As(ctx, namespace); err != nil {
			return err
		}
	}
	items, err := as.Documents(ctx, r, namespace)
	if err != nil {
		return err
	}
	for i := range items {
		if items[i].GetDeletionTimestamp() == nil {
			l.Sleepers = append(l.Sleepers, translate.ListedSleeper(r, &items[i], q))
		}
	}
	if l.Listed = true; in.AsCaller {
		return nil
	}
	// By day as well, so that what is missing shows before the night.
	missing, err := as.lacks(ctx, r, []model.Permission{{Verb: "get"}, {Verb: "patch"}})
	if err == nil {
		err = missingError(missing)
	}
	return err
}

func (in *Inquirer) legacies(ctx context.Context, namespace string, sleepInfos []string) map[string]model.Legacy {
	all := map[string]model.Legacy{}
	for _, name := range sleepInfos {
		var secret corev1.Secret
		switch err := in.Cluster.Get(ctx, client.ObjectKey{Namespace: namespace, Name: sleep.SecretName(name)}, &secret); {
		case err == nil:
			all[name] = sleep.ReadLegacy(namespace, secret.Data)
		case apierrors.IsForbidden(err):
			all[name] = model.Legacy{Forbidden: true}
		case !apierrors.IsNotFound(err):
			all[name] = model.Legacy{Unknown: obstacle.Quote("", err.Error())}
		}
	}
	return all
}
