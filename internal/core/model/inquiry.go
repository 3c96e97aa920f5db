package model

import (
	"errors"
	"time"

	"suture.dev/suture/api/kubegreen"
)

// Inquiry is what a Runbook or a dormitory needs to know beyond the graph. Objects are read as its namespace's account.
// It is asked again and again for as long as Plans list it.
type Inquiry struct {
	For   Subject
	Topic Topic
	// Of is the version of whatever asks. An answer is good for that alone, so none is older than Suture's last write.
	Of string
	// Every is zero if one whole answer is enough.
	Every time.Duration

	// Needs are checked first. If the account lacks one, nothing else is asked.
	Needs []Permission
	// Rehearsals are objects, as JSON, whose creation is tried as a dry run.
	Rehearsals []string
	// Trials are queries that Prometheus must be able to parse.
	Trials []string
	// Target is zero if no object is to be read. The next three say what to read with it.
	Target                   Ref
	Scale, Pods, ReplicaSets bool
	// Query is PromQL.
	Query string
	// Sleep is a dormitory's, and stands in for all of the above.
	Sleep *SleepInquiry
}

// Topic tells one subject's inquiries apart.
type Topic string

// The topics.
const (
	TopicFitness Topic = "fitness"
	TopicTrigger Topic = "trigger"
	TopicRun     Topic = "run"
	TopicPatches Topic = "patches"
	TopicSecrets Topic = "secrets"
)

// Permission is one thing that an account must be allowed to do.
type Permission struct {
	Verb string
	// On has no name where any must do.
	On          Ref
	Subresource string
}

// Document is an object of any kind, as JSON decodes it.
type Document = map[string]any

// Answer is the latest to an Inquiry.
type Answer struct {
	Of string
	// Asked is when its first call was made.
	Asked time.Time
	// Unfit says what the account lacks, or the API server refuses. It takes a person to mend that.
	Unfit Verdict
	// Unknown says why there is no whole answer for now.
	Unknown string

	// Resource is the plural of the target's kind.
	Resource string
	// Object is nil if the target is not there.
	Object, Scale     Document
	Pods, ReplicaSets []Document
	Value             float64

	Listings map[kubegreen.Target]Listing
	// Legacies are by the name of their SleepInfo.
	Legacies map[string]Legacy
}

// ErrNoNumber is from a query that is sound, and has no one value for now.
var ErrNoNumber = errors.New("the query gives no one number")
