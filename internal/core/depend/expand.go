package depend

import (
	"regexp"
	"strings"
)

// gap encloses the name of a variable whose value is not at hand. No environment can hold a NUL.
const gap = "\x00"

// maxExpanded bounds a value that is put in another, so that references cannot multiply a text.
const (
	maxExpanded = 1 << 10
	maxGrowth   = 64 << 10
)

// ownNamespace is how a script learns the namespace that it runs in.
const ownNamespace = "$(cat /var/run/secrets/kubernetes.io/serviceaccount/namespace)"

// reference matches Kubernetes' $(NAME), and a shell's $NAME, ${NAME} and ${NAME:-default}.
var reference = regexp.MustCompile(`^\$(?:\(([\w.-]+)\)|(\w+)|\{([\w.]+)(?::[-=]?([^{}$]*))?\})`)

// expand puts the known values in place of references to them.
func expand(namespace, text string, known map[string]string) string {
	var out strings.Builder
	limit := len(text) + maxGrowth
	text = strings.ReplaceAll(text, gap, " ")
	text = strings.ReplaceAll(text, ownNamespace, namespace)
	for {
		literal := before(text, "$")
		out.WriteString(literal)
		if text = text[len(literal):]; text == "" {
			return out.String()
		}
		match := reference.FindStringSubmatch(text[:min(len(text), maxHostBytes)])
		if match == nil {
			out.WriteByte('$')
			text = text[1:]
			continue
		}
		name, fallback := match[1]+match[2]+match[3], match[4]
		switch value, ok := known[name]; {
		case ok && len(value) <= maxExpanded && out.Len() < limit:
			out.WriteString(value)
		case fallback != "":
			out.WriteString(fallback)
		default:
			out.WriteString(gap + name + gap)
		}
		text = text[len(match[0]):]
	}
}

// unexpanded gives the variable's name, if text is just one reference that expand could not fill.
func unexpanded(text string) (string, bool) {
	name := strings.Trim(text, gap)
	return name, text == gap+name+gap && !strings.Contains(name, gap)
}
