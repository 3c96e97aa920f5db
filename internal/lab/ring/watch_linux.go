package ring

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"suture.dev/suture/internal/core/report"
)

const (
	gaugeInterval = 200 * time.Millisecond
	// statusInterval is longer, since each look starts a program.
	statusInterval = 700 * time.Millisecond
)

// AwaitLeader waits until one of some members says that it may act. None of them may be frozen.
func (r *Ring) AwaitLeader(ctx context.Context, among []*Member) (leader *Member, err error) {
	err = wait.PollUntilContextCancel(ctx, gaugeInterval, true, func(ctx context.Context) (bool, error) {
		for _, leader = range among {
			if leads, _ := leader.Leads(ctx); leads { // a scrape that fails is tried again
				return true, nil
			}
		}
		return false, r.Err()
	})
	if err != nil {
		return nil, fmt.Errorf("waiting for a leader: %w", err)
	}
	return leader, nil
}

// AwaitStatus waits until what `suture status` says of the ring meets a condition.
func (r *Ring) AwaitStatus(ctx context.Context, what string, met func(report.Ring) bool) (report.Ring, error) {
	var status report.Status
	var seen string
	err := wait.PollUntilContextCancel(ctx, statusInterval, true, func(ctx context.Context) (bool, error) {
		out, err := r.stage.Suture(ctx, "status", "-o", "json")
		if status = (report.Status{}); err == nil {
			seen, err = out, json.Unmarshal([]byte(out), &status)
		}
		return err == nil && status.Ring != nil && met(*status.Ring), r.Err()
	})
	if err != nil {
		return report.Ring{}, fmt.Errorf("waiting for %s: %w; last saw %s", what, err, seen)
	}
	return *status.Ring, nil
}

// AwaitWhole waits until the ring's voters are its members and no others, each is ready, and the webhooks are registered.
// It takes no status that was written before the call.
func (r *Ring) AwaitWhole(ctx context.Context) (report.Ring, error) {
	began := time.Now()
	return r.AwaitStatus(ctx, fmt.Sprint(len(r.members), " ready voters"), func(status report.Ring) bool {
		voters := slices.DeleteFunc(slices.Clone(status.Members), func(m report.RingMember) bool { return m.Role != "Leader" && m.Role != "Voter" })
		missing := func(m *Member) bool {
			return !slices.ContainsFunc(voters, func(v report.RingMember) bool { return v.Replica == m.Name && v.Ready })
		}
		return status.Admission && status.Window.Issued.After(began) &&
			len(voters) == len(r.members) && !slices.ContainsFunc(r.members, missing)
	})
}
