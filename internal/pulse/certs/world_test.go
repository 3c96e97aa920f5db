package certs

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"log/slog"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	clienttesting "k8s.io/client-go/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"suture.dev/suture/api/v1alpha1"
)

const webhookHost = "suture.suture-system.svc"

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// cluster is an API server as the keepers' account sees it. It has only get, create and update: any other call panics.
type cluster struct {
	client.Client
	t *testing.T
	// admin is how a person reaches the same objects.
	admin  client.Client
	writes atomic.Int32

	mu sync.Mutex
	// before may fail a call, hold it up, or get in ahead of it.
	before func(ctx context.Context, verb string) error
	log    bytes.Buffer
}

func newCluster(t *testing.T) *cluster {
	scheme := runtime.NewScheme()
	scheme.AddKnownTypes(corev1.SchemeGroupVersion, &corev1.Secret{})
	// The default tracker manages fields, which takes most of a test's time.
	tracker := clienttesting.NewObjectTracker(scheme, serializer.NewCodecFactory(scheme).UniversalDecoder())
	return &cluster{t: t, admin: fake.NewClientBuilder().WithScheme(scheme).WithObjectTracker(tracker).Build()}
}

func (c *cluster) intercept(before func(ctx context.Context, verb string) error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.before = before
}

func (c *cluster) call(ctx context.Context, verb string, do func() error) error {
	c.mu.Lock()
	before := c.before
	c.mu.Unlock()
	if before != nil {
		if err := before(ctx, verb); err != nil {
			return err
		}
	}
	err := do()
	if err == nil && verb != "get" {
		c.writes.Add(1)
	}
	return err
}

func (c *cluster) Get(ctx context.Context, key client.ObjectKey, o client.Object, _ ...client.GetOption) error {
	return c.call(ctx, "get", func() error { return c.admin.Get(ctx, key, o) })
}

func (c *cluster) Create(ctx context.Context, o client.Object, _ ...client.CreateOption) error {
	return c.call(ctx, "create", func() error { return c.admin.Create(ctx, o) })
}

func (c *cluster) Update(ctx context.Context, o client.Object, _ ...client.UpdateOption) error {
	return c.call(ctx, "update", func() error { return c.admin.Update(ctx, o) })
}

// Write takes the keepers' log.
func (c *cluster) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.log.Write(p)
}

func (c *cluster) logged(text string) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return strings.Count(c.log.String(), text)
}

func (c *cluster) tryOpen() (*Keeper, error) {
	return Open(c.t.Context(), c, slog.New(slog.NewTextHandler(c, nil)))
}

func (c *cluster) open() *Keeper { return must(c.tryOpen()) }

// start gives a keeper that runs until the test ends.
func (c *cluster) start() *Keeper {
	k := c.open()
	go k.Run(c.t.Context())
	return k
}

func (c *cluster) secret() *corev1.Secret {
	c.t.Helper()
	var s corev1.Secret
	if err := c.admin.Get(c.t.Context(), client.ObjectKey{Namespace: v1alpha1.SystemNamespace, Name: "suture-ca"}, &s); err != nil {
		c.t.Fatal(err)
	}
	return &s
}

func (c *cluster) edit(change func(data map[string][]byte)) {
	c.t.Helper()
	s := c.secret()
	change(s.Data)
	if err := c.admin.Update(c.t.Context(), s); err != nil {
		c.t.Fatal(err)
	}
}

func (c *cluster) deleteSecret() {
	c.t.Helper()
	if err := c.admin.Delete(c.t.Context(), c.secret()); err != nil {
		c.t.Fatal(err)
	}
}

// meeting is a handshake, as each side saw it.
type meeting struct {
	server, client tls.ConnectionState
	err            error
}

func meet(server, caller *tls.Config) meeting {
	near, far := wire()
	s, c := tls.Server(far, server), tls.Client(near, caller)
	served := make(chan error)
	go func() {
		err := s.HandshakeContext(context.Background())
		_ = far.Close()
		served <- err
	}()
	err := c.HandshakeContext(context.Background())
	_, _ = io.Copy(io.Discard, near) // a client has finished before the server has judged it
	_ = near.Close()
	err = errors.Join(err, <-served)
	return meeting{server: s.ConnectionState(), client: c.ConnectionState(), err: err}
}

// wire is a pipe with a buffer, since one side may refuse while the other still writes. A socket would stop a bubble's clock.
func wire() (near, far net.Conn) {
	near, a := net.Pipe()
	far, b := net.Pipe()
	relay := func(to, from net.Conn) {
		_, _ = io.Copy(to, from)
		_ = to.Close()
	}
	go relay(a, b)
	go relay(b, a)
	return near, far
}

// apiServer calls a webhook as the API server does.
func apiServer(bundle []byte, host string) *tls.Config {
	pool := x509.NewCertPool()
	pool.AppendCertsFromPEM(bundle)
	return &tls.Config{RootCAs: pool, ServerName: host}
}

// pass lets time go by in a bubble, and the keepers finish what it has set off.
func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// wantAgreement checks that the keepers have one bundle, and that each can call the next and serve a webhook.
func wantAgreement(t *testing.T, keepers ...*Keeper) {
	t.Helper()
	for i, k := range keepers {
		next := keepers[(i+1)%len(keepers)]
		if !bytes.Equal(k.Bundle(), next.Bundle()) {
			t.Fatalf("one trusts %v and another %v", k.lineage().names(), next.lineage().names())
		}
		asPeer := meet(next.PeerServer("b"), k.PeerClient("a", "b"))
		asWebhook := meet(k.WebhookServer(webhookHost), apiServer(next.Bundle(), webhookHost))
		if err := errors.Join(asPeer.err, asWebhook.err); err != nil {
			t.Fatal(err)
		}
	}
}
