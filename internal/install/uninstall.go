package install

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/pulse/lease"
	"suture.dev/suture/internal/tell/signals"
)

const (
	// stopWithin outlasts the Lease of a leader that was killed.
	stopWithin = 2 * lease.Duration
	goneWithin = time.Minute
)

// Removal is what has been undone.
type Removal struct {
	Objects []Object
	// Freed are the nodes whose taint was lifted.
	Freed []string
	Waking
	// Remediations are those of nodes that are still handed off.
	Remediations []model.Ref
}

// Uninstall removes all of Suture but its CRDs and its namespace. It can be run again after an error.
func Uninstall(ctx context.Context, cluster *kube.Cluster) (Removal, error) {
	d, err := deployment(ctx, cluster)
	if err != nil {
		return Removal{}, err
	}
	if d != nil {
		if release := HelmReleaseOf(d.ObjectMeta); release != nil {
			return Removal{}, fmt.Errorf("this Suture was installed by Helm; remove it with: %s", release.uninstall())
		}
	}
	objects, err := ours(ctx, cluster)
	if err != nil {
		return Removal{}, err
	}
	stopped, err := removeAll(ctx, cluster, ofKind(objects, kube.Deployments))
	if err != nil {
		return Removal{}, err
	}
	if err := awaitStop(ctx, cluster); err != nil {
		return Removal{}, err
	}
	removed, err := removeAll(ctx, cluster, objects)
	if err != nil {
		return Removal{}, err
	}
	r, err := clearLeftovers(ctx, cluster)
	r.Objects = slices.Concat(stopped, removed, r.Objects)
	return r, err
}

// awaitStop lets the replicas leave in good order. A pod whose kubelet is dead never goes, and may even lead on, but is
// about to lose its permissions. Any other leader may have a person's.
func awaitStop(ctx context.Context, cluster *kube.Cluster) error {
	var leader string
	var pods []corev1.Pod
	_ = wait.PollUntilContextTimeout(ctx, lookEvery, stopWithin, true, func(ctx context.Context) (bool, error) {
		holder, err := lease.Read(ctx, cluster)
		if err != nil {
			return false, nil //nolint:nilerr // it is tried again
		}
		leader = holder.Leader()
		if found, err := replicas(ctx, cluster); err == nil {
			pods = found
		}
		return leader == "" && len(pods) == 0, nil
	})
	if leader != "" && !slices.ContainsFunc(pods, func(p corev1.Pod) bool { return p.Name == signals.Host(leader) }) {
		return fmt.Errorf("the replica %s still leads, and could taint a node, or put something to sleep, again; stop every suture run, and run this again", leader)
	}
	return ctx.Err()
}

// Purge removes what Uninstall leaves: the CRDs, and with them every policy and journal, and the namespace with all that is in it.
// It leaves the CRD of SleepInfo if that is kube-green's too.
func Purge(ctx context.Context, cluster *kube.Cluster) ([]Object, error) {
	objects, err := Objects(nil)
	if err != nil {
		return nil, err
	}
	objects = append(ofKind(objects, kube.Definitions), named(kube.Namespaces, "", home))
	unshared, err := unsharedSleepInfos(ctx, cluster)
	if err != nil {
		return nil, err
	}
	removed, err := removeAll(ctx, cluster, append(objects, unshared...))
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, goneWithin)
	defer cancel()
	for _, o := range removed {
		gone := func(ctx context.Context) (bool, error) {
			return apierrors.IsNotFound(cluster.Get(ctx, client.ObjectKeyFromObject(o), o.DeepCopy())), nil
		}
		if wait.PollUntilContextCancel(ctx, lookEvery, true, gone) != nil {
			return nil, fmt.Errorf("%s is still being deleted; see why with: kubectl describe %[1]s", Describe(o))
		}
	}
	return removed, nil
}

// removeAll gives those that were there.
func removeAll(ctx context.Context, cluster *kube.Cluster, objects []Object) (removed []Object, err error) {
	for _, o := range objects {
		if among(removed, o) {
			continue
		}
		switch was, err := remove(ctx, cluster, o); {
		case err != nil:
			return nil, err
		case was:
			removed = append(removed, o)
		}
	}
	return removed, nil
}
