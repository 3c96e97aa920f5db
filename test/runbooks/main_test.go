//go:build e2e

// Package runbooks_test tells of Runbooks, alerts, escalations and hand-offs on a real control plane with simulated nodes.
package runbooks_test

import (
	"testing"
	"time"

	"suture.dev/suture/internal/lab/cluster"
	"suture.dev/suture/test/story"
)

var suite = &story.Suite{Patience: 2 * time.Minute}

func TestMain(m *testing.M) { suite.Main(m, cluster.Simulated) }
