package topology

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"suture.dev/suture/internal/core/model"
)

// Topic is the step in a pod's life that a warning is about.
type Topic int

// The topics.
const (
	Creation Topic = iota
	Provision
	Attachment
	Mount
	Sandbox
	PullSecret
)

type (
	// WarningSeen is a Warning Event that tells of an obstacle. Its times are by its reporter's clock.
	WarningSeen struct {
		UID      string
		About    model.Ref
		Topic    Topic
		Obstacle model.Obstacle
		// Volume is the one that it names, if any: a pod's own, or a PersistentVolume.
		Volume      string
		First, Last time.Time
		Count       int
	}
	// WarningGone is one that has expired.
	WarningGone struct {
		About model.Subject
		UID   string
	}
)

func (WarningSeen) event() {}
func (WarningGone) event() {}

func (w WarningSeen) applyTo(o *obstacles, _ time.Time) { o.warnings.put(w.About.Subject, w.UID, w) }
func (w WarningGone) applyTo(o *obstacles, _ time.Time) { o.warnings.drop(w.About, w.UID) }

// No Event says that a fault has ended, so a warning lapses once it is overdue to be repeated.
const (
	// shortestSilence covers the retries that come at a fixed pace, and longestBackOff those that double.
	shortestSilence = 30 * time.Second
	longestBackOff  = 150 * time.Second
	// A reporter sends 25 Events about one object, and then one in five minutes. Suture sees only some of the 25.
	throttledAfter   = 15
	throttledSilence = 8 * time.Minute
)

// complaint is all the warnings about one object that tell of the same obstacle.
type complaint struct {
	// WarningSeen is the earliest of them, so that the words stay the same, with the times and count of all.
	WarningSeen
	// throttled is true if their reporter may be holding Events back.
	throttled bool
}

func (c complaint) span() time.Duration { return c.Last.Sub(c.First) }

func (c complaint) fresh(now time.Time) bool {
	if c.throttled {
		return now.Sub(c.Last) <= throttledSilence
	}
	return now.Sub(c.Last) <= min(shortestSilence+c.span(), longestBackOff)
}

// complaints are in an order that does not change as they are repeated: those that name a lasting cause come first.
func (o *obstacles) complaints(about model.Ref) []complaint {
	if len(o.warnings[about.Subject]) == 0 {
		return nil
	}
	warnings := slices.SortedFunc(maps.Values(o.warnings[about.Subject]), func(a, b WarningSeen) int {
		return cmp.Or(a.First.Compare(b.First), cmp.Compare(a.UID, b.UID))
	})
	var all []complaint
	total := 0
	for _, w := range warnings {
		if w.About.UID != about.UID { // about an earlier object of the same name
			continue
		}
		total += w.Count
		if i := slices.IndexFunc(all, func(c complaint) bool { return c.Topic == w.Topic && c.Obstacle.Summary == w.Obstacle.Summary }); i >= 0 {
			all[i].Last, all[i].Count = model.Later(all[i].Last, w.Last), all[i].Count+w.Count
		} else {
			all = append(all, complaint{WarningSeen: w})
		}
	}
	for i := range all {
		all[i].throttled = total >= throttledAfter
	}
	slices.SortStableFunc(all, func(a, b complaint) int { return vagueness(a.Obstacle) - vagueness(b.Obstacle) })
	return all
}

func vagueness(o model.Obstacle) int {
	switch {
	case o.Cause == "":
		return 3
	case o.Passing && o.Culprit.Name == "":
		return 2
	case o.Passing:
		return 1
	default:
		return 0
	}
}

// complaint gives the first about an object that passes a test.
func (o *obstacles) complaint(about model.Ref, counts func(complaint) bool) (complaint, bool) {
	for _, c := range o.complaints(about) {
		if counts(c) {
			return c, true
		}
	}
	return complaint{}, false
}
