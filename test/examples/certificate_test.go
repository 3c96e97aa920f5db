//go:build e2e

package examples_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"path/filepath"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/lab/audit"
	"suture.dev/suture/internal/lab/pki"
	"suture.dev/suture/internal/lab/stage"
)

const (
	storefrontHost = "storefront.example.com"
	day            = 24 * time.Hour
)

func certificateIsRenewed(e *example) {
	authority := issueForThreeDays(e)
	e.deploy("storefront", nil)
	e.rolledOut("deployment/storefront")
	checkDaysLeft(e, authority, 3)
	e.sees(`count(tls_certificate_expiry_timestamp_seconds{NAMESPACE}) == 4`)
	fewestServing := watchServing(e)
	e.measured("to set up")

	e.adopt("certificate", edits{"for: 5m": "for: 3s"})
	e.run("renew-certificate", 1, v1alpha1.RunSucceeded)
	e.measured("from the Runbook to the run's success")
	checkDaysLeft(e, authority, 90)
	equal(e, "the fewest pods that served", fewestServing(), 3)
	equal(e, "evictions", len(e.changes().Where(audit.Entry.RemovesPod)), 4)

	// The Runbook asks for two at once, so it is the budget that kept three serving.
	log, err := e.Audit()
	e.Must(err)
	refused := log.Where(func(a audit.Entry) bool {
		return a.User == stage.User && a.Namespace == e.Namespace && a.RemovesPod() && a.Code == http.StatusTooManyRequests
	})
	equal(e, "the PodDisruptionBudget refused an eviction", len(refused) > 0, true)
}

// issueForThreeDays makes the Secrets of an authority and of the storefront.
func issueForThreeDays(e *example) *x509.CertPool {
	dir := e.T.TempDir()
	ca, err := pki.New(dir)
	e.Must(err)
	cert, key := filepath.Join(dir, "tls.crt"), filepath.Join(dir, "tls.key")
	_, err = e.Run(e.Context(), "openssl", "", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc", "-days", "3",
		"-subj", "/CN="+storefrontHost, "-addext", "subjectAltName=DNS:"+storefrontHost, "-CA", ca.Cert, "-CAkey", ca.Key, "-out", cert, "-keyout", key)
	e.Must(err)
	e.Kubectl("create", "secret", "tls", "storefront-ca", "--cert", ca.Cert, "--key", ca.Key)
	e.Kubectl("create", "secret", "tls", "storefront-tls", "--cert", cert, "--key", key)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(read(e.Story, ca.Cert)))
	return roots
}

// checkDaysLeft shakes hands with each of the four pods, as a client that trusts the authority.
func checkDaysLeft(e *example, authority *x509.CertPool, days time.Duration) {
	e.T.Helper()
	pods, err := e.serving(e.Context(), map[string]string{"app": "storefront"})
	e.Must(err)
	equal(e, "pods", len(pods), 4)
	for _, pod := range pods {
		plain, err := e.Dial(e.Context(), "tcp", pod.Status.PodIP+":8443")
		e.Must(err)
		conn := tls.Client(plain, &tls.Config{RootCAs: authority, ServerName: storefrontHost})
		e.Must(conn.HandshakeContext(e.Context()))
		equal(e, "what is left of the certificate of "+pod.Name, time.Until(conn.ConnectionState().PeerCertificates[0].NotAfter).Round(day), days*day)
		e.Must(conn.Close())
	}
}

// watchServing follows every change to the storefront's pods, and gives the fewest that have served at one time.
func watchServing(e *example) (end func() int) {
	core, err := coreclient.NewForConfig(e.Config())
	e.Must(err)
	options := metav1.ListOptions{LabelSelector: "app=storefront"}
	pods, err := core.Pods(e.Namespace).List(e.Context(), options)
	e.Must(err)
	serving := map[string]bool{}
	note := func(pod *corev1.Pod) {
		if delete(serving, pod.Name); serves(pod) {
			serving[pod.Name] = true
		}
	}
	for _, pod := range pods.Items {
		note(&pod)
	}
	options.ResourceVersion = pods.ResourceVersion
	changes, err := core.Pods(e.Namespace).Watch(e.T.Context(), options)
	e.Must(err)
	fewest := len(serving)
	stop := meanwhile(e.T, func(ctx context.Context) {
		context.AfterFunc(ctx, changes.Stop)
		for change := range changes.ResultChan() {
			if change.Type != watch.Error {
				note(change.Object.(*corev1.Pod))
				fewest = min(fewest, len(serving))
			}
		}
		if ctx.Err() == nil {
			e.T.Error("the watch of the pods ended early")
		}
	})
	return func() int {
		stop()
		return fewest
	}
}
