package watch

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/internal/core/depend"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube"
)

const (
	configMapReaders = 8
	configMapTimeout = 10 * time.Second
)

// ReadConfigMaps gets each by name, and keeps only digests of the hosts in it. Each is answered,
// whatever goes wrong; the error is the first that did.
func (w *Watcher) ReadConfigMaps(ctx context.Context, subjects []model.Subject) error {
	var readers errgroup.Group
	readers.SetLimit(configMapReaders)
	for _, subject := range subjects {
		readers.Go(func() error { return w.readConfigMap(ctx, subject) })
	}
	return readers.Wait()
}

func (w *Watcher) readConfigMap(ctx context.Context, subject model.Subject) error {
	ctx, cancel := context.WithTimeout(ctx, configMapTimeout)
	defer cancel()
	var configMap corev1.ConfigMap
	read := topology.ConfigMapRead{ConfigMap: subject}
	err := w.Cluster.Get(ctx, client.ObjectKey{Namespace: subject.Namespace, Name: subject.Name}, &configMap)
	switch {
	case err == nil:
		read.Result, read.Hosts = topology.Found, depend.ScanConfigMap(subject.Namespace, configMap.Data)
	case apierrors.IsNotFound(err):
		read.Result, err = topology.Missing, nil
	case apierrors.IsForbidden(err):
		read.Result = topology.Forbidden
	}
	w.Sink(read)
	return w.Cluster.Explain("get", kube.ConfigMaps, err)
}
