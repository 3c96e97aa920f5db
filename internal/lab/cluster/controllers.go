package cluster

import (
	"context"
	"slices"

	"suture.dev/suture/internal/lab/pki"
	"suture.dev/suture/internal/lab/process"
	"suture.dev/suture/internal/lab/programs"
)

// WithoutControllers ends the scheduler and the controller manager, calls f, and starts new ones. So f can write an
// owner and then what it owns, and no controller sees the one without the other. Nothing else may use the cluster meanwhile.
func (c *Cluster) WithoutControllers(ctx context.Context, f func() error) error {
	for _, controller := range c.controllers {
		controller.Stop()
	}
	c.children = slices.DeleteFunc(c.children, func(child *process.Process) bool { return slices.Contains(c.controllers, child) })
	c.controllers = nil
	if err := f(); err != nil {
		return err
	}
	return c.startControllers(ctx)
}

func (c *Cluster) startControllers(ctx context.Context) error {
	if err := c.startController(ctx, programs.Scheduler); err != nil {
		return err
	}
	return c.startController(ctx, programs.ControllerManager, "--use-service-account-credentials",
		"--root-ca-file="+c.authority.Cert, "--flex-volume-plugin-dir="+c.path("volume-plugins"))
}

// startController starts the scheduler or the controller manager, as its usual user.
func (c *Cluster) startController(ctx context.Context, name programs.Name, args ...string) error {
	kubeconfig, _, err := c.enrol(string(name), c.network.address, pki.Identity{User: "system:" + string(name)})
	if err != nil {
		return err
	}
	controller, err := c.run(ctx, name, append(args, "--kubeconfig="+kubeconfig, "--leader-elect=false", "--secure-port=0",
		"--kube-api-qps=200", "--kube-api-burst=400")...)
	if err != nil {
		return err
	}
	c.controllers = append(c.controllers, controller)
	return nil
}
