package simnode

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"golang.org/x/sync/singleflight"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/client-go/kubernetes"
)

// How long a kubelet remembers the API server's answers, by default.
const (
	tokenTTL   = 2 * time.Minute
	allowedTTL = 5 * time.Minute
	deniedTTL  = 30 * time.Second
)

const reviewWithin = 30 * time.Second

var errUnauthorized = errors.New("no valid credentials")

// guard lets through the requests that a kubelet with webhook authentication and authorisation would.
type guard struct {
	node             string
	clientCA         *x509.CertPool
	client           kubernetes.Interface
	tokens, verdicts *cache.Expiring
	reviews          singleflight.Group
	next             http.Handler
}

func newGuard(config Config, client kubernetes.Interface, next http.Handler) *guard {
	return &guard{node: config.Name, clientCA: config.ClientCA, client: client, tokens: cache.NewExpiring(), verdicts: cache.NewExpiring(), next: next}
}

func (g *guard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	user, err := g.authenticate(r)
	if err != nil {
		http.Error(w, "Unauthorized", http.StatusUnauthorized)
		return
	}
	subresources := subresourcesOf(r.URL.Path)
	for _, subresource := range subresources {
		switch allowed, err := g.authorize(r.Context(), user, subresource); {
		case err != nil:
			http.Error(w, fmt.Sprintf("Authorization error (user=%s, verb=get, resource=nodes, subresource=%s)", user.Username, subresource),
				http.StatusInternalServerError)
			return
		case allowed:
			g.next.ServeHTTP(w, r)
			return
		}
	}
	http.Error(w, fmt.Sprintf("Forbidden (user=%s, verb=get, resource=nodes, subresource(s)=%v)", user.Username, subresources), http.StatusForbidden)
}

// subresourcesOf lists those of which any one opens a path.
func subresourcesOf(path string) []string {
	switch first, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/"); first {
	case "stats", "metrics":
		return []string{first}
	case "healthz":
		return []string{first, "proxy"}
	default:
		return []string{"proxy"}
	}
}

func (g *guard) authenticate(r *http.Request) (authenticationv1.UserInfo, error) {
	if chain := r.TLS.PeerCertificates; len(chain) > 0 {
		if _, err := chain[0].Verify(x509.VerifyOptions{Roots: g.clientCA, KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}}); err == nil {
			holder := chain[0].Subject
			return authenticationv1.UserInfo{Username: holder.CommonName, Groups: append([]string{"system:authenticated"}, holder.Organization...)}, nil
		}
	}
	if token, bearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer "); bearer {
		return g.reviewToken(r.Context(), token)
	}
	return authenticationv1.UserInfo{}, errUnauthorized
}

// reviewToken does as a kubelet does: requests with one token share a review, which goes on if they give up.
func (g *guard) reviewToken(ctx context.Context, token string) (authenticationv1.UserInfo, error) {
	known, err, _ := g.reviews.Do(token, func() (any, error) {
		if known, cached := g.tokens.Get(token); cached {
			return known, nil
		}
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), reviewWithin)
		defer cancel()
		review := &authenticationv1.TokenReview{Spec: authenticationv1.TokenReviewSpec{Token: token}}
		review, err := g.client.AuthenticationV1().TokenReviews().Create(ctx, review, metav1.CreateOptions{})
		if err != nil {
			return nil, err
		}
		g.tokens.Set(token, review.Status, tokenTTL)
		return review.Status, nil
	})
	if err != nil {
		return authenticationv1.UserInfo{}, err
	}
	if status := known.(authenticationv1.TokenReviewStatus); status.Authenticated {
		return status.User, nil
	}
	return authenticationv1.UserInfo{}, errUnauthorized
}

func (g *guard) authorize(ctx context.Context, user authenticationv1.UserInfo, subresource string) (bool, error) {
	key := fmt.Sprintf("%q %q %s", user.Username, user.Groups, subresource)
	if allowed, cached := g.verdicts.Get(key); cached {
		return allowed.(bool), nil
	}
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: user.Username, UID: user.UID, Groups: user.Groups,
		ResourceAttributes: &authorizationv1.ResourceAttributes{Verb: "get", Version: "v1", Resource: "nodes", Subresource: subresource, Name: g.node},
	}}
	review, err := g.client.AuthorizationV1().SubjectAccessReviews().Create(ctx, review, metav1.CreateOptions{})
	if err != nil {
		return false, err
	}
	ttl := deniedTTL
	if review.Status.Allowed {
		ttl = allowedTTL
	}
	g.verdicts.Set(key, review.Status.Allowed, ttl)
	return review.Status.Allowed, nil
}
