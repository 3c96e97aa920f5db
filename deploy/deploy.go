// Package deploy embeds the manifests, which are the one source of Suture's CRDs, permissions and webhooks.
package deploy

import "embed"

// Manifests has the folders crds, rbac and webhooks.
//
//go:embed crds/*.yaml rbac/*.yaml webhooks/*.yaml
var Manifests embed.FS
