package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Destination is where Suture sends a message when it takes a person to go on.
// It hears of its own namespace or, if that is suture-system, of the whole cluster.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=suture
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Open,type=integer,JSONPath=`.status.open`
// +kubebuilder:printcolumn:name=Undelivered,type=integer,JSONPath=`.status.undelivered`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name=Message,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`,priority=1
type Destination struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec DestinationSpec `json:"spec"`
	// +optional
	Status DestinationStatus `json:"status,omitzero"`
}

// DestinationSpec names one service, and what it is to hear of.
//
// +kubebuilder:validation:XValidation:rule="[has(self.alertmanager), has(self.pagerDuty), has(self.slack), has(self.webhook)].exists_one(x, x)",message="must have exactly one of alertmanager, pagerDuty, slack and webhook"
type DestinationSpec struct {
	// Alertmanager gets an alert for each message.
	// +optional
	Alertmanager *Alertmanager `json:"alertmanager,omitempty"`

	// PagerDuty gets an event of its Events API v2.
	// +optional
	PagerDuty *PagerDuty `json:"pagerDuty,omitempty"`

	// Slack gets a post through an incoming webhook.
	// +optional
	Slack *Slack `json:"slack,omitempty"`

	// Webhook gets Suture's own JSON.
	// +optional
	Webhook *Webhook `json:"webhook,omitempty"`

	// Reasons are those to hear of, such as Latched or AwaitingApproval. None means all that need a person.
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=64
	// +listType=set
	// +optional
	Reasons []string `json:"reasons,omitempty"`

	// Labels go with each message, as to name the cluster or to route an alert.
	// +kubebuilder:validation:MaxProperties=16
	// +kubebuilder:validation:XValidation:rule="self.all(name, name.matches('^[a-zA-Z][a-zA-Z0-9_]{0,62}$'))",message="each name must be a letter, and then up to 62 letters, digits and underscores"
	// +optional
	Labels map[string]MessageLabel `json:"labels,omitempty"`
}

// MessageLabel is the value of a label of a message.
//
// +kubebuilder:validation:MinLength=1
// +kubebuilder:validation:MaxLength=256
type MessageLabel string

// Alertmanager is the replicas of one.
type Alertmanager struct {
	// URLs has each replica's, without /api/v2/alerts. Do not name a load balancer.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=8
	// +listType=set
	URLs []URL `json:"urls"`

	// TokenFrom holds a bearer token.
	// +optional
	TokenFrom *SecretKey `json:"tokenFrom,omitempty"`
}

// PagerDuty is one of its integrations.
type PagerDuty struct {
	// RoutingKeyFrom holds the integration's key.
	RoutingKeyFrom SecretKey `json:"routingKeyFrom"`

	// URL is https://events.pagerduty.com/v2/enqueue, unless you give another region's.
	// +optional
	URL URL `json:"url,omitempty"`
}

// Slack is one of its incoming webhooks.
type Slack struct {
	// URLFrom holds the webhook's URL.
	URLFrom SecretKey `json:"urlFrom"`
}

// Webhook is a server of your own.
//
// +kubebuilder:validation:XValidation:rule="has(self.url) != has(self.urlFrom)",message="must have exactly one of url and urlFrom"
type Webhook struct {
	// URL is where to post.
	// +optional
	URL URL `json:"url,omitempty"`

	// URLFrom holds it instead, if it is a secret.
	// +optional
	URLFrom *SecretKey `json:"urlFrom,omitempty"`

	// TokenFrom holds a bearer token.
	// +optional
	TokenFrom *SecretKey `json:"tokenFrom,omitempty"`
}

// URL is one that anyone may read.
//
// +kubebuilder:validation:MaxLength=2048
// +kubebuilder:validation:XValidation:rule="self.matches('^https?://[^/?#@ ]+([/?][^ ]*)?$')",message="must begin with http:// or https:// and a host, and have no password"
type URL string

// SecretKey is one value of a Secret beside the Destination. Suture reads it as that namespace's account suture-runbook.
type SecretKey struct {
	// Name is the Secret's.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$`
	Name string `json:"name"`

	// Key is that of the value.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[-._a-zA-Z0-9]+$`
	Key string `json:"key"`
}

// Escalation says where namespaces may have Suture send messages.
type Escalation struct {
	// AllowedHosts are those that a Destination outside suture-system may lead to:
	// names, *.example.test, IP addresses or CIDRs, each with a port if you like.
	// +kubebuilder:validation:MaxItems=256
	// +kubebuilder:validation:items:MaxLength=261
	// +listType=atomic
	// +optional
	AllowedHosts []string `json:"allowedHosts,omitempty"`
}

// DestinationList is a list of Destination.
//
// +kubebuilder:object:root=true
type DestinationList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []Destination `json:"items"`
}
