// Package kube connects to the API server: the clients, Suture's name there, and the pace of its calls.
package kube

import (
	"errors"
	"fmt"
	"sync"

	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/flowcontrol"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/api/v1alpha1"
)

// Version is set by the build.
var Version = "dev"

// FieldManager is Suture's name in managedFields.
const FieldManager = "suture"

// SleepManager is its name for the writes that put objects to sleep and wake them, by which a wake is dated.
const SleepManager = "suture-sleep"

// readsPerSecond and readBurst pace the calls that are in no Lane: the watcher's, and the CLI's.
const readsPerSecond, readBurst = 100, 200

const keptAccounts = 256

// Cluster is a connection to one API server. It keeps no cache.
type Cluster struct {
	client.WithWatch
	// Core is for the calls that must not be retried behind Suture's back.
	Core rest.Interface
	// Config is in the Cluster's Lane, if it has one. Otherwise a client that is made from it has a pace of its own.
	Config *rest.Config
	// Address is the server's URL without any password, for messages and logs.
	Address string

	// accounts are the connections that As has made, by namespace.
	accounts *lru.Cache
}

// Connect prepares the clients. It makes no call.
func Connect(config *rest.Config) (*Cluster, error) {
	config = rest.CopyConfig(config)
	config.UserAgent = "suture/" + Version
	config.WarningHandlerWithContext = rest.NoWarnings{}
	return connect(config, flowcontrol.NewTokenBucketRateLimiter(readsPerSecond, readBurst))
}

func connect(config *rest.Config, pace flowcontrol.RateLimiter) (*Cluster, error) {
	server, _, err := rest.DefaultServerUrlFor(config)
	if err != nil { // it quotes the address, password and all
		return nil, errors.New("the cluster's server is not a URL, nor a host and port; check your KUBECONFIG and --server")
	}
	address := server.Redacted()
	paced := rest.CopyConfig(config)
	paced.RateLimiter = pace
	objects, err := client.NewWithWatch(paced, client.Options{Scheme: sharedScheme(), Mapper: sharedMapper(), FieldOwner: FieldManager})
	if err != nil {
		return nil, fmt.Errorf("connect to %s: %w", address, err)
	}
	core, err := corev1client.NewForConfig(paced)
	if err != nil {
		return nil, fmt.Errorf("connect to %s: %w", address, err)
	}
	return &Cluster{WithWatch: objects, Core: core.RESTClient(), Config: config, Address: address, accounts: lru.New(keptAccounts)}, nil
}

// A scheme takes over half a megabyte, and there is a connection for each Lane and for each Runbook's account.
var sharedScheme, sharedMapper = sync.OnceValue(newScheme), sync.OnceValue(newMapper)

func newScheme() *runtime.Scheme {
	s := runtime.NewScheme()
	utilruntime.Must(scheme.AddToScheme(s))
	utilruntime.Must(v1alpha1.AddToScheme(s))
	utilruntime.Must(kubegreen.AddToScheme(s))
	return s
}
