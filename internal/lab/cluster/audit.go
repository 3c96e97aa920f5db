package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/internal/lab/audit"
)

// Audit returns the requests that have finished so far. An entry may trail its response by a moment.
func (c *Cluster) Audit() (audit.Log, error) {
	file, err := os.Open(c.logPath("audit"))
	if err != nil {
		return nil, fmt.Errorf("opening the audit log: %w", err)
	}
	log, err := c.audit.Read(file)
	return log, errors.Join(err, file.Close())
}

// Removals returns the calls by which a user has really evicted or deleted pods in a namespace.
func (c *Cluster) Removals(ctx context.Context, user, namespace string) (audit.Log, error) {
	var pods corev1.PodList
	if err := c.client.List(ctx, &pods, client.InNamespace(namespace)); err != nil {
		return nil, fmt.Errorf("listing the pods of %s: %w", namespace, err)
	}
	var live []string
	for _, pod := range pods.Items {
		if pod.DeletionTimestamp == nil {
			live = append(live, string(pod.UID))
		}
	}
	log, err := c.Audit()
	return log.Removals(user, namespace, live), err
}
