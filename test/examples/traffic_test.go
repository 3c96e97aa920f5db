//go:build e2e

package examples_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/test/story"
)

// discoverPods gives a job that scrapes every pod of the shop, with its labels. Debian's Prometheus is built without
// Kubernetes' discovery, so they are listed in a file.
func discoverPods(s *story.Story) (job string) {
	file := filepath.Join(s.T.TempDir(), "pods.json")
	var written []byte
	refresh := func(ctx context.Context) {
		var pods corev1.PodList
		if s.Client().List(ctx, &pods, client.HasLabels{"app"}) != nil {
			return // the next try is soon
		}
		groups := []map[string]any{}
		for _, p := range pods.Items {
			if command := p.Spec.Containers[0].Command; serves(&p) && command[0] == "shop" {
				groups = append(groups, map[string]any{
					"targets": []string{p.Status.PodIP + ":8080"},
					"labels":  map[string]string{"namespace": p.Namespace, "pod": p.Name, "app": p.Labels["app"], "track": p.Labels["track"]},
				})
			}
		}
		if text, _ := json.Marshal(groups); !bytes.Equal(text, written) && os.WriteFile(file+".new", text, 0o600) == nil && os.Rename(file+".new", file) == nil {
			written = text
		}
	}
	meanwhile(s.T, func(ctx context.Context) { wait.UntilWithContext(ctx, refresh, time.Second) })
	return fmt.Sprintf(`{job_name: pods, file_sd_configs: [{files: [%q]}]}`, file)
}

// load asks an app's pods in turn for random keys. Like the public, it does not slow down when they do.
func (e *example) load(app string, perSecond, keys int) (stop func()) {
	browser := &http.Client{Transport: &http.Transport{DialContext: e.Dial, MaxIdleConnsPerHost: perSecond}, Timeout: 2 * time.Second}
	ask := func(ctx context.Context, address string) {
		request, _ := http.NewRequestWithContext(ctx, http.MethodGet, fmt.Sprintf("http://%s:8080/items/%d", address, rand.N(keys)), http.NoBody)
		if response, err := browser.Do(request); err == nil { // the pod's own metrics tell how it went
			_ = response.Body.Close()
		}
	}
	return meanwhile(e.T, func(ctx context.Context) {
		var asking sync.WaitGroup
		defer browser.CloseIdleConnections()
		defer asking.Wait()
		var pods []corev1.Pod
		// A tick that comes late is made up for, so that a busy machine does not lower the load.
		for n, began := 0, time.Now(); ctx.Err() == nil; n++ {
			time.Sleep(time.Until(began.Add(time.Duration(n) * time.Second / time.Duration(perSecond))))
			if n%perSecond == 0 {
				pods, _ = e.serving(ctx, map[string]string{"app": app})
			}
			if len(pods) > 0 {
				address := pods[n%len(pods)].Status.PodIP
				asking.Go(func() { ask(ctx, address) })
			}
		}
	})
}

// carry does kube-proxy's work for a Service, as the lab has none. Each connection goes by the selector of its moment.
func (e *example) carry(name string) (clusterIP string) {
	var service corev1.Service
	e.get(name, &service)
	port := strconv.Itoa(int(service.Spec.Ports[0].Port))
	_, err := e.Run(e.Context(), "ip", "", "address", "add", service.Spec.ClusterIP, "dev", "lo")
	e.Must(err)
	var listener net.Listener
	e.Must(e.Within(func() (err error) {
		listener, err = new(net.ListenConfig).Listen(e.Context(), "tcp", net.JoinHostPort(service.Spec.ClusterIP, port))
		return err
	}))
	meanwhile(e.T, func(ctx context.Context) {
		context.AfterFunc(ctx, func() { _ = listener.Close() })
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go e.relay(ctx, conn, name, port)
		}
	})
	return service.Spec.ClusterIP
}

// relay reports no error: the client learns of any by losing its connection.
func (e *example) relay(ctx context.Context, outer net.Conn, name, port string) {
	defer func() { _ = outer.Close() }()
	var service corev1.Service
	if e.Client().Get(ctx, client.ObjectKey{Namespace: e.Namespace, Name: name}, &service) != nil {
		return
	}
	pods, _ := e.serving(ctx, service.Spec.Selector)
	if len(pods) == 0 {
		return
	}
	inner, err := e.Dial(ctx, "tcp", net.JoinHostPort(pods[0].Status.PodIP, port))
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(inner, outer)
		_ = inner.Close()
	}()
	_, _ = io.Copy(outer, inner)
}
