package cluster

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// kindRetries gives a kind whose definition was just applied ten seconds to be served.
var kindRetries = wait.Backoff{Duration: pollInterval, Steps: 100}

// Apply applies the documents of a YAML stream in order, on the server's side. An object that
// needs a namespace and names none goes in default.
func (c *Cluster) Apply(ctx context.Context, manifests []byte) error {
	decoder := yaml.NewYAMLToJSONDecoder(bytes.NewReader(manifests))
	for document := 1; ; document++ {
		var object *unstructured.Unstructured
		switch err := decoder.Decode(&object); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return fmt.Errorf("parsing YAML document %d: %w", document, err)
		case object == nil: // nothing but comments
			continue
		}
		if err := c.apply(ctx, object); err != nil {
			return fmt.Errorf("applying %s %s: %w", object.GetKind(), object.GetName(), err)
		}
	}
}

func (c *Cluster) apply(ctx context.Context, object *unstructured.Unstructured) error {
	var namespaced bool
	if err := retry.OnError(kindRetries, meta.IsNoMatchError, func() (err error) {
		namespaced, err = c.client.IsObjectNamespaced(object)
		return err
	}); err != nil {
		return err
	}
	if namespaced && object.GetNamespace() == "" {
		object.SetNamespace(metav1.NamespaceDefault)
	}
	return c.client.Apply(ctx, client.ApplyConfigurationFromUnstructured(object), client.FieldOwner("suture-lab"), client.ForceOwnership)
}

// EnsureNamespace creates a namespace if it is missing, and waits until it can take pods.
func (c *Cluster) EnsureNamespace(ctx context.Context, name string) error {
	err := c.client.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}})
	if client.IgnoreAlreadyExists(err) != nil {
		return fmt.Errorf("creating namespace %s: %w", name, err)
	}
	return c.await(ctx, "the default service account of namespace "+name, func(ctx context.Context) error {
		return c.client.Get(ctx, client.ObjectKey{Namespace: name, Name: "default"}, &corev1.ServiceAccount{})
	})
}
