// Package window is the leave to repair: which actions and holds, until when, and under whose leadership.
package window

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"suture.dev/suture/internal/core/model"
)

// MaxEntries is the most actions, and the most holds, that one window lists. The rest wait for a later one.
const MaxEntries = 2048

// Fence rises with each change of leader: Term within a ring, and Epoch with each new ring.
type Fence struct {
	Epoch uint64 `json:"epoch"`
	Term  uint64 `json:"term"`
}

// Compare orders fences from the earliest to the latest.
func (f Fence) Compare(other Fence) int {
	return cmp.Or(cmp.Compare(f.Epoch, other.Epoch), cmp.Compare(f.Term, other.Term))
}

func (f Fence) String() string { return fmt.Sprintf("%d.%d", f.Epoch, f.Term) }

// Permit is one action as admission sees it.
type Permit struct {
	Op        model.Op `json:"op"`
	Namespace string   `json:"namespace,omitempty"`
	Name      string   `json:"name"`
	UID       string   `json:"uid"`
	// DryRun keeps leave for a dry run from being leave for the real thing.
	DryRun bool `json:"dryRun,omitempty"`
	// Resource is as ResourceOf gives it. An eviction and a taint have none.
	Resource string `json:"resource,omitempty"`
}

// ResourceOf names what is edited, as in deployments.apps/scale. Deleting a pod has one permit, with no resource, whoever does it.
func ResourceOf(op model.Op, group, plural, subresource string) string {
	resource := path.Join(strings.TrimSuffix(plural+"."+group, "."), subresource)
	if op == model.Delete && resource == "pods" {
		return ""
	}
	return resource
}

// PermitFor gives what a window must list for an action to be carried out.
func PermitFor(a model.Action) Permit {
	permit := Permit{Op: a.Op, Namespace: a.Target.Namespace, Name: a.Target.Name, UID: a.Target.UID, DryRun: a.DryRun}
	if a.Edit != nil {
		group, _ := path.Split(a.Target.APIVersion)
		permit.Resource = ResourceOf(a.Op, strings.TrimSuffix(group, "/"), a.Edit.Resource, a.Edit.Subresource)
	}
	if a.Op == model.Create { // the API server chooses the UID
		permit.UID = ""
	}
	return permit
}

// Window comes from an Authority. Nothing may be done to a user's object outside one.
type Window struct {
	Fence Fence
	// Serial is its place in the ring's log.
	Serial uint64
	// Leader names the replica that granted it.
	Leader          string
	Issued, Expires time.Time
	Actions         []Permit
	Holds           []model.Hold

	// signer is set only on the leader's own copy.
	signer *Signer
}

// For gives a window that lists the actions and the holds, from now for a time.
func For(actions []model.Action, holds []model.Hold, now time.Time, length time.Duration) Window {
	w := Window{Issued: now, Expires: now.Add(length), Holds: holds[:min(len(holds), MaxEntries)]}
	for _, a := range actions[:min(len(actions), MaxEntries)] {
		w.Actions = append(w.Actions, PermitFor(a))
	}
	return w
}

// ID names the window in logs, in the audit log and in a status: its epoch, its term and its serial.
func (w Window) ID() string { return fmt.Sprintf("%s.%d", w.Fence, w.Serial) }

// Lists is true of what the window names, be it open or not.
func (w Window) Lists(p Permit) bool { return slices.Contains(w.Actions, p) }

// Permits is true while the window is open, for an action that it lists.
func (w Window) Permits(a model.Action, now time.Time) bool {
	return now.Before(w.Expires) && w.Lists(PermitFor(a))
}
