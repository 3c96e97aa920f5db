// Package audit reads an API server's audit log, the one witness of what a program really did.
package audit

import (
	"cmp"
	_ "embed" // for the policy
	"fmt"
	"net/url"
	"strings"
	"time"
)

// Policy makes an API server record every write, and the reads of service accounts outside kube-system.
//
//go:embed policy.yaml
var Policy string

// Entry is one finished request.
type Entry struct {
	// Time is when the request arrived, and Finished when it had been answered. A write was stored between the two.
	Time, Finished time.Time
	// User is who authenticated, and As whom they impersonated, if anyone.
	User, As              string
	Verb                  string
	Resource, Subresource string
	Namespace, Name       string
	// UID is the one that an eviction or a deletion has as its precondition.
	UID string
	// Code is the HTTP status of the response.
	Code int
	// DryRun is set whether the query or the body asked for one.
	DryRun bool
	// Cached is set on a read that names a resourceVersion, and so lets the API server answer from its cache.
	Cached bool
	// Window is the ID of the repair window under which Suture's webhook let the request pass, and WindowEnd its expiry.
	Window    string
	WindowEnd time.Time
	// FailedOpen is set if a webhook could not be asked, and the request went on without its answer.
	FailedOpen bool
}

// String describes the request in one line.
func (e Entry) String() string {
	resource := e.Resource
	if e.Subresource != "" {
		resource += "/" + e.Subresource
	}
	line := fmt.Sprintf("%s %s %s %s %s/%s: %d",
		e.Time.Format("15:04:05.000"), e.User, e.Verb, resource, e.Namespace, e.Name, e.Code)
	if e.DryRun {
		line += " (dry run)"
	}
	if e.Window != "" {
		line += " (window " + e.Window + ")"
	}
	return line
}

// event is the part of an audit.k8s.io/v1 Event that an Entry needs.
type event struct {
	RequestReceivedTimestamp time.Time
	StageTimestamp           time.Time
	RequestURI, Verb         string
	User, ImpersonatedUser   struct{ Username string }
	ObjectRef                struct{ Resource, Subresource, Namespace, Name string }
	ResponseStatus           struct{ Code int }
	Annotations              map[string]string
	// RequestObject is a DeleteOptions, or an Eviction that holds one.
	RequestObject struct {
		deleteOptions
		DeleteOptions deleteOptions
	}
}

type deleteOptions struct {
	DryRun        []string
	Preconditions struct{ UID string }
}

func (e event) entry() Entry {
	_, rawQuery, _ := strings.Cut(e.RequestURI, "?")
	query, _ := url.ParseQuery(rawQuery)                                                     // the API server, too, skips what it cannot parse
	windowEnd, _ := time.Parse(time.RFC3339Nano, e.Annotations["window.suture.dev/expires"]) // most requests have none
	return Entry{
		Time:        e.RequestReceivedTimestamp,
		Finished:    e.StageTimestamp,
		User:        e.User.Username,
		As:          e.ImpersonatedUser.Username,
		Verb:        e.Verb,
		Resource:    e.ObjectRef.Resource,
		Subresource: e.ObjectRef.Subresource,
		Namespace:   e.ObjectRef.Namespace,
		Name:        e.ObjectRef.Name,
		UID:         cmp.Or(e.RequestObject.Preconditions.UID, e.RequestObject.DeleteOptions.Preconditions.UID),
		Code:        e.ResponseStatus.Code,
		DryRun:      query.Has("dryRun") || len(e.RequestObject.DryRun) > 0 || len(e.RequestObject.DeleteOptions.DryRun) > 0,
		Cached:      query.Get("resourceVersion") != "",
		Window:      e.Annotations["window.suture.dev/window"],
		WindowEnd:   windowEnd,
		FailedOpen:  e.failedOpen(),
	}
}

func (e event) failedOpen() bool {
	for key := range e.Annotations {
		if strings.HasPrefix(key, "failed-open.") {
			return true
		}
	}
	return false
}
