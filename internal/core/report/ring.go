package report

import (
	"cmp"
	"fmt"
	"time"

	"suture.dev/suture/internal/core/model"
)

// Ring is the ring as its leader last told of it, in renewing the Lease.
type Ring struct {
	Epoch uint64 `json:"epoch"`
	Term  uint64 `json:"term"`
	// Admission is true if the webhooks are registered.
	Admission bool         `json:"admission"`
	Members   []RingMember `json:"members"`
	// Window is absent until the first is committed.
	Window RingWindow `json:"window,omitzero"`
}

// RingMember is one replica.
type RingMember struct {
	Replica string `json:"replica"`
	Address string `json:"address"`
	Role    string `json:"role"`
	Ready   bool   `json:"ready"`
}

// RingWindow is the latest repair window.
type RingWindow struct {
	ID      string    `json:"id"`
	Issued  time.Time `json:"issued"`
	Expires time.Time `json:"expires"`
	Actions int       `json:"actions"`
	Holds   int       `json:"holds"`
}

// RingOf gives nil for a leader that has no ring.
func RingOf(roll model.Roll) *Ring {
	if roll.Epoch == 0 {
		return nil
	}
	w := roll.Window
	r := &Ring{
		Epoch: roll.Epoch, Term: roll.Term, Admission: roll.Admission, Members: []RingMember{},
		Window: RingWindow{ID: w.ID, Issued: w.Issued, Expires: w.Expires, Actions: w.Actions, Holds: w.Holds},
	}
	for _, m := range roll.Members {
		r.Members = append(r.Members, RingMember{Replica: m.Replica, Address: m.Address, Role: string(m.Role), Ready: m.Ready})
	}
	return r
}

func (p *page) ring(r *Ring) {
	if r == nil {
		return
	}
	p.row("", "Ring", fmt.Sprintf("epoch %d, term %d, %s", r.Epoch, r.Term, model.Counted(len(r.Members), "member", "members")))
	p.list("Members", each(r.Members, RingMember.line))
	if w := r.Window; w.ID != "" {
		state := "open"
		if !p.now.Before(w.Expires) {
			state = "closed"
		}
		p.row("", "Window", fmt.Sprintf("%s, issued %s ago and %s: %s, %s",
			w.ID, model.Span(max(0, p.now.Sub(w.Issued))), state, model.Counted(w.Actions, "action", "actions"), model.Counted(w.Holds, "hold", "holds")))
	}
	if r.Admission {
		p.row("", "Admission", "the webhooks are registered")
	} else {
		p.row("", "Admission", "no webhooks are registered, so the API server checks no window and holds no one back")
	}
}

func (m RingMember) line() string {
	line := fmt.Sprintf("%s at %s: %s", cmp.Or(m.Replica, "a replica"), m.Address, m.Role)
	if !m.Ready {
		line += ", not ready"
	}
	return line
}
