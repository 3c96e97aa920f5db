package audit

import (
	"net/http"
	"slices"
	"strings"
	"time"
)

// Log is a list of requests, in the order in which they finished.
type Log []Entry

// ServiceAccount returns the user name of a service account.
func ServiceAccount(namespace, name string) string {
	return "system:serviceaccount:" + namespace + ":" + name
}

// Where returns the entries that keep accepts.
func (l Log) Where(keep func(Entry) bool) Log {
	var kept Log
	for _, e := range l {
		if keep(e) {
			kept = append(kept, e)
		}
	}
	return kept
}

// Removals returns the evictions and deletions of pods that user really carried out in a namespace: no dry run, and
// none that was refused. A call that timed out may have landed all the same. The last such call on a pod counts if the
// pod is not among the live UIDs, and no other call removed it.
func (l Log) Removals(user, namespace string, live []string) Log {
	calls := l.Where(func(e Entry) bool { return e.User == user && e.Namespace == namespace && e.RemovesPod() && !e.DryRun })
	inDoubt := func(e Entry) bool { return e.Code >= http.StatusInternalServerError && e.UID != "" }
	return calls.Where(func(e Entry) bool {
		if !inDoubt(e) {
			return e.Succeeded()
		}
		return !slices.Contains(live, e.UID) && !slices.ContainsFunc(calls, func(other Entry) bool {
			return other.UID == e.UID && (other.Succeeded() || (inDoubt(other) && other.Time.After(e.Time)))
		})
	})
}

// Writes returns every write that user asked for since a time, refused ones and dry runs too.
func (l Log) Writes(user string, since time.Time) Log {
	return l.Where(func(e Entry) bool { return e.User == user && e.IsWrite() && !e.Time.Before(since) })
}

// NodeChanges returns the updates and patches by which user really changed a Node, such as to taint it.
func (l Log) NodeChanges(user, node string) Log {
	return l.Where(func(e Entry) bool { return e.User == user && e.Resource == "nodes" && e.Name == node && e.stored() })
}

// PodReports returns the statuses that a node has stored for its pods since a time, the first alone for each pod. On a
// quiet node those are the first news of a fault that began at that time.
func (l Log) PodReports(node string, since time.Time) Log {
	seen := map[[2]string]bool{}
	return l.Writes("system:node:"+node, since).Where(func(e Entry) bool {
		pod := [2]string{e.Namespace, e.Name}
		if e.Resource != "pods" || e.Subresource != "status" || !e.stored() || seen[pod] {
			return false
		}
		seen[pod] = true
		return true
	})
}

func (e Entry) stored() bool { return e.IsWrite() && e.Succeeded() && !e.DryRun }

// Forbidden returns the requests of user that authorisation or admission refused.
func (l Log) Forbidden(user string) Log {
	return l.Where(func(e Entry) bool { return e.User == user && e.Code == http.StatusForbidden })
}

// String lists the entries, one a line.
func (l Log) String() string {
	lines := make([]string, len(l))
	for i, e := range l {
		lines[i] = e.String()
	}
	return strings.Join(lines, "\n")
}

// IsWrite reports whether the request asked for a change.
func (e Entry) IsWrite() bool {
	return slices.Contains([]string{"create", "update", "patch", "delete", "deletecollection"}, e.Verb)
}

// RemovesPod reports whether the request asked to evict or delete pods.
func (e Entry) RemovesPod() bool {
	return e.Resource == "pods" && (e.Subresource == "eviction" || e.Verb == "delete" || e.Verb == "deletecollection")
}

// Succeeded reports whether the API server accepted the request.
func (e Entry) Succeeded() bool {
	return e.Code >= http.StatusOK && e.Code < http.StatusMultipleChoices
}
