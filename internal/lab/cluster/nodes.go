package cluster

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/internal/lab/pki"
	"suture.dev/suture/internal/lab/simnode"
)

// RackLabel is the node label that names a node's rack: rack-1 for the first three, and so on.
const RackLabel = "example.test/rack"

const nodesPerRack = 3

// NodeName returns the name of a node. They are numbered from 1.
func NodeName(number int) string { return fmt.Sprintf("node-%d", number) }

func nodeLabels(number int) map[string]string {
	return map[string]string{RackLabel: fmt.Sprintf("rack-%d", (number-1)/nodesPerRack+1)}
}

func nodeIdentity(name string, hosts ...string) pki.Identity {
	return pki.Identity{User: "system:node:" + name, Groups: []string{"system:nodes"}, Hosts: hosts}
}

func (c *Cluster) startNodes(ctx context.Context) error {
	c.say("Starting %s nodes: %d", c.options.Kind, c.options.Nodes)
	start := c.startSimulatedNodes
	if c.options.Kind == Real {
		start = c.startRealNodes
	}
	if err := start(ctx); err != nil {
		return err
	}
	for number := 1; number <= c.options.Nodes; number++ {
		name := NodeName(number)
		if err := c.await(ctx, name, func(ctx context.Context) error { return c.checkNode(ctx, name) }); err != nil {
			return err
		}
	}
	return nil
}

func (c *Cluster) startSimulatedNodes(ctx context.Context) error {
	logFile, err := os.Create(c.logPath("nodes"))
	if err != nil {
		return err
	}
	c.undo = append(c.undo, logFile.Close)
	config := simnode.Config{Addresses: &simnode.Addresses{}, Log: slog.New(slog.NewTextHandler(logFile, nil))}
	for number := 1; number <= c.options.Nodes; number++ {
		config.Name, config.Labels = NodeName(number), nodeLabels(number)
		kubeconfig, _, err := c.enrol(config.Name, loopback, nodeIdentity(config.Name))
		if err != nil {
			return err
		}
		if config.API, err = loadConfig(kubeconfig); err != nil {
			return err
		}
		node, err := simnode.Start(ctx, config)
		if err != nil {
			return err
		}
		c.onStop(node.Stop)
	}
	return nil
}

// checkNode passes when the scheduler would put pods on the node.
func (c *Cluster) checkNode(ctx context.Context, name string) error {
	var node corev1.Node
	if err := c.client.Get(ctx, client.ObjectKey{Name: name}, &node); err != nil {
		return err
	}
	ready := slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
	})
	if !ready || len(node.Spec.Taints) > 0 {
		return fmt.Errorf("its taints are %v, and its conditions %v", node.Spec.Taints, node.Status.Conditions)
	}
	return nil
}
