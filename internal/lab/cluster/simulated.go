package cluster

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/util/cert"

	"suture.dev/suture/internal/lab/simnode"
)

var errSimulatedOnly = fmt.Errorf("only simulated nodes can do this: %w", errors.ErrUnsupported)

func (c *Cluster) startSimulatedNodes(ctx context.Context) error {
	logFile, err := os.Create(c.logPath("nodes"))
	if err != nil {
		return err
	}
	c.undo = append(c.undo, logFile.Close)
	clientCA, err := cert.NewPool(c.authority.Cert)
	if err != nil {
		return err
	}
	c.simulated = simnode.Config{
		Addresses: simnode.NewAddresses(), ClientCA: clientCA, ExporterPort: c.options.NodeExporterPort, LateRestarts: c.options.LateRestarts,
		Log: slog.New(slog.NewTextHandler(logFile, nil)),
	}
	for number := 1; number <= c.options.Nodes; number++ {
		if err := c.startSimulatedNode(ctx, NodeName(number), c.nodeLabels(number), nil); err != nil {
			return err
		}
	}
	return nil
}

func (c *Cluster) startSimulatedNode(ctx context.Context, name string, labels map[string]string, taints []corev1.Taint) error {
	config := c.simulated
	config.Name, config.Labels, config.Taints = name, labels, taints
	// The prefix keeps a node's files apart from the control plane's, whatever its name.
	kubeconfig, _, err := c.enrol("kubelet-"+name, loopback, nodeIdentity(name))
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
	c.machines.Store(name, node)
	return nil
}

// AddNode adds a simulated node, and waits until it is Ready. It is in a rack only if its labels say so.
func (c *Cluster) AddNode(ctx context.Context, name string, labels map[string]string, taints ...corev1.Taint) error {
	if c.options.Kind == Real {
		return fmt.Errorf("adding %s: %w", name, errSimulatedOnly)
	}
	if problems := validation.IsDNS1123Subdomain(name); len(problems) > 0 {
		return fmt.Errorf("adding a node named %q: %s", name, strings.Join(problems, "; "))
	}
	if err := c.startSimulatedNode(ctx, name, labels, taints); err != nil {
		return err
	}
	return c.awaitNode(ctx, name, taints)
}

// RemoveNode stops a simulated node and deletes its Node, as an autoscaler would. Kubernetes collects its pods later.
func (c *Cluster) RemoveNode(ctx context.Context, name string) error {
	return c.Node(name).simulate(func(node *simnode.Node) error {
		c.machines.Delete(name)
		return errors.Join(node.Stop(), c.client.Delete(ctx, &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}}))
	})
}
