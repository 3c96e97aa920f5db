package ring

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"path"
	"slices"
	"time"

	"github.com/hashicorp/raft"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/pulse/lease"
	"suture.dev/suture/internal/pulse/window"
)

var errDeposed = errors.New("this replica no longer leads")

// Grant commits a window, signs it, and posts it for the followers. Only one call may be under way.
func (r *Ring) Grant(ctx context.Context, actions []model.Action, holds []model.Hold) (window.Window, error) {
	if m := r.member.Load(); m != nil {
		if reign := m.reign.Load(); reign != nil && reign.acting() {
			return reign.grant(ctx, window.For(actions, holds, time.Now(), policy.WindowLength))
		}
	}
	return window.Window{}, errDeposed
}

func (r *reign) grant(ctx context.Context, w window.Window) (window.Window, error) {
	// Without the webhooks, this alone keeps a window from outlasting its ring.
	if len(w.Actions) > 0 && w.Expires.Sub(r.tenure.Load().renewed) > lease.Duration {
		return window.Window{}, errors.New("the Lease has not been renewed of late")
	}
	var err error
	if w.Serial, err = r.commit(ctx, w); err != nil {
		return window.Window{}, fmt.Errorf("commit a window: %w", err)
	}
	w, token, err := r.signer.Sign(w)
	if err != nil {
		return window.Window{}, err
	}
	r.Board.Post(w, token, time.Since(w.Issued))
	r.Meter.Granted(briefOf(w))
	r.logGrant(ctx, w)
	return w, nil
}

// commit shows that a majority still follows this leader, and gives the window's place in the log.
func (r *reign) commit(ctx context.Context, w window.Window) (uint64, error) {
	data, err := json.Marshal(entry{Version: entryVersion, Fence: r.signer.Fence, Issued: w.Issued, Expires: w.Expires, Actions: w.Actions, Holds: w.Holds})
	if err != nil {
		return 0, err
	}
	var applied raft.ApplyFuture
	if err := await(ctx, func() raft.Future { applied = r.raft.Apply(data, 0); return applied }); err != nil {
		return 0, err
	}
	if r.raft.CurrentTerm() != r.signer.Fence.Term {
		return 0, errDeposed
	}
	return applied.Index(), nil
}

// logGrant leaves a window that permits nothing, and holds what the last one held, to the debug level.
func (r *reign) logGrant(ctx context.Context, w window.Window) {
	level := slog.LevelDebug
	if len(w.Actions) > 0 || !slices.EqualFunc(w.Holds, r.told, func(a, b model.Hold) bool { return a.Workload == b.Workload && a.On == b.On }) {
		level = slog.LevelInfo
	}
	r.told = w.Holds
	var actions, holds []string
	for _, p := range w.Actions {
		action := fmt.Sprintf("%s:%s:%s", p.Op, path.Join(p.Namespace, p.Name), p.UID)
		if p.DryRun {
			action += ":dry-run"
		}
		actions = append(actions, action)
	}
	for _, h := range w.Holds {
		holds = append(holds, fmt.Sprintf("%s:%s", h.On, h.Workload))
	}
	r.Log.Log(ctx, level, "window granted", "window", w.ID(), "issued", w.Issued, "expires", w.Expires, "actions", actions, "holds", holds)
}
