package doctor

import (
	"errors"
	"maps"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"suture.dev/suture/internal/install"
	"suture.dev/suture/internal/install/chart"
	"suture.dev/suture/internal/kube"
)

// wanted is what this release's chart installs, so that no check has a list of its own to keep.
type wanted struct {
	crds map[string]definition
	// sleepInfos is apart, as kube-green's may stand in for it.
	sleepInfos definition
	// confinements are the admission policies. Each has a binding of its own name.
	confinements []string
	webhooks     admissionv1.ValidatingWebhookConfiguration
}

func (w wanted) crdNames() []string { return slices.Sorted(maps.Keys(w.crds)) }

func fromChart(sleep bool) (wanted, error) {
	w := wanted{crds: map[string]definition{}}
	objects, err := install.Objects(chart.Values{"sleep": map[string]any{"enabled": sleep}})
	for _, object := range objects {
		err = errors.Join(err, w.add(object))
	}
	return w, err
}

func (w *wanted) add(object install.Object) (err error) {
	switch object.GetKind() {
	case kube.Definitions.Kind:
		if strings.HasSuffix(object.GetName(), "."+kube.SleepInfos.Group) {
			w.sleepInfos, err = definitionOf(object)
			break
		}
		w.crds[object.GetName()], err = definitionOf(object)
	case kube.Confinements.Kind:
		w.confinements = append(w.confinements, object.GetName())
	case kube.Webhooks.Kind:
		err = runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &w.webhooks)
	}
	return err
}
