package kube

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/portforward"
	"k8s.io/client-go/transport/spdy"
	"k8s.io/streaming/pkg/httpstream"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/internal/kube/ctxwait"
)

// ErrMayNotForward means that the user lacks the permission to create pods/portforward.
var ErrMayNotForward = errors.New("you may not create pods/portforward")

// Forward connects to a port on a pod's own loopback, as kubectl port-forward does, but opens no port on this host.
// The connection lasts until the context ends, so the context must end.
func (c *Cluster) Forward(ctx context.Context, pod client.ObjectKey, port uint16) (io.ReadWriter, error) {
	return ctxwait.On(ctx, func() (io.ReadWriter, error) { return c.forward(ctx, pod, port) }) // client-go's dialers take no context
}

func (c *Cluster) forward(ctx context.Context, pod client.ObjectKey, port uint16) (io.ReadWriter, error) {
	shake := &handshake{ctx: ctx}
	dialer, err := c.forwardDialer(pod, shake)
	if err != nil {
		return nil, err
	}
	connection, _, err := dialer.Dial(portforward.PortForwardProtocolV1Name)
	switch {
	case shake.forbidden:
		return nil, ErrMayNotForward
	case err != nil:
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = connection.Close() })

	open := func(kind string) (httpstream.Stream, error) {
		headers := http.Header{}
		headers.Set(corev1.StreamType, kind)
		headers.Set(corev1.PortHeader, strconv.Itoa(int(port)))
		headers.Set(corev1.PortForwardRequestIDHeader, "0")
		return connection.CreateStream(headers)
	}
	complaints, err := open(corev1.StreamTypeError)
	if err != nil {
		return nil, err
	}
	_ = complaints.Close() // which ends only our half
	data, err := open(corev1.StreamTypeData)
	go func() { // a kubelet that cannot connect in the pod says so here, and may leave the data stream open
		if n, _ := complaints.Read(make([]byte, 1)); n > 0 {
			_ = connection.Close()
		}
	}()
	return data, err
}

// forwardDialer tries a WebSocket, which passes through most proxies, and then SPDY, which every API server speaks.
func (c *Cluster) forwardDialer(pod client.ObjectKey, shake *handshake) (httpstream.Dialer, error) {
	config := rest.CopyConfig(c.Config)
	config.Wrap(shake.around)
	address := c.Core.Post().Namespace(pod.Namespace).Resource(Pods.Plural).Name(pod.Name).SubResource("portforward").URL()
	tunnel, err := portforward.NewSPDYOverWebsocketDialerForStreaming(address, config)
	if err != nil {
		return nil, fmt.Errorf("prepare a WebSocket: %w", err)
	}
	via, upgrader, err := spdy.RoundTripperFor(config)
	if err != nil {
		return nil, fmt.Errorf("prepare for SPDY: %w", err)
	}
	plain := spdy.NewDialerForStreaming(upgrader, &http.Client{Transport: via}, http.MethodPost, address)
	return portforward.NewFallbackDialerForStreaming(tunnel, plain, func(err error) bool {
		return httpstream.IsUpgradeFailure(err) || httpstream.IsHTTPSProxyError(err)
	}), nil
}

// A handshake gives the dialers' requests a context, and keeps the status that their errors lose.
type handshake struct {
	ctx       context.Context
	forbidden bool
}

func (h *handshake) around(next http.RoundTripper) http.RoundTripper {
	return tripper(func(request *http.Request) (*http.Response, error) {
		response, err := next.RoundTrip(request.WithContext(h.ctx))
		h.forbidden = err == nil && response.StatusCode == http.StatusForbidden
		return response, err
	})
}

type tripper func(*http.Request) (*http.Response, error)

func (t tripper) RoundTrip(request *http.Request) (*http.Response, error) { return t(request) }
