package replay

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/kube-openapi/pkg/validation/spec"
	kjson "sigs.k8s.io/json"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/kube/translate"
	"suture.dev/suture/internal/sense/dump"
)

// Policy is one from a file, with the defaults that the API server would give it. A HealingPolicy may have no namespace.
type Policy struct {
	model.Directive
	File string
}

// ReadPolicies passes over the other objects that share a policy's file. Of two with one name the later counts, as for kubectl apply.
func ReadPolicies(names []string, stdin io.Reader) (policies []Policy, err error) {
	for _, name := range names {
		found := false
		if err := dump.Read(name, stdin, func(o dump.Object) error {
			if !meantAsPolicy(o) {
				return nil
			}
			d, err := readPolicy(o)
			if err != nil {
				return fmt.Errorf("%s: %w", o.Place, err)
			}
			policies = slices.DeleteFunc(policies, func(p Policy) bool { return p.Subject == d.Subject })
			policies, found = append(policies, Policy{d, dump.Called(name)}), true
			return nil
		}); err != nil {
			return nil, err
		}
		if !found {
			return nil, fmt.Errorf("%s: it has no HealingPolicy and no ClusterHealingPolicy; a dump or a Snapshot goes in --from", dump.Called(name))
		}
	}
	return policies, nil
}

// meantAsPolicy is true too of one whose kind or apiVersion is mistyped.
func meantAsPolicy(o dump.Object) bool {
	record := slices.Contains([]model.Kind{model.KindRecord, model.KindNodeRecord, model.KindGroupRecord}, model.Kind(o.Kind))
	return strings.HasSuffix(o.Kind, kube.Policies.Kind) || (o.GroupVersionKind().Group == v1alpha1.GroupVersion.Group && !record && !isSaved(o))
}

func readPolicy(o dump.Object) (d model.Directive, err error) {
	switch o.GroupVersionKind() {
	case kube.Policies.GroupVersionKind:
		var p v1alpha1.HealingPolicy
		err = admit(o, kube.Policies, &p)
		d = translate.Policy(&p)
	case kube.ClusterPolicies.GroupVersionKind:
		var p v1alpha1.ClusterHealingPolicy
		err = admit(o, kube.ClusterPolicies, &p)
		p.Namespace = "" // as the API server drops it
		d = translate.ClusterPolicy(&p)
	default:
		return d, fmt.Errorf("a %s of %s cannot be tried; --policy takes the kinds HealingPolicy and ClusterHealingPolicy of %s", o.Kind, o.APIVersion, v1alpha1.GroupVersion)
	}
	switch {
	case err != nil:
		return d, fmt.Errorf("this %s would be refused: %w", o.Kind, err)
	case len(apivalidation.NameIsDNSSubdomain(d.Name, false)) > 0:
		return d, errors.New("metadata.name must be a name in lower case, such as web")
	case d.Namespace != "" && len(apivalidation.ValidateNamespaceName(d.Namespace, false)) > 0:
		return d, errors.New("metadata.namespace cannot be the name of a namespace")
	}
	return d, policy.Open([]model.Directive{d}).Invalid(d.Subject)
}

// admit does to an object what the API server would, by the same CRD.
func admit(o dump.Object, r kube.Resource, into any) error {
	schema, err := schemaOf(r)
	if err != nil {
		return err
	}
	return admitBy(schema, o, into)
}

func admitBy(schema *spec.Schema, o dump.Object, into any) error {
	var fields map[string]any
	twice, err := kjson.UnmarshalStrict(o.JSON, &fields)
	if err != nil || len(twice) > 0 {
		return problems(append(twice, err))
	}
	delete(fields, "status")
	admitted, err := conform(schema, fields)
	if err != nil {
		return err
	}
	unknown, err := kjson.UnmarshalStrict(admitted, into)
	return problems(append(unknown, err))
}

// problems makes one line of the errors that are not nil.
func problems(errs []error) error {
	var texts []string
	for _, err := range errs {
		if err != nil {
			texts = append(texts, strings.Replace(err.Error(), " in body", "", 1))
		}
	}
	if slices.Sort(texts); len(texts) == 0 {
		return nil
	}
	return errors.New(strings.Join(slices.Compact(texts), "; "))
}
