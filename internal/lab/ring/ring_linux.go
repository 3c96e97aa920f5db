package ring

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"suture.dev/suture/internal/lab/netns"
	"suture.dev/suture/internal/lab/stage"
)

// Size is how many members a whole ring has.
const Size = 5

// Settings apply to the members that start from now on.
type Settings struct {
	// Args are more flags for `suture run`.
	Args []string
	// SmallDisks gives each a tmpfs, which can be filled. Its writes are quicker than a real disk's, so they suit no measurement.
	SmallDisks bool
}

// Ring is the replicas that should be running. It is for one goroutine to change; many may watch it and make cuts.
type Ring struct {
	Settings Settings

	stage   *stage.Stage
	network *netns.Namespace
	members []*Member
	// made counts the members so far, and cuts the cuts.
	made, cuts atomic.Uint32
	mounts     []string
}

// Open gives a ring with no members yet.
func Open(ctx context.Context, s *stage.Stage, enclosure *netns.Namespace, settings Settings) (*Ring, error) {
	r := &Ring{Settings: settings, stage: s, network: enclosure}
	return r, r.startMarking(ctx)
}

// Close kills the members, and takes their disks away.
func (r *Ring) Close() error {
	r.Kill(r.Members()...)
	return r.unmountDisks()
}

// Members gives those that should be running, oldest first.
func (r *Ring) Members() []*Member { return slices.Clone(r.members) }

// Others gives the members apart from some.
func (r *Ring) Others(some ...*Member) []*Member {
	return slices.DeleteFunc(r.Members(), func(m *Member) bool { return slices.Contains(some, m) })
}

// Fill starts as many new members as are missing, all at once, each with an empty disk and addresses never used before.
func (r *Ring) Fill(ctx context.Context) error {
	var starting errgroup.Group
	for len(r.members) < Size {
		m, err := r.newMember(ctx)
		if err != nil {
			return errors.Join(err, starting.Wait())
		}
		r.members = append(r.members, m)
		starting.Go(func() error { return m.Start(ctx) })
	}
	err := starting.Wait()
	r.members = slices.DeleteFunc(r.members, func(m *Member) bool { return m.Replica == nil })
	return err
}

// Restore fills the ring, and waits until it is whole.
func (r *Ring) Restore(ctx context.Context) error {
	if err := r.Fill(ctx); err != nil {
		return err
	}
	_, err := r.AwaitWhole(ctx)
	return err
}

// Kill is kill -9, for good.
func (r *Ring) Kill(members ...*Member) {
	for _, m := range members {
		m.Kill()
	}
	r.members = r.Others(members...)
}

// Terminate ends a member by SIGTERM, for good.
func (r *Ring) Terminate(ctx context.Context, m *Member) error {
	r.members = r.Others(m)
	return m.Terminate(ctx)
}

// Replace replaces members in turn as a rolling upgrade does, going on as soon as each new one says that it is ready.
func (r *Ring) Replace(ctx context.Context, members ...*Member) error {
	for _, m := range members {
		if err := r.Terminate(ctx, m); err != nil {
			return err
		}
		if err := r.Fill(ctx); err != nil {
			return err
		}
		if err := r.members[Size-1].AwaitReady(ctx, true); err != nil {
			return err
		}
	}
	return nil
}

// Err is nil unless a member has died by itself.
func (r *Ring) Err() error {
	for _, m := range r.members {
		if err := m.Err(); err != nil {
			return fmt.Errorf("replica %s should be running: %w", m.Name, err)
		}
	}
	return nil
}
