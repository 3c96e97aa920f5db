package model

// Receipt is what came of one post to the receiver of alerts.
type Receipt struct {
	Result PostResult
	// Alerts counts them by their fate. It is all zero for a post that was refused unread.
	Alerts [AlertFailed + 1]int
}

// PostResult is the answer to a post.
type PostResult string

// The answers to a post.
const (
	PostAccepted        PostResult = "accepted"
	PostMalformed       PostResult = "malformed"
	PostUnauthenticated PostResult = "unauthenticated"
	PostWrongMethod     PostResult = "wrong_method"
	PostOversized       PostResult = "oversized"
	PostNoRoom          PostResult = "no_room"
	PostUnavailable     PostResult = "unavailable"
)

// AlertFate is what became of an alert. That of one for several Runbooks is the greatest.
type AlertFate int

// The fates of an alert.
const (
	AlertUnmatched AlertFate = iota
	AlertRecorded
	AlertOversized
	AlertNoRoom
	AlertFailed
)

func (f AlertFate) String() string {
	return [...]string{"unmatched", "recorded", "oversized", "no_room", "failed"}[f]
}
