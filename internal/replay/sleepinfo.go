package replay

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	kfield "k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/kube/translate"
	"suture.dev/suture/internal/sense/dump"
)

const (
	// MaxSleepInfos is the most that a file may have.
	MaxSleepInfos = 1000
	// maxObjectBytes is what etcd stores by default.
	maxObjectBytes = 3 << 19
)

// unquoted matches the validator's words for the commonest slip in YAML.
var unquoted = regexp.MustCompile(`must be of type string: "(boolean|integer|number)"`)

// ReadSleepInfos passes over the other objects of the files. One that names no namespace is put in the given one, if any.
// Of two with one name the later counts, as for kubectl apply.
func ReadSleepInfos(names []string, stdin io.Reader, namespace string) (infos []model.SleepInfo, err error) {
	schema, err := schemaOf(kube.SleepInfos)
	var called []string
	for i := 0; i < len(names) && err == nil; i++ {
		name, count := dump.Called(names[i]), 0
		err = dump.ReadManifests(names[i], stdin, func(o dump.Object) error {
			if !meantAsSleepInfo(o) {
				return nil
			}
			if count++; count > MaxSleepInfos {
				return fmt.Errorf("%s: it has more than the limit of %d SleepInfos; split it", name, MaxSleepInfos)
			}
			info, err := readSleepInfo(o, schema, namespace)
			if err != nil {
				return fmt.Errorf("%s: %w", o.Place, err)
			}
			infos = append(slices.DeleteFunc(infos, func(other model.SleepInfo) bool { return other.Subject == info.Subject }), info)
			return nil
		})
		called = append(called, name)
	}
	if err == nil && len(infos) == 0 {
		err = fmt.Errorf("%s: there is no SleepInfo of %s", strings.Join(called, ", "), kubegreen.GroupVersion)
	}
	return infos, err
}

// meantAsSleepInfo is true too of one whose kind or apiVersion is mistyped.
func meantAsSleepInfo(o dump.Object) bool {
	return strings.EqualFold(o.Kind, kube.SleepInfos.Kind) || o.GroupVersionKind().Group == kubegreen.GroupVersion.Group
}

func readSleepInfo(o dump.Object, schema *spec.Schema, namespace string) (info model.SleepInfo, err error) {
	switch {
	case o.Kind != kube.SleepInfos.Kind:
		return info, fmt.Errorf("kind: must be SleepInfo, not %q", o.Kind)
	case o.APIVersion != kubegreen.GroupVersion.String():
		return info, fmt.Errorf("apiVersion: must be %s, not %q", kubegreen.GroupVersion, o.APIVersion)
	case len(o.JSON) > maxObjectBytes:
		return info, errors.New("this SleepInfo is larger than the limit of 1.5 MiB, which is all that a cluster stores")
	}
	var object kubegreen.SleepInfo
	if err := admitBy(schema, o, &object); err != nil {
		return info, fmt.Errorf("this SleepInfo is not valid: %s", unquoted.ReplaceAllString(err.Error(), "must be a string and not this $1, so put it in quotes"))
	}
	object.Name, object.Namespace = cmp.Or(object.Name, strings.TrimSuffix(object.GenerateName, "-")), cmp.Or(object.Namespace, namespace)
	if errs := apivalidation.ValidateObjectMeta(&object.ObjectMeta, object.Namespace != "", apivalidation.NameIsDNSSubdomain, kfield.NewPath("metadata")); len(errs) > 0 {
		return info, fmt.Errorf("this SleepInfo is not valid: %w", errs[0])
	}
	if info = translate.SleepInfo(&object); info.Invalid != "" {
		return info, fmt.Errorf("this SleepInfo is not valid: %s", info.Invalid)
	}
	return info, nil
}
