package depend

import (
	"maps"
	"slices"
)

// Mention is a place where a pod names what may be a Service.
type Mention struct {
	Service Digest
	// Via says where, and never holds the value: "env DATABASE_URL".
	Via string
}

// Wiring is what a pod's spec says of the hosts that it uses. The zero value says nothing.
type Wiring struct{ references }

// references has exported fields only so that it can be packed.
type references struct {
	Literal                  []Mention
	Links                    []links
	Named, Required, Secrets []string
}

// ConfigMaps gives the sorted names of those that envFrom or configMapKeyRef reach.
func (w Wiring) ConfigMaps() []string { return slices.Clone(w.Named) }

// Requires reports whether some reference to the ConfigMap is not optional.
func (w Wiring) Requires(configMap string) bool { return slices.Contains(w.Required, configMap) }

// Unread gives the sorted sources that may name a host and are never read, as "secret/NAME".
func (w Wiring) Unread() []string { return slices.Clone(w.Secrets) }

// Mentions gives the first mention of each digest: those in the spec, then those in ConfigMaps.
// For a ConfigMap that is missing or unreadable, read gives the zero value.
func (w Wiring) Mentions(read func(name string) ConfigMap) []Mention {
	mentions := slices.Clone(w.Literal)
	for _, links := range w.Links {
		mentions = append(mentions, links.mentions(read)...)
	}
	seen := make(map[Digest]bool, len(mentions))
	return slices.DeleteFunc(mentions, func(m Mention) bool {
		repeated := seen[m.Service]
		seen[m.Service] = true
		return repeated
	})
}

// ConfigMap is the keys of one, with digests of the hosts in their values. The zero value is empty.
type ConfigMap struct{ keys map[string]candidates }

// ScanConfigMap digests a ConfigMap's data. Keys are judged later, by the names that pods give them.
func ScanConfigMap(namespace string, data map[string]string) ConfigMap {
	keys := make(map[string]candidates, len(data))
	for key, value := range data {
		found := scan(namespace, expand(namespace, value, nil))
		found.variables = nil // Kubernetes expands no reference in a ConfigMap
		keys[key] = found
	}
	return ConfigMap{keys}
}

// links is how one container's variables come from ConfigMaps.
type links struct {
	Whole []Source   // by envFrom, where the last wins
	Keys  []Variable // by configMapKeyRef
	// Overridden are the variables that env sets, and AsHosts those that stand as hosts in other values.
	Overridden, AsHosts []string
}

func (l *links) set(variable Variable) {
	switch {
	case variable.From.ConfigMap != "":
		l.Keys = append(l.Keys, Variable{Name: variable.Name, From: variable.From})
	case len(l.Whole) > 0:
		l.Overridden = append(l.Overridden, variable.Name)
	}
}

func (l links) mentions(read func(name string) ConfigMap) []Mention {
	var mentions []Mention
	origins := l.origins(read)
	for _, name := range slices.Sorted(maps.Keys(origins)) {
		from, role := origins[name], roleOf(name)
		if role == rolePlain && slices.Contains(l.AsHosts, name) {
			role = roleHost
		}
		for _, digest := range from.found.under(role) {
			mentions = append(mentions, Mention{Service: digest, Via: "configmap/" + from.configMap + ", key " + from.key})
		}
	}
	return mentions
}

type origin struct {
	configMap, key string
	found          candidates
}

// origins gives, by variable, the key that the kubelet would take its value from.
func (l links) origins(read func(name string) ConfigMap) map[string]origin {
	origins := map[string]origin{}
	for _, source := range l.Whole {
		for key, found := range read(source.ConfigMap).keys {
			origins[source.Prefix+key] = origin{source.ConfigMap, key, found}
		}
	}
	for _, name := range l.Overridden {
		delete(origins, name)
	}
	for _, variable := range l.Keys {
		if found, ok := read(variable.From.ConfigMap).keys[variable.From.Key]; ok {
			origins[variable.Name] = origin{variable.From.ConfigMap, variable.From.Key, found}
		}
	}
	return origins
}
