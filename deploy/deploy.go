// Package deploy embeds the chart, which is the one source of all that Suture installs.
package deploy

import "embed"

// Manifests has the chart and the CRDs, which its links named definitions and sleep lead to. It also has rbac and webhooks,
// which are written from the chart, for replicas that run outside the cluster.
//
//go:embed all:chart crds/*.yaml sleep/*.yaml rbac webhooks/*.yaml
var Manifests embed.FS
