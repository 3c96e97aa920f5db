// Package simnode stands in for kubelets. A simulated node registers itself, renews its Lease, serves a kubelet's
// metrics and reports for each of its pods what a kubelet would, without running anything.
package simnode

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/record"
)

// Config describes a simulated node.
type Config struct {
	Name   string
	Labels map[string]string
	Taints []corev1.Taint
	// API holds the node's own credentials.
	API *rest.Config
	// ClientCA is what the kubelet checks clients' certificates against.
	ClientCA *x509.CertPool
	// ExporterPort, if set, is where it serves as node-exporter would.
	ExporterPort int
	// LateRestarts has a container restart up to 15 s after its back-off has ended, as under a real kubelet.
	LateRestarts bool
	// Addresses is shared by the nodes of a cluster.
	Addresses *Addresses
	// Log receives failed requests, all of which are tried again.
	Log *slog.Logger
}

// Node is a running stand-in for a kubelet.
type Node struct {
	config  Config
	address string
	client  kubernetes.Interface
	events  record.EventRecorder
	// lease is as it was last written. It belongs to the heartbeat.
	lease *coordinationv1.Lease

	kubelet, exporter port
	cancel            context.CancelFunc
	stopped           <-chan struct{}
	workers           sync.WaitGroup

	// mutex guards what follows.
	mutex      sync.Mutex
	faults     Faults
	restarting bool
	pods       map[types.UID]*worker
	// live is up to date whenever a rate changes. sample is what the kubelet serves, and is replaced but never changed.
	live   usage
	sample *sample
}

// Start registers a node, which then runs until Stop and not just until ctx ends.
func Start(ctx context.Context, config Config) (*Node, error) {
	api := rest.CopyConfig(config.API)
	api.ContentType = runtime.ContentTypeProtobuf // or the watch of pods would be in JSON
	client, err := kubernetes.NewForConfig(api)
	if err != nil {
		return nil, fmt.Errorf("making a client for %s: %w", config.Name, err)
	}
	life, cancel := context.WithCancel(context.WithoutCancel(ctx))
	n := &Node{
		config: config, address: config.Addresses.node(), client: client, cancel: cancel, stopped: life.Done(),
		faults: noFaults(), pods: map[types.UID]*worker{}, live: newUsage(time.Now()),
	}
	n.takeSample(ctx)
	if err := n.serve(); err != nil {
		return nil, errors.Join(fmt.Errorf("opening the ports of %s: %w", config.Name, err), n.Stop())
	}
	object, err := client.CoreV1().Nodes().Create(ctx, n.object(), metav1.CreateOptions{})
	if err != nil {
		return nil, errors.Join(fmt.Errorf("registering %s: %w", config.Name, err), n.Stop())
	}
	n.run(life, object.UID)
	return n, nil
}

func (n *Node) run(ctx context.Context, uid types.UID) {
	broadcaster := record.NewBroadcaster(record.WithContext(ctx))
	broadcaster.StartRecordingToSink(&coreclient.EventSinkImpl{Interface: n.client.CoreV1().Events("")})
	n.events = broadcaster.NewRecorder(scheme.Scheme, corev1.EventSource{Component: "kubelet", Host: n.config.Name})
	n.workers.Go(func() {
		wait.NonSlidingUntilWithContext(ctx, func(ctx context.Context) { n.heartbeat(ctx, uid) }, renewInterval)
	})
	n.workers.Go(func() { wait.JitterUntilWithContext(ctx, n.takeSample, housekeeping, 0.2, true) })
	n.workers.Go(func() { n.watchPods(ctx) })
}

// Stop ends the node, and closes its ports.
func (n *Node) Stop() error {
	n.cancel()
	n.workers.Wait()
	return errors.Join(n.kubelet.close(), n.exporter.close())
}

// note logs a failed request, unless it only lost a race or was cut off by Stop.
func (n *Node) note(ctx context.Context, doing string, err error) {
	if err != nil && ctx.Err() == nil && !apierrors.IsConflict(err) && !apierrors.IsNotFound(err) {
		n.config.Log.ErrorContext(ctx, doing, "node", n.config.Name, "error", err)
	}
}
