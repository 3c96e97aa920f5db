package ring

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/raft"

	"suture.dev/suture/internal/pulse/ring/wire"
)

// mustered reads followers a, b, c and so on, each as seat:condition.
func mustered(followers string, reigned time.Duration) muster {
	now := time.Now()
	m := muster{peers: map[raft.ServerID]peer{}, began: now.Add(-reigned), now: now}
	silent := func(d time.Duration) peer {
		return peer{report: &wire.Report{Level: true, ReachesApi: true}, heard: now.Add(-d), levelAt: now.Add(-d)}
	}
	conditions := map[string]peer{
		"level": silent(0), "late": silent(heartbeat), "absent": silent(replaceAfter), "gone": silent(removeAfter),
		"behind":  {report: &wire.Report{}, heard: now},
		"leaving": {report: &wire.Report{Level: true, Leaving: true}, heard: now, levelAt: now},
	}
	for i, follower := range strings.Fields(followers) {
		id := raft.ServerID(rune('a' + i))
		seat, condition, _ := strings.Cut(follower, ":")
		if p, heard := conditions[condition]; heard {
			m.peers[id] = p
		}
		if suffrage, seated := map[string]raft.ServerSuffrage{"voter": raft.Voter, "seated": raft.Nonvoter}[seat]; seated {
			m.others = append(m.others, raft.Server{ID: id, Suffrage: suffrage})
		}
	}
	return m
}

func decided(m muster) string {
	c, due := m.next()
	if !due {
		return ""
	}
	return fmt.Sprint(map[step]string{dismiss: "dismiss", remove: "remove", admit: "admit", promote: "promote", demote: "demote"}[c.step], " ", c.id)
}

func TestMusterDecidesWhoIsInTheRing(t *testing.T) {
	const four = "voter:level voter:level voter:level voter:level "
	for what, c := range map[string]struct{ followers, want string }{
		"a whole ring is left alone":                   {four, ""},
		"a caller is admitted":                         {"calling:behind", "admit a"},
		"but not one that has gone":                    {"calling:absent", ""},
		"nor one that is leaving":                      {"calling:leaving", ""},
		"of two voters, one stands by":                 {"voter:level", "demote a"},
		"a newcomer that is level gets a vote":         {"voter:level seated:level", "promote b"},
		"but not one that is behind":                   {"voter:level voter:level seated:behind", ""},
		"nor one that has fallen silent":               {"voter:level voter:level seated:late", ""},
		"nor while a voter is missing":                 {"voter:level voter:late seated:level", ""},
		"nor a sixth":                                  {four + "seated:level", ""},
		"nor a second, on whom all would depend":       {"seated:level seated:behind", ""},
		"unless a third is ready too":                  {"seated:level seated:level", "promote a"},
		"an absent voter is waited for":                {"voter:level voter:absent", ""},
		"but not for long":                             {"voter:level voter:gone", "remove b"},
		"nor if another could have its place":          {"voter:level voter:absent seated:level", "remove b"},
		"a voter that stays behind is removed":         {"voter:level voter:behind", "remove b"},
		"so is one that never reports":                 {"voter:level voter:unheard", "remove b"},
		"and a newcomer that has gone":                 {"seated:gone", "remove a"},
		"one that leaves is dismissed":                 {"voter:level voter:leaving", "dismiss b"},
		"as are all that leave at once":                {"voter:leaving voter:leaving", "dismiss a"},
		"and the last follower":                        {"voter:leaving", "dismiss a"},
		"and one that a majority can spare":            {"voter:leaving voter:late voter:level voter:level", "dismiss a"},
		"and one with no vote":                         {"seated:leaving voter:late voter:level", "dismiss a"},
		"but not one that the majority needs":          {"voter:leaving voter:late", ""},
		"for whose sake the absent are removed sooner": {"voter:leaving voter:absent", "remove b"},
	} {
		if got := decided(mustered(c.followers, time.Hour)); got != c.want {
			t.Errorf("%s: with %q it decides %q, not %q", what, c.followers, got, c.want)
		}
	}
}

func TestALoneLeaderThatWouldHandOverGivesASecondVote(t *testing.T) {
	m := mustered("seated:level", time.Hour)
	m.heirless = true
	if got := decided(m); got != "promote a" {
		t.Errorf("it decides %q", got)
	}
	m.peers["a"].report.ReachesApi = false
	if got := decided(m); got != "" {
		t.Errorf("with a standby that could do no better, it decides %q", got)
	}
}

func TestANewLeaderRemovesNoOneBeforeItHasListened(t *testing.T) {
	if got := decided(mustered("voter:unheard voter:unheard seated:level", replaceAfter-1)); got != "" {
		t.Errorf("it decides %q", got)
	}
}
