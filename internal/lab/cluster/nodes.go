package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/internal/lab/fault"
	"suture.dev/suture/internal/lab/pki"
)

// RackLabel is the node label that names a node's rack: rack-1 for the first few, and so on.
const RackLabel = "example.test/rack"

const defaultRackSize = 3

// machine is a running node of either kind.
type machine interface {
	SetCut(cut fault.Cut, broken bool) error
	SetInodeUse(share float64) error
	Mend() error
	Stop() error
}

// NodeName returns the name of a node. They are numbered from 1.
func NodeName(number int) string { return fmt.Sprintf("node-%d", number) }

func (c *Cluster) nodeLabels(number int) map[string]string {
	return map[string]string{RackLabel: fmt.Sprintf("rack-%d", (number-1)/cmp.Or(c.options.RackSize, defaultRackSize)+1)}
}

func nodeIdentity(name string) pki.Identity {
	return pki.Identity{User: "system:node:" + name, Groups: []string{"system:nodes"}}
}

func (c *Cluster) startNodes(ctx context.Context) error {
	c.say("Starting %s nodes: %d", c.options.Kind, c.options.Nodes)
	start := c.startSimulatedNodes
	if c.options.Kind == Real {
		start = c.startRealNodes
	}
	err := start(ctx)
	c.undo = append(c.undo, c.stopNodes)
	if err != nil {
		return err
	}
	for number := 1; number <= c.options.Nodes; number++ {
		if err := c.awaitNode(ctx, NodeName(number), nil); err != nil {
			return err
		}
	}
	return nil
}

func (c *Cluster) stopNodes() error {
	var errs []error
	for _, m := range c.machines.Range {
		errs = append(errs, m.(machine).Stop())
	}
	return errors.Join(errs...)
}

// awaitNode waits until a node is Ready, and has no taints but those that it was given.
func (c *Cluster) awaitNode(ctx context.Context, name string, given []corev1.Taint) error {
	return c.await(ctx, name, func(ctx context.Context) error {
		var node corev1.Node
		if err := c.client.Get(ctx, client.ObjectKey{Name: name}, &node); err != nil {
			return err
		}
		ready := slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
			return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
		})
		if !ready || len(node.Spec.Taints) > len(given) {
			return fmt.Errorf("its taints are %v, and its conditions %v", node.Spec.Taints, node.Status.Conditions)
		}
		return nil
	})
}
