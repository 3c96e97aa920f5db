package fault

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
)

const (
	needSuffix    = ".need"
	servingPrefix = "serving."
)

// Reaction is what a container does while a dependency does not serve.
type Reaction string

const (
	// Exits makes it exit 1.
	Exits Reaction = "exits"
	// GoesStale makes it unready, and for good if it has seen the dependency serve.
	GoesStale Reaction = "stale"
)

// Need is one of a workload's dependencies, as it is at the moment.
type Need struct {
	// On is the dependency's namespace/name.
	On       string
	Reaction Reaction
	Met      bool
}

// Require makes the workload need another of the same cluster, in place of any earlier need of it.
func (d Dir) Require(dependency Dir, reaction Reaction) error {
	namespace, name := filepath.Base(filepath.Dir(string(dependency))), filepath.Base(string(dependency))
	return d.write(namespace+"_"+name+needSuffix, string(reaction)+" "+path.Join(namespace, name))
}

// SetServing leaves or removes a pod's mark. A mark has no expiry, so that a stalled machine is no outage.
func (d Dir) SetServing(pod types.UID, serving bool) error {
	if !serving {
		return d.remove(servingPrefix + string(pod))
	}
	return d.write(servingPrefix+string(pod), "")
}

// Serves reports whether any of the workload's pods has left its mark.
func (d Dir) Serves() bool {
	return slices.ContainsFunc(d.list(), func(entry os.DirEntry) bool { return strings.HasPrefix(entry.Name(), servingPrefix) })
}

// Neighbour returns the directory of another workload of the cluster, given as namespace/name.
func (d Dir) Neighbour(workload string) Dir { return Dir(filepath.Join(d.Root(), workload)) }

func (d Dir) readNeeds() []Need {
	var needs []Need
	for _, entry := range d.list() {
		if strings.HasSuffix(entry.Name(), needSuffix) {
			reaction, on, _ := strings.Cut(d.read(entry.Name()), " ")
			needs = append(needs, Need{On: on, Reaction: Reaction(reaction), Met: d.Neighbour(on).Serves()})
		}
	}
	return needs
}

func (d Dir) list() []os.DirEntry {
	entries, _ := os.ReadDir(string(d)) // a workload has no directory until something is put in it
	return entries
}
