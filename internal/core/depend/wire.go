package depend

import (
	"slices"
	"strings"
)

// Container is the part of a container's spec that may name hosts.
type Container struct {
	Name    string
	EnvFrom []Source
	Env     []Variable
	// Args is the command, and then its arguments.
	Args []string
}

// Source is a ConfigMap or a Secret that gives variables.
type Source struct {
	ConfigMap, Secret string
	Optional          bool
	// Prefix goes before each key, for envFrom. Key picks one, for a Variable.
	Prefix, Key string
}

// Variable is one entry of env. It has a Value, or comes From elsewhere.
type Variable struct {
	Name, Value string
	From        Source
}

// Wire scans a pod's containers. The result holds names and digests, and none of their values.
func Wire(namespace string, containers []Container) Wiring {
	var w Wiring
	for _, container := range containers {
		w.wire(namespace, container)
	}
	for _, names := range []*[]string{&w.Named, &w.Required, &w.Secrets} {
		slices.Sort(*names)
		*names = slices.Compact(*names)
	}
	return w
}

func (w *Wiring) wire(namespace string, container Container) {
	var links links
	for _, source := range container.EnvFrom {
		w.note(source, rolePlain)
		if source.ConfigMap != "" {
			links.Whole = append(links.Whole, source)
		}
	}
	last := map[string]int{}
	for i, variable := range container.Env {
		last[variable.Name] = i
	}
	known := map[string]string{}
	for i, variable := range container.Env {
		role := roleOf(variable.Name)
		value := expand(namespace, variable.Value, known)
		w.note(variable.From, role)
		delete(known, variable.Name)
		if value != "" && role != roleIgnored {
			known[variable.Name] = value
		}
		if last[variable.Name] != i {
			continue
		}
		links.set(variable)
		if role != roleIgnored {
			w.take(scan(namespace, value), role, "env "+variable.Name, &links)
		}
	}
	args := expand(namespace, strings.Join(container.Args, " "), known)
	w.take(scan(namespace, args), rolePlain, "args of container "+container.Name, &links)
	if len(links.Whole)+len(links.Keys) > 0 {
		w.Links = append(w.Links, links)
	}
}

func (w *Wiring) take(found candidates, role role, via string, links *links) {
	for _, digest := range found.under(role) {
		w.Literal = append(w.Literal, Mention{Service: digest, Via: via})
	}
	links.AsHosts = append(links.AsHosts, found.variables...)
}

// note records that the pod refers to a source, for a variable of the given role.
func (w *Wiring) note(source Source, role role) {
	if source.ConfigMap != "" {
		w.Named = append(w.Named, source.ConfigMap)
		if !source.Optional {
			w.Required = append(w.Required, source.ConfigMap)
		}
	}
	if source.Secret != "" && role != roleIgnored {
		w.Secrets = append(w.Secrets, "secret/"+source.Secret)
	}
}
