package admission

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"sync/atomic"
	"time"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/kube/beat"
	"suture.dev/suture/internal/kube/ctxwait"
)

const (
	// ConfigurationName is that of the ValidatingWebhookConfiguration in deploy/webhooks.
	ConfigurationName = "suture"

	pointWithin = 5 * time.Second
	// lookEvery is how often the Bundle is compared, and how soon a failure is tried again.
	lookEvery = 500 * time.Millisecond
	// watchFor bounds the time for which a watch that has silently died can hide a change.
	watchFor = time.Minute
	// askAgainAfter spares the audit log of an install that has no webhooks, and no permission for them.
	askAgainAfter = 30 * time.Second
)

// Registrar tells the API server where the webhooks are and whom to trust there. It never creates their configuration.
type Registrar struct {
	Client client.WithWatch
	// Address is this replica's host:port, as the API server reaches it.
	Address string
	// Bundle gives the authorities of the replicas' certificates, in PEM. It is called often.
	Bundle func() []byte
	Log    *slog.Logger

	registered atomic.Bool
}

// Registered is true if the configuration was there when this replica last looked, which only a leader does.
func (r *Registrar) Registered() bool { return r.registered.Load() }

// Point sets each webhook's caBundle and, where it has a url, its host and port. It writes nothing if they are current.
func (r *Registrar) Point(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, pointWithin)
	defer cancel()
	err := retry.RetryOnConflict(retry.DefaultRetry, func() error { return r.point(ctx) })
	if apierrors.IsNotFound(err) {
		r.registered.Store(false)
	} else if err != nil {
		return fmt.Errorf("point ValidatingWebhookConfiguration %s at this replica: %w", ConfigurationName, err)
	}
	return nil
}

func (r *Registrar) point(ctx context.Context) error {
	found := &registrationv1.ValidatingWebhookConfiguration{}
	if err := r.Client.Get(ctx, client.ObjectKey{Name: ConfigurationName}, found); err != nil {
		return err
	}
	r.registered.Store(true)
	wanted, err := pointed(found, r.Address, r.Bundle())
	if err != nil || equality.Semantic.DeepEqual(found, wanted) {
		return err
	}
	if err := r.Client.Update(ctx, wanted); err != nil {
		return err
	}
	r.Log.InfoContext(ctx, "pointed the admission webhooks", "address", r.Address)
	return nil
}

func pointed(found *registrationv1.ValidatingWebhookConfiguration, address string, bundle []byte) (*registrationv1.ValidatingWebhookConfiguration, error) {
	if len(bundle) == 0 { // the API server would fall back on its system's authorities
		return nil, errors.New("the replica has no certificate authority yet")
	}
	wanted := found.DeepCopy()
	for i := range wanted.Webhooks {
		config := &wanted.Webhooks[i].ClientConfig
		if config.CABundle = bundle; config.URL == nil {
			continue
		}
		location, err := url.Parse(*config.URL)
		if err != nil {
			return nil, fmt.Errorf("read the url of webhook %s: %w", wanted.Webhooks[i].Name, err)
		}
		location.Host = address
		*config.URL = location.String()
	}
	return wanted, nil
}

// Keep points the webhooks, and again whenever their configuration or the Bundle changes, until the context ends.
func (r *Registrar) Keep(ctx context.Context) {
	failing := false
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		err := r.follow(ctx)
		news, forbidden := err != nil && !failing && ctx.Err() == nil, apierrors.IsForbidden(err)
		switch failing = err != nil; {
		case news && forbidden:
			r.Log.WarnContext(ctx, "if deploy/webhooks is applied, it will refuse repairs until the role suture-webhooks is granted", "error", err)
		case news:
			r.Log.WarnContext(ctx, "cannot keep the admission webhooks current, so they may refuse repairs; trying again", "error", err)
		}
		if forbidden {
			_ = ctxwait.For(ctx, askAgainAfter)
		}
	}, lookEvery)
}

// follow lasts as long as one watch.
func (r *Registrar) follow(ctx context.Context) error {
	watching, cancel := context.WithTimeout(ctx, watchFor)
	defer cancel()
	// It begins with the configuration as it stands, so nothing is missed between two watches. It begins from the API
	// server's cache, which with an old etcd may never be known to be current.
	changes, err := r.Client.Watch(watching, &registrationv1.ValidatingWebhookConfigurationList{}, kube.FromCache(), client.MatchingFields{"metadata.name": ConfigurationName})
	if err != nil {
		return errors.Join(r.Point(ctx), fmt.Errorf("watch ValidatingWebhookConfiguration %s: %w", ConfigurationName, err))
	}
	defer changes.Stop()
	for {
		bundle := r.Bundle()
		if err := r.Point(ctx); err != nil || !r.awaitChange(watching, changes, bundle) {
			return err
		}
	}
}

// awaitChange is false once the watch has ended.
func (r *Registrar) awaitChange(ctx context.Context, changes watch.Interface, bundle []byte) bool {
	for bytes.Equal(bundle, r.Bundle()) {
		select {
		case event, open := <-changes.ResultChan():
			return open && event.Type != watch.Error
		case <-ctx.Done():
			return false
		case <-time.After(beat.Until(lookEvery)):
		}
	}
	return true
}
