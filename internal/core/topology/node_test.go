package topology_test

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube/translate"
)

func parsed[T any](t *testing.T, text string) *T {
	t.Helper()
	object := new(T)
	if err := yaml.UnmarshalStrict([]byte(text), object); err != nil {
		t.Fatal(err)
	}
	return object
}

func TestRoomGoesByRequestsTaintsAndNodeAffinity(t *testing.T) {
	const (
		bad   = `{metadata: {name: bad}, spec: {taints: [{key: suture.dev/unhealthy, effect: NoSchedule}]}}`
		other = `{metadata: {name: other, labels: {disk: ssd, cores: "8"}}, spec: {taints: [{key: team, value: a, effect: NoSchedule}, {key: soft, effect: PreferNoSchedule}]},
			status: {allocatable: {cpu: 2, memory: 1Gi, pods: 10}, conditions: [{type: Ready, status: "True"}]}}`
		tolerant = `tolerations: [{key: team, value: a}], `
	)
	affinity := func(terms string) string {
		return tolerant + `affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [` + terms + `]}}}`
	}
	for spec, want := range map[string]model.Room{
		tolerant:                               model.HasRoom,
		`tolerations: [{operator: Exists}]`:    model.HasRoom,
		`tolerations: [{key: team, value: b}]`: model.Full,
		tolerant + `containers: [{resources: {requests: {cpu: 1500m}}}, {resources: {requests: {cpu: 1}}}]`:                                         model.Full,
		tolerant + `initContainers: [{resources: {requests: {memory: 2Gi}}}]`:                                                                       model.Full,
		tolerant + `nodeSelector: {disk: ssd}`:                                                                                                      model.HasRoom,
		tolerant + `nodeSelector: {disk: hdd}`:                                                                                                      model.Pinned,
		affinity(`{matchExpressions: [{key: disk, operator: In, values: [hdd]}]}, {matchExpressions: [{key: cores, operator: Gt, values: ["4"]}]}`): model.HasRoom,
		affinity(`{matchExpressions: [{key: disk, operator: NotIn, values: [ssd, nvme]}]}`):                                                         model.Pinned,
		affinity(`{matchExpressions: [{key: disk, operator: Exists}, {key: gpu, operator: DoesNotExist}]}`):                                         model.HasRoom,
		affinity(`{matchFields: [{key: metadata.name, operator: In, values: [bad]}]}`):                                                              model.Pinned,
	} {
		g := graphOf(
			topology.NodeSeen{Node: translate.Node(parsed[corev1.Node](t, bad))}, topology.NodeSeen{Node: translate.Node(parsed[corev1.Node](t, other))},
			topology.PodSeen{Pod: translate.Pod(parsed[corev1.Pod](t, `{metadata: {name: web, uid: web}, spec: {nodeName: bad, `+spec+`}}`))},
		)
		if room := g.Snapshot(epoch).Patients[0].Pods[0].Room; room != want {
			t.Errorf("%s: the room is %q, and should be %q", spec, room, want)
		}
	}
}

func TestARecordSpeaksForTheChecksOnAKubeletUntilItsLeaseIsRenewed(t *testing.T) {
	bad, blamed := ref(model.KindNode, "bad"), epoch.Add(-10*time.Second)
	status := v1alpha1.HealthStatus{Since: model.Second(blamed), Blame: &v1alpha1.Blame{Grounds: []string{string(model.GroundUnreachable)}}}
	for renewed, want := range map[time.Duration]bool{-5 * time.Second: true, 5 * time.Second: false} {
		g := topology.New()
		g.Apply(topology.NodeSeen{Node: model.Node{Ref: bad, Ready: true, Tainted: true}}, epoch)
		g.Apply(topology.LeaseSeen{Node: bad.Name, Heartbeat: blamed.Add(renewed)}, epoch)
		g.Apply(topology.RecordSeen{Record: model.Record{Subject: bad.Subject, Version: "1", Status: status}}, epoch)
		if since := g.Snapshot(epoch).Hosts[0].Unreachable; since.Equal(blamed) != want {
			t.Errorf("with its Lease renewed %s after the blame, it is unreachable since %s", renewed, since)
		}
	}
}

func TestTheWatchNeverTakesBackATaintThatSutureHasWritten(t *testing.T) {
	node := func(version string, tainted bool) topology.Event {
		return topology.NodeSeen{Node: model.Node{Ref: ref(model.KindNode, "bad"), Version: version, Ready: true, Tainted: tainted}}
	}
	if hosts := graphOf(node("9", false), node("11", true), node("10", false)).Snapshot(epoch).Hosts; len(hosts) != 1 || !hosts[0].Tainted {
		t.Errorf("the hosts are %+v", hosts)
	}
}
