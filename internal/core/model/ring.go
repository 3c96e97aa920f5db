package model

import "time"

// Ring names one ring of replicas. The founder tells apart two that took the same epoch, as after the Lease was deleted.
type Ring struct {
	Epoch   uint64 `json:"epoch"`
	Founder string `json:"founder"`
}

// Roll is what a leader writes of its ring into the Lease. Its JSON is a stored format, whose fields are only ever added.
type Roll struct {
	Ring
	Term uint64 `json:"term"`
	// Leader is where a newcomer asks to join: member@host:port.
	Leader  string   `json:"leader"`
	Members []Member `json:"members,omitempty"`
	// Window is the latest that the ring has committed.
	Window WindowBrief `json:"window,omitzero"`
	// Admission is true if the webhooks are registered.
	Admission bool `json:"admission,omitempty"`
}

// Member is one replica, as the leader sees it.
type Member struct {
	// Replica is empty for one that this leader has never heard from.
	Replica string `json:"replica,omitempty"`
	Address string `json:"address"`
	Role    Role   `json:"role"`
	Ready   bool   `json:"ready,omitempty"`
}

// Role is a member's part in the ring.
type Role string

// The roles.
const (
	RoleLeader Role = "Leader"
	RoleVoter  Role = "Voter"
	// RoleJoining has no vote until it is level with the leader.
	RoleJoining Role = "Joining"
	// RoleStandby is level, and waits for a voter's place.
	RoleStandby Role = "Standby"
	// RoleAbsent has not been heard from of late, and is soon removed.
	RoleAbsent Role = "Absent"
)

// WindowBrief tells of a repair window, without its targets.
type WindowBrief struct {
	ID      string    `json:"id"`
	Issued  time.Time `json:"issued"`
	Expires time.Time `json:"expires"`
	Actions int       `json:"actions,omitempty"`
	Holds   int       `json:"holds,omitempty"`
}

// Standing is one replica's own place in the ring.
type Standing struct {
	Epoch, Term uint64
	Voters      int
	// Unready says why the replica is not ready, if it is not.
	Unready string
	Window  WindowBrief
}
