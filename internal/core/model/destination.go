package model

import "suture.dev/suture/api/v1alpha1"

// Destination is where messages go, and what has gone there. Nothing that it points to is ever changed.
type Destination struct {
	Ref
	Version    string
	Generation int64
	Spec       v1alpha1.DestinationSpec
	Status     v1alpha1.DestinationStatus
}

// ClusterWide is true of one that is the cluster's owner's: it hears of everything, and may lead anywhere.
func (d *Destination) ClusterWide() bool { return d.Namespace == v1alpha1.SystemNamespace }

// Troubles is all that escalation rests on, beside a Destination. It is no part of a Snapshot.
type Troubles struct {
	// Records are those that are not Ready.
	Records map[Subject]*Record
	// Unseen are the namespaces that exist and are not watched.
	Unseen map[string]bool
	// AllowedHosts are those of the cluster's policy.
	AllowedHosts []string
	ControlPlane ControlPlane
}

// Service is a kind of Destination.
type Service string

// The services.
const (
	Alertmanager Service = "alertmanager"
	PagerDuty    Service = "pagerduty"
	Slack        Service = "slack"
	Webhook      Service = "webhook"
)

// Service says which kind it is.
func (d *Destination) Service() Service {
	switch {
	case d.Spec.Alertmanager != nil:
		return Alertmanager
	case d.Spec.PagerDuty != nil:
		return PagerDuty
	case d.Spec.Slack != nil:
		return Slack
	default:
		return Webhook
	}
}

// Delivery is what came of sending a message.
type Delivery string

// The ends of a delivery.
const (
	Delivered       Delivery = "delivered"
	DeliveryFailed  Delivery = "failed"
	DeliveryRefused Delivery = "refused"
	// DeliveryDropped means that Suture has given up.
	DeliveryDropped Delivery = "dropped"
)

// Where a Destination stands. A policy or a Runbook that is in order is Active too.
const (
	ReasonActive             Reason = "Active"
	ReasonUndelivered        Reason = "Undelivered"
	ReasonHostNotAllowed     Reason = "HostNotAllowed"
	ReasonInvalidDestination Reason = "InvalidDestination"
	ReasonFull               Reason = "Full"
)
