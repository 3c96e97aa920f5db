package topology

import (
	"time"

	"suture.dev/suture/internal/core/model"
)

// Kubelets gives those of the nodes that the policy selects, in the order of their names.
func (g *Graph) Kubelets(time.Time) []model.Kubelet { return nil }

// Signals gives what has been measured on a node.
func (g *Graph) Signals(string) (signals model.Signals, measured bool) { return model.Signals{}, false }
