// Package fence keeps the leader's public key in a Secret, behind a fence that only rises. The API server thereby has
// the last word against a stale leader or a second ring.
package fence

import (
	"context"
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/pulse/window"
)

const (
	// SecretName is in Suture's own namespace.
	SecretName = "suture-fence"
	dataKey    = "fence.json"
	version    = 1
)

// ErrSuperseded means that another leader's fence is as high, or higher.
var ErrSuperseded = errors.New("a later leader has raised the fence")

// stored is a stored format. Fields are only ever added.
type stored struct {
	Version int `json:"v"`
	window.Fence
	PublicKey []byte `json:"publicKey"`
}

// Secret is where the fence is. Its client must keep no cache.
type Secret struct{ Client client.Client }

// Read gives the key in force. It is zero, and so verifies nothing, where the Secret is missing or cannot be understood.
func (s Secret) Read(ctx context.Context) (window.Key, error) {
	_, key, err := s.read(ctx)
	return key, err
}

func (s Secret) read(ctx context.Context) (*corev1.Secret, window.Key, error) {
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: v1alpha1.SystemNamespace, Name: SecretName}}
	if err := s.Client.Get(ctx, client.ObjectKeyFromObject(secret), secret); client.IgnoreNotFound(err) != nil {
		return nil, window.Key{}, fmt.Errorf("read the fence: %w", err)
	}
	return secret, decode(secret.Data[dataKey]), nil
}

func decode(data []byte) window.Key {
	var s stored
	if json.Unmarshal(data, &s) != nil || s.Version < version || len(s.PublicKey) != ed25519.PublicKeySize {
		return window.Key{}
	}
	return window.Key{Fence: s.Fence, Public: s.PublicKey}
}

// Raise puts a key in force by compare-and-swap. It writes nothing if the key is there already.
func (s Secret) Raise(ctx context.Context, key window.Key) error {
	secret, standing, err := s.read(ctx)
	switch {
	case err != nil:
		return err
	case standing.Fence == key.Fence && standing.Public.Equal(key.Public):
		return nil
	case standing.Fence.Compare(key.Fence) >= 0:
		return fmt.Errorf("%w to %s", ErrSuperseded, standing.Fence)
	}
	data, err := json.Marshal(stored{Version: version, Fence: key.Fence, PublicKey: key.Public})
	if err != nil {
		return err
	}
	if secret.Data = map[string][]byte{dataKey: data}; secret.ResourceVersion == "" {
		err = s.Client.Create(ctx, secret)
	} else {
		err = s.Client.Update(ctx, secret)
	}
	if err != nil {
		return fmt.Errorf("raise the fence to %s: %w", key.Fence, err)
	}
	return nil
}
