package kube_test

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/internal/kube"
)

func threePods(t *testing.T, format string) []byte {
	list := &corev1.PodList{ListMeta: metav1.ListMeta{ResourceVersion: "7", Continue: "more"}}
	for _, name := range []string{"a", "b", "c"} {
		list.Items = append(list.Items, corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name}})
	}
	info, _ := runtime.SerializerInfoForMediaType(scheme.Codecs.SupportedMediaTypes(), format)
	text, err := runtime.Encode(scheme.Codecs.EncoderForVersion(info.Serializer, corev1.SchemeGroupVersion), list)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

// lister gives a call that lists a namespace's pods from a server.
func lister(t *testing.T, serve http.HandlerFunc) func(visit func(client.Object)) (metav1.ListMeta, error) {
	server := httptest.NewServer(serve)
	t.Cleanup(server.Close)
	cluster, err := kube.Connect(&rest.Config{Host: server.URL})
	if err != nil {
		t.Fatal(err)
	}
	return func(visit func(client.Object)) (metav1.ListMeta, error) {
		return cluster.Each(t.Context(), kube.Pods, "shop", metav1.ListOptions{ResourceVersion: "0"}, &corev1.Pod{}, visit)
	}
}

func TestAListIsReadWholeOrFailsWhereverItIsCut(t *testing.T) {
	for _, format := range []string{runtime.ContentTypeProtobuf, runtime.ContentTypeJSON} {
		text, replies := threePods(t, format), make(chan []byte, 1)
		list := lister(t, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.RequestURI() != "/api/v1/namespaces/shop/pods?resourceVersion=0" || !strings.Contains(r.Header.Get("Accept"), format) {
				t.Errorf("it asks for %s as %s", r.URL, r.Header.Get("Accept"))
			}
			_, _ = w.Write(<-replies)
		})
		for length := len(text); length >= 0; length -= 1 + len(text)/200 {
			replies <- text[:length]
			var names []string
			meta, err := list(func(o client.Object) { names = append(names, o.GetName()) })
			whole := slices.Equal(names, []string{"a", "b", "c"}) && meta.ResourceVersion == "7" && meta.Continue == "more"
			if !whole && (err == nil || length == len(text)) {
				t.Errorf("%d of %d bytes of %s gave %v, %+v and %v", length, len(text), format, names, meta, err)
			}
		}
	}
}

func TestAnObjectIsVisitedBeforeItsListHasArrived(t *testing.T) {
	text, visited := threePods(t, runtime.ContentTypeProtobuf), make(chan struct{}, 3)
	list := lister(t, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write(text[:2*len(text)/3])
		w.(http.Flusher).Flush()
		select {
		case <-visited:
			_, _ = w.Write(text[2*len(text)/3:])
		case <-time.After(time.Minute):
		}
	})
	if _, err := list(func(client.Object) { visited <- struct{}{} }); err != nil {
		t.Error(err)
	}
}
