package cluster

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/go-logr/logr"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clientscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/internal/lab/pki"
	"suture.dev/suture/internal/lab/programs"
)

// Admin is the user name of the cluster's administrator.
const Admin = "lab-admin"

const tokenLifetime = 7 * 24 * time.Hour

// Kubeconfig returns the path of the administrator's kubeconfig.
func (c *Cluster) Kubeconfig() string { return c.kubeconfig }

// Config returns a copy of the administrator's client configuration.
func (c *Cluster) Config() *rest.Config { return rest.CopyConfig(c.config) }

// Client returns the administrator's uncached client. Its scheme is the cluster's own: add
// types to Client().Scheme() before using it from several goroutines.
func (c *Cluster) Client() client.Client { return c.client }

// Kubectl returns the path of a kubectl of the cluster's version.
func (c *Cluster) Kubectl() string { return c.programs.Path(programs.Kubectl) }

// ServiceAccountKubeconfig writes a kubeconfig for an existing service account, good for a
// week, and returns its path.
func (c *Cluster) ServiceAccountKubeconfig(ctx context.Context, namespace, name string) (string, error) {
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
	request := &authenticationv1.TokenRequest{
		Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(tokenLifetime.Seconds()))},
	}
	if err := c.client.SubResource("token").Create(ctx, account, request); err != nil {
		return "", fmt.Errorf("requesting a token for service account %s/%s: %w", namespace, name, err)
	}
	return c.writeKubeconfig(namespace+"_"+name, loopback, &clientcmdapi.AuthInfo{Token: request.Status.Token})
}

// connect makes the administrator's credentials and client.
func (c *Cluster) connect() (admin pki.Pair, err error) {
	c.kubeconfig, admin, err = c.enrol("admin", loopback, pki.Identity{User: Admin, Groups: []string{"system:masters"}})
	if err != nil {
		return admin, err
	}
	if c.config, err = loadConfig(c.kubeconfig); err != nil {
		return admin, err
	}
	scheme := runtime.NewScheme()
	if err := clientscheme.AddToScheme(scheme); err != nil {
		return admin, err
	}
	c.client, err = client.New(c.config, client.Options{Scheme: scheme, Log: logr.FromSlogHandler(slog.DiscardHandler)})
	return admin, err
}

// enrol gives an identity a certificate, and a kubeconfig for the API server at host.
func (c *Cluster) enrol(name, host string, identity pki.Identity) (kubeconfig string, pair pki.Pair, err error) {
	if pair, err = c.authority.Issue(name, identity); err != nil {
		return "", pair, err
	}
	kubeconfig, err = c.writeKubeconfig(name, host, &clientcmdapi.AuthInfo{ClientCertificate: pair.Cert, ClientKey: pair.Key})
	return kubeconfig, pair, err
}

func (c *Cluster) writeKubeconfig(name, host string, user *clientcmdapi.AuthInfo) (string, error) {
	const lab = "suture-lab"
	server := &clientcmdapi.Cluster{Server: fmt.Sprintf("https://%s:%d", host, c.ports.api), CertificateAuthority: c.authority.Cert}
	config := clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{lab: server},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: user},
		Contexts:       map[string]*clientcmdapi.Context{lab: {Cluster: lab, AuthInfo: name}},
		CurrentContext: lab,
	}
	path := c.path(name + ".kubeconfig")
	err := clientcmdapi.FlattenConfig(&config)
	if err == nil {
		err = clientcmd.WriteToFile(config, path)
	}
	if err != nil {
		return "", fmt.Errorf("writing a kubeconfig for %s: %w", name, err)
	}
	return path, nil
}

func loadConfig(kubeconfig string) (*rest.Config, error) {
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		return nil, fmt.Errorf("loading %s: %w", kubeconfig, err)
	}
	config.QPS = -1
	config.UserAgent = "suture-lab"
	config.WarningHandlerWithContext = rest.NoWarnings{}
	return config, nil
}
