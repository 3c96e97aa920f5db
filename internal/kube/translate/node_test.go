package translate_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"suture.dev/suture/internal/kube/translate"
)

func TestANodesAddressIsAnIPAddressOrNone(t *testing.T) {
	for written, valid := range map[string]bool{
		"127.0.0.1": true, "::1": true,
		"": false, "localhost": false, "127.0.0.1/path?x=": false, "127.0.0.1:80": false, "me@127.0.0.1": false, "::1%lo": false, "0.0.0.0": false, "::": false,
	} {
		for _, next := range []string{"", "127.0.0.2"} {
			want := next
			if valid {
				want = written
			}
			n := &corev1.Node{Status: corev1.NodeStatus{Addresses: []corev1.NodeAddress{
				{Type: corev1.NodeExternalIP, Address: next}, {Type: corev1.NodeInternalIP, Address: written},
			}}}
			if got := translate.Node(n).Address; got != want {
				t.Errorf("%q and %q gave %q, want %q", written, next, got, want)
			}
		}
	}
}
