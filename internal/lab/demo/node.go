package demo

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/report"
	"suture.dev/suture/internal/lab/app"
)

const (
	nodes, rackSize = 12, 4

	// The shop is in the first rack, the bad node in the second, and the third is the bad rack.
	shopRack, badNode, badRack = "rack-1", "node-5", "rack-3"
	spared                     = "node-12"
)

var failing = []string{"node-9", "node-10", "node-11"}

// launchMedia starts the workloads that have a pod on every node.
func (s *show) launchMedia(ctx context.Context) error {
	for _, name := range []string{"audio", "images", "video"} {
		w := app.Deployment(s, "media", name, nodes)
		w.Spread(&w.Object.Spec.Template.Spec)
		if err := w.Create(ctx); err != nil {
			return err
		}
		s.media = append(s.media, w.Workload)
	}
	return s.awaitMediaOff(ctx)
}

func (s *show) awaitMediaOff(ctx context.Context, bad ...string) error {
	for _, w := range s.media {
		if err := w.AwaitReadyOff(ctx, nodes, bad...); err != nil {
			return err
		}
	}
	return nil
}

// cutOff takes the network from the pods of some nodes, and notes which pods those are.
func (s *show) cutOff(ctx context.Context, bad ...string) error {
	for _, w := range s.media {
		pods, err := w.Pods(ctx)
		if err != nil {
			return err
		}
		for _, pod := range pods {
			if slices.Contains(bad, pod.Spec.NodeName) {
				s.sickened = append(s.sickened, pod.Name)
			}
		}
	}
	for _, name := range bad {
		if err := s.Node(name).CutPodNetwork(); err != nil {
			return err
		}
	}
	return nil
}

func (s *show) nodeBreaks(ctx context.Context) error {
	s.title("A bad node: its pods must move, and not come back")
	s.sayf("%s begins to drop packets, and its pods fail their probes. It stays Ready, so Kubernetes will do nothing.", badNode)
	began := time.Now()
	if err := errors.Join(s.Node(badNode).SetTransmitDrops(0.2), s.cutOff(ctx, badNode)); err != nil {
		return err
	}
	if err := s.followSubject(ctx, model.Subject{Kind: model.KindNode, Name: badNode}, model.ReasonTainted); err != nil {
		return err
	}
	if err := s.awaitMediaOff(ctx, badNode); err != nil {
		return err
	}
	s.sayf("Its three pods are Ready on other nodes, %s after the fault. The fault vector shows what its kubelet measures.", model.Span(time.Since(began)))
	if err := s.awaitDrops(ctx); err != nil {
		return err
	}
	return s.command(ctx, "explain", "node/"+badNode)
}

// awaitDrops waits for the kubelet's next sample to reach the vector.
func (s *show) awaitDrops(ctx context.Context) error {
	return wait.PollUntilContextCancel(ctx, time.Second, true, func(ctx context.Context) (bool, error) {
		out, err := s.Suture(ctx, "explain", "node/"+badNode, "-o", "json")
		if err != nil {
			return false, err
		}
		var e report.Explanation
		err = json.Unmarshal([]byte(out), &e)
		return slices.ContainsFunc(e.Vector.Dimensions, func(d report.Signal) bool {
			return d.Name == string(model.TransmitDrops) && d.Value != nil && *d.Value > 0
		}), err
	})
}

func (s *show) rackBreaks(ctx context.Context) error {
	s.title("A bad rack: a person decides")
	s.sayf("The pods of %s lose the network. Those are three of the four nodes of %s.", strings.Join(failing, ", "), badRack)
	if err := s.cutOff(ctx, failing...); err != nil {
		return err
	}
	rack, blamed := model.Subject{Kind: model.KindRack, Name: badRack}, append([]string{badNode}, failing...)
	if err := s.followSubject(ctx, rack, model.ReasonAwaitingApproval); err != nil {
		return err
	}
	if err := s.AwaitTainted(ctx, blamed...); err != nil {
		return err
	}
	s.sayf("The three are tainted, each in its own right. %s is still healthy, so it waits for a person.", spared)
	if err := s.command(ctx, "approve", rack.Short()); err != nil {
		return err
	}
	s.printf("\n")
	if err := s.followSubject(ctx, rack, model.ReasonTainted); err != nil {
		return err
	}
	if err := errors.Join(s.AwaitTainted(ctx, append(blamed, spared)...), s.awaitMediaOff(ctx, blamed...)); err != nil {
		return err
	}
	s.sayf("%s takes no new pods, and keeps those that it has. The sick pods of the other three are Ready elsewhere.", spared)
	return nil
}
