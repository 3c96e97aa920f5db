package translate

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"suture.dev/suture/internal/core/depend"
)

// Wiring finds the hosts that a pod's containers name, init containers included.
func Wiring(namespace string, spec *corev1.PodSpec) depend.Wiring {
	var containers []depend.Container
	for _, c := range slices.Concat(spec.Containers, spec.InitContainers) {
		wired := depend.Container{Name: c.Name, Args: slices.Concat(c.Command, c.Args)}
		for _, from := range c.EnvFrom {
			wired.EnvFrom = append(wired.EnvFrom, envSource(from))
		}
		for _, env := range c.Env {
			wired.Env = append(wired.Env, envVariable(namespace, env))
		}
		containers = append(containers, wired)
	}
	return depend.Wire(namespace, containers)
}

func envSource(from corev1.EnvFromSource) depend.Source {
	source := depend.Source{Prefix: from.Prefix}
	if ref := from.ConfigMapRef; ref != nil {
		source.ConfigMap, source.Optional = ref.Name, ref.Optional != nil && *ref.Optional
	}
	if ref := from.SecretRef; ref != nil {
		source.Secret = ref.Name
	}
	return source
}

func envVariable(namespace string, env corev1.EnvVar) depend.Variable {
	variable := depend.Variable{Name: env.Name, Value: env.Value}
	switch from := env.ValueFrom; {
	case from == nil:
	case from.ConfigMapKeyRef != nil:
		ref := from.ConfigMapKeyRef
		variable.From = depend.Source{ConfigMap: ref.Name, Key: ref.Key, Optional: ref.Optional != nil && *ref.Optional}
	case from.SecretKeyRef != nil:
		variable.From.Secret = from.SecretKeyRef.Name
	case from.FieldRef != nil && from.FieldRef.FieldPath == "metadata.namespace":
		variable.Value = namespace // for db.$(NAMESPACE).svc
	}
	return variable
}
