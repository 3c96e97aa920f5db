package sleep

import (
	"encoding/json"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/internal/core/field"
	"suture.dev/suture/internal/core/model"
)

// SecretName names the Secret in which kube-green keeps a SleepInfo's state.
func SecretName(sleepInfo string) string { return "sleepinfo-" + sleepInfo }

const maxOriginal = 64 << 10

// ReadLegacy reads that Secret's data. It keeps nothing of one that has none of kube-green's keys.
func ReadLegacy(namespace string, data map[string][]byte) model.Legacy {
	l := model.Legacy{Operation: kubegreen.Operation(data["operation-type"])}
	at, err := time.Parse(time.RFC3339, string(data["scheduled-at"]))
	if l.At = at.UTC().Truncate(time.Second); l.Operation != kubegreen.Sleep {
		return model.Legacy{At: l.At}
	}
	var byKind map[string]map[string]string
	switch originals := data["original-resource-info"]; {
	case len(originals) == 0 && len(data["deployment-replicas"])+len(data["cronjobs-info"]) > 0:
		l.Unreadable = "it has the format of kube-green 0.5.2 or earlier"
	case err != nil:
		l.Unreadable = "its scheduled-at is no RFC 3339 time"
	case len(originals) > 0 && json.Unmarshal(originals, &byKind) != nil:
		l.Unreadable = "its original-resource-info is not JSON from kinds to names to patches"
	default:
		l.Originals = map[model.Subject]string{}
		for kind, byName := range byKind {
			for name, patch := range byName {
				if len(patch) > maxOriginal || nesting(patch) > field.MaxDepth {
					patch = "" // which is no merge patch
				}
				l.Originals[model.Subject{Kind: model.KindOf(schema.ParseGroupKind(kind).WithVersion("")), Namespace: namespace, Name: name}] = patch
			}
		}
	}
	return l
}

// nesting gives how deep some JSON goes.
func nesting(text string) (deepest int) {
	depth := 0
	for tokens := json.NewDecoder(strings.NewReader(text)); ; deepest = max(deepest, depth) {
		switch token, err := tokens.Token(); {
		case err != nil:
			return deepest
		case token == json.Delim('{') || token == json.Delim('['):
			depth++
		case token == json.Delim('}') || token == json.Delim(']'):
			depth--
		}
	}
}
