package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Bounds of DestinationStatus, for those who fill it.
const (
	// MaxMessages is the most messages in a status.
	MaxMessages = 500
	// MaxTried is the most journal entries in a message.
	MaxTried = 5
	// MaxTriedText is the most characters in each.
	MaxTriedText = 256
)

// DestinationStatus says whether messages get through, and is all that Suture remembers of them.
type DestinationStatus struct {
	DirectiveStatus `json:",inline"`

	// Version is that of this format. Suture leaves alone a status of a later one.
	// +optional
	Version int32 `json:"version,omitempty"`

	// Open counts the messages whose trouble goes on.
	// +optional
	Open int32 `json:"open"`

	// Undelivered counts those that are Due or Refused, and the incidents that there is no room for yet.
	// +optional
	Undelivered int32 `json:"undelivered"`

	// Messages are oldest first. Each is kept until its end has been told.
	// +kubebuilder:validation:MaxItems=500
	// +listType=atomic
	// +optional
	Messages []Message `json:"messages,omitempty"`
}

// Message is one call for a person.
type Message struct {
	// ID is the incident's trace ID. A request for approval has a suffix.
	// +kubebuilder:validation:MaxLength=64
	ID string `json:"id"`

	// Subject is what needs the person.
	Subject Culprit `json:"subject"`

	// Reason is the one that first called for them.
	// +kubebuilder:validation:MaxLength=64
	Reason string `json:"reason"`

	// Shared names the trouble that this message tells of for other subjects too.
	// +kubebuilder:validation:MaxLength=400
	// +optional
	Shared string `json:"shared,omitempty"`

	// StartedAt is when the incident began.
	StartedAt metav1.Time `json:"startedAt"`

	// EndedAt is when Suture found that the person was needed no more.
	// +optional
	EndedAt metav1.Time `json:"endedAt,omitzero"`

	// State is that of the latest news: of the end, if there is one.
	State MessageState `json:"state"`

	// SentAt is when the destination last took news of it.
	// +optional
	SentAt metav1.Time `json:"sentAt,omitzero"`

	// RefusedUnder has the generation of the spec and the versions of the Secrets. It is sent again once they change.
	// +kubebuilder:validation:MaxLength=256
	// +optional
	RefusedUnder string `json:"refusedUnder,omitempty"`

	// Details are kept until they are delivered.
	// +optional
	Details *MessageDetails `json:"details,omitempty"`
}

// MessageState says how far a message has got.
//
// +kubebuilder:validation:Enum=Due;Sent;Refused
type MessageState string

// The states of a message.
const (
	MessageDue     MessageState = "Due"
	MessageSent    MessageState = "Sent"
	MessageRefused MessageState = "Refused"
)

// MessageDetails are what the subject's record said as it called for a person.
type MessageDetails struct {
	// Cause is whose fault the failure is.
	// +optional
	Cause Cause `json:"cause,omitempty"`

	// Culprit is the object at fault.
	// +optional
	Culprit Culprit `json:"culprit,omitzero"`

	// Summary says why that is the cause.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	Summary string `json:"summary,omitempty"`

	// Advice says why Suture cannot go on, and what to do.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	Advice string `json:"advice,omitempty"`

	// Tried are the incident's latest attempts, from the journal.
	// +kubebuilder:validation:MaxItems=5
	// +kubebuilder:validation:items:MaxLength=256
	// +listType=atomic
	// +optional
	Tried []string `json:"tried,omitempty"`
}
