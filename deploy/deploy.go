// Package deploy embeds the manifests, which are the one source of Suture's CRDs and permissions.
package deploy

import "embed"

// Manifests has the folders crds and rbac.
//
//go:embed crds/*.yaml rbac/*.yaml
var Manifests embed.FS
