package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"

	"suture.dev/suture/internal/lab/audit"
	"suture.dev/suture/internal/lab/pki"
	"suture.dev/suture/internal/lab/process"
	"suture.dev/suture/internal/lab/programs"
)

const (
	// serviceRange is, like every address in the lab, from a range set aside for tests.
	serviceRange = "203.0.113.0/24"
	// apiService is the address of the Service named kubernetes, where pods look for the API server.
	apiService = "203.0.113.1"

	pollInterval = 100 * time.Millisecond
	// patience bounds each wait. It is generous because machines are busy.
	patience = 3 * time.Minute
)

func (c *Cluster) startControlPlane(ctx context.Context) error {
	c.say("Starting the control plane")
	// Only the key is used: it signs service accounts' tokens.
	tokens, err := c.authority.Issue("tokens", pki.Identity{User: "tokens"})
	if err != nil {
		return err
	}
	admin, err := c.connect()
	if err != nil {
		return err
	}
	if err := c.startEtcd(ctx); err != nil {
		return err
	}
	if err := c.startAPIServer(ctx, admin, tokens); err != nil {
		return err
	}
	if err := c.startControllers(ctx); err != nil {
		return err
	}
	return c.EnsureNamespace(ctx, metav1.NamespaceDefault)
}

func (c *Cluster) startEtcd(ctx context.Context) (err error) {
	clients, peers := etcdURL(c.ports.etcd), etcdURL(c.ports.etcdPeer)
	c.etcd, err = c.run(ctx, programs.Etcd,
		"--data-dir="+c.path("etcd"),
		"--listen-client-urls="+clients, "--advertise-client-urls="+clients,
		"--listen-peer-urls="+peers, "--initial-advertise-peer-urls="+peers, "--initial-cluster=default="+peers,
		"--unsafe-no-fsync",                // the data is thrown away
		"--quota-backend-bytes=8589934592", // the benchmark's largest cluster may write more than the default 2 GiB between compactions
	)
	return err
}

func etcdURL(port int) string { return fmt.Sprintf("http://%s:%d", loopback, port) }

func (c *Cluster) startAPIServer(ctx context.Context, admin, tokens pki.Pair) error {
	serving, err := c.authority.Issue("apiserver", pki.Identity{User: "kube-apiserver", Hosts: []string{loopback, c.network.address, apiService}})
	if err != nil {
		return err
	}
	if err := os.WriteFile(c.path("audit.yaml"), []byte(audit.Policy), 0o600); err != nil {
		return err
	}
	c.apiServer, err = c.run(ctx, programs.APIServer,
		"--etcd-servers="+etcdURL(c.ports.etcd),
		"--bind-address="+c.network.bind, "--advertise-address="+c.network.address, "--secure-port="+strconv.Itoa(c.ports.api),
		"--endpoint-reconciler-type=none", // it refuses a loopback address
		// With etcd 3.4.16 the sizes go stale in three minutes. Every list is then priced as the largest, and stalls others' calls.
		"--feature-gates=SizeBasedListCostEstimate=false",
		"--tls-cert-file="+serving.Cert, "--tls-private-key-file="+serving.Key,
		"--client-ca-file="+c.authority.Cert, "--authorization-mode=Node,RBAC",
		"--kubelet-client-certificate="+admin.Cert, "--kubelet-client-key="+admin.Key,
		"--kubelet-preferred-address-types=InternalIP",
		"--enable-aggregator-routing", // it calls a webhook's endpoints itself, as there is no kube-proxy
		"--service-cluster-ip-range="+serviceRange,
		"--service-account-issuer=https://kubernetes.default.svc",
		"--service-account-key-file="+tokens.Key, "--service-account-signing-key-file="+tokens.Key,
		"--audit-policy-file="+c.path("audit.yaml"), "--audit-log-path="+c.logPath("audit"),
		"--audit-log-maxsize=1000000", // megabytes: a rotation would lose entries
	)
	if err != nil {
		return err
	}
	core, err := coreclient.NewForConfig(c.config)
	if err != nil {
		return err
	}
	return c.await(ctx, "the API server", func(ctx context.Context) error {
		return core.RESTClient().Get().AbsPath("/readyz").MaxRetries(0).Do(ctx).Error()
	})
}

func (c *Cluster) run(ctx context.Context, name programs.Name, args ...string) (*process.Process, error) {
	child, err := process.Start(ctx, process.Spec{
		Name: string(name), Path: c.programs.Path(name), Args: args, Log: c.logPath(string(name)), Within: c.network.enter,
	})
	if err != nil {
		return nil, err
	}
	c.adopt(child)
	return child, nil
}

// await repeats check until it passes, and gives up early if one of the cluster's programs dies.
func (c *Cluster) await(ctx context.Context, what string, check func(context.Context) error) error {
	var last error
	err := wait.PollUntilContextTimeout(ctx, pollInterval, patience, true, func(ctx context.Context) (bool, error) {
		for _, child := range c.children {
			if err := child.Err(); err != nil {
				return false, err
			}
		}
		last = check(ctx)
		return last == nil, nil
	})
	if err != nil {
		return fmt.Errorf("waiting for %s: %w", what, errors.Join(err, last))
	}
	return nil
}
