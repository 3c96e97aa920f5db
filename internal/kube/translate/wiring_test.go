package translate

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"suture.dev/suture/internal/core/depend"
	"suture.dev/suture/internal/core/model"
)

func TestWiringReadsEveryContainer(t *testing.T) {
	named := func(name string) corev1.LocalObjectReference { return corev1.LocalObjectReference{Name: name} }
	wiring := Wiring("shop", &corev1.PodSpec{
		InitContainers: []corev1.Container{{Name: "wait", Command: []string{"nc", "-z"}, Args: []string{"db", "5432"}}},
		Containers: []corev1.Container{{
			EnvFrom: []corev1.EnvFromSource{
				{ConfigMapRef: &corev1.ConfigMapEnvSource{LocalObjectReference: named("settings")}},
				{SecretRef: &corev1.SecretEnvSource{LocalObjectReference: named("all")}},
			},
			Env: []corev1.EnvVar{
				{Name: "NS", ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: "metadata.namespace"}}},
				{Name: "API", Value: "http://orders.$(NS).svc"},
				{Name: "CACHE_HOST", ValueFrom: &corev1.EnvVarSource{
					ConfigMapKeyRef: &corev1.ConfigMapKeySelector{LocalObjectReference: named("extra"), Key: "store", Optional: new(true)},
				}},
				{Name: "DB_URL", ValueFrom: &corev1.EnvVarSource{SecretKeyRef: &corev1.SecretKeySelector{LocalObjectReference: named("db-url")}}},
				{Name: "DB_PASSWORD", ValueFrom: &corev1.EnvVarSource{SecretKeyRef: &corev1.SecretKeySelector{LocalObjectReference: named("login")}}},
			},
		}},
	})

	mention := func(name, via string) depend.Mention {
		return depend.Mention{Service: depend.DigestOf(model.Subject{Kind: "Service", Namespace: "shop", Name: name}), Via: via}
	}
	want := []depend.Mention{mention("orders", "env API"), mention("db", "args of container wait"), mention("cache", "configmap/extra, key store")}
	read := func(string) depend.ConfigMap {
		return depend.ScanConfigMap("shop", map[string]string{"store": "cache"})
	}
	if got := wiring.Mentions(read); !slices.Equal(got, want) {
		t.Errorf("Mentions = %v, want %v", got, want)
	}
	if got := wiring.ConfigMaps(); !slices.Equal(got, []string{"extra", "settings"}) || !wiring.Requires("settings") || wiring.Requires("extra") {
		t.Errorf("ConfigMaps = %v, of which only settings should be required", got)
	}
	if got := wiring.Unread(); !slices.Equal(got, []string{"secret/all", "secret/db-url"}) {
		t.Errorf("Unread = %v", got)
	}
}
