package kube

import (
	"context"
	"net/http"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"

	"suture.dev/suture/internal/core/model"
)

// Document reads an object of any kind, or a subresource of it.
func (c *Cluster) Document(ctx context.Context, ref model.Ref, plural, subresource string) (model.Document, error) {
	return DocumentOf(c.About(http.MethodGet, ref.APIVersion, ref.Namespace, plural).Name(ref.Name).Suffix(subresource).Do(ctx))
}

// Documents lists the objects of any kind in a namespace, from the API server's cache.
func (c *Cluster) Documents(ctx context.Context, r Resource, namespace string) ([]unstructured.Unstructured, error) {
	reply := c.About(http.MethodGet, r.GroupVersion().String(), namespace, r.Plural).Param("resourceVersion", anyVersion).Do(ctx)
	text, _ := reply.Raw()
	if err := reply.Error(); err != nil {
		return nil, err
	}
	var list unstructured.UnstructuredList
	err := list.UnmarshalJSON(text)
	return list.Items, err
}

// DocumentOf gives the object in a reply, without its managedFields.
func DocumentOf(reply rest.Result) (model.Document, error) {
	text, _ := reply.Raw()
	if err := reply.Error(); err != nil { // which, unlike that of Raw, has the API server's own words
		return nil, err
	}
	var o unstructured.Unstructured
	if err := o.UnmarshalJSON(text); err != nil {
		return nil, err
	}
	o.SetManagedFields(nil)
	if _, counted, _ := unstructured.NestedInt64(o.Object, "spec", "replicas"); !counted && o.GetKind() == "Scale" { // which leaves out a 0
		return o.Object, unstructured.SetNestedField(o.Object, int64(0), "spec", "replicas")
	}
	return o.Object, nil
}
