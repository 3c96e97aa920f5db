package obstacle

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"suture.dev/suture/internal/core/model"
)

// KeyedSources gives, for each volume that picks keys from just one ConfigMap or Secret, that object.
// A kubelet that misses a key names only the volume.
func KeyedSources(p *corev1.Pod) map[string]model.Subject {
	var sources map[string]model.Subject // most pods have none
	for _, v := range p.Spec.Volumes {
		if keyed := keyedSourcesOf(p.Namespace, v); len(keyed) == 1 {
			if sources == nil {
				sources = map[string]model.Subject{}
			}
			sources[v.Name] = keyed[0]
		}
	}
	return sources
}

func keyedSourcesOf(namespace string, v corev1.Volume) (keyed []model.Subject) {
	add := func(kind model.Kind, name string, items []corev1.KeyToPath) {
		// The API server does not check these names, and every pod has the root certificate.
		if len(items) > 0 && name != "" && len(name) <= validation.DNS1123SubdomainMaxLength && name != "kube-root-ca.crt" {
			keyed = append(keyed, subject(kind, namespace, model.Line(name)))
		}
	}
	switch {
	case v.ConfigMap != nil:
		add(model.KindConfigMap, v.ConfigMap.Name, v.ConfigMap.Items)
	case v.Secret != nil:
		add(model.KindSecret, v.Secret.SecretName, v.Secret.Items)
	case v.Projected != nil:
		for _, s := range v.Projected.Sources {
			if s.ConfigMap != nil {
				add(model.KindConfigMap, s.ConfigMap.Name, s.ConfigMap.Items)
			} else if s.Secret != nil {
				add(model.KindSecret, s.Secret.Name, s.Secret.Items)
			}
		}
	}
	return keyed
}
