package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/raft"

	"suture.dev/suture/internal/core/model"
)

var identity = Identity{Version: version, Ring: model.Ring{Epoch: 3, Founder: "m-first"}, Address: "m-second@127.0.0.1:7000"}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func claim(t *testing.T) *Dir {
	d := must(Claim(t.TempDir()))
	t.Cleanup(func() { check(d.Release()) })
	return d
}

func create(d *Dir) *State {
	s := must(d.Create(identity.Ring, identity.Address))
	s.Failed = func(err error) { panic(err) }
	return s
}

func TestReopenKeepsTheIdentityTheVoteAndTheLog(t *testing.T) {
	d := claim(t)
	if s, err := d.Reopen(); s != nil || err != nil {
		t.Fatalf("an empty directory gave %v and %v", s, err)
	}
	check(fill(create(d)).bolt.Close())
	s := must(d.Reopen())
	defer s.Close()
	if err := intact(s); err != nil {
		t.Error(err)
	}
}

func TestANewMemberInheritsNothing(t *testing.T) {
	d := claim(t)
	fill(create(d)).Close()
	s := create(d)
	defer s.Close()
	if must(raft.HasExistingState(s, s, s.Snapshots)) {
		t.Error("it has a term or a log")
	}
}

func TestStateOfAnUnknownVersionIsRefused(t *testing.T) {
	d := claim(t)
	s := create(d)
	check(s.Set(identityKey, []byte(`{"v":2,"ring":{"epoch":3,"founder":"m-first"},"address":"m-second@127.0.0.1:7000"}`)))
	check(s.bolt.Close())
	if _, err := d.Reopen(); err == nil || !strings.Contains(err.Error(), "format") {
		t.Errorf("it gave %v", err)
	}
}

func TestASecondReplicaOnOneDirectoryIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "not", "yet", "made")
	first := must(Claim(path))
	if _, err := Claim(path); err == nil || !strings.Contains(err.Error(), "another replica") {
		t.Errorf("it gave %v", err)
	}
	check(first.Release())
	check(must(Claim(path)).Release())
}

func TestATemporaryDirectoryGoesWithItsReplica(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	d := must(Claim(""))
	check(create(d).bolt.Close())
	during := must(os.ReadDir(temp))
	check(d.Release())
	if after := must(os.ReadDir(temp)); len(during) != 1 || len(after) != 0 {
		t.Errorf("there was %v, and then %v", during, after)
	}
}

func TestWipeTouchesNothingButItsFolder(t *testing.T) {
	d := claim(t)
	theirs := filepath.Join(d.lock.Name(), dbFile)
	check(os.WriteFile(theirs, nil, 0o600))
	for what, prepare := range map[string]func(){
		"state":             func() { create(d).Close() },
		"a link inside it":  func() { create(d).Close(); check(os.Symlink(d.lock.Name(), filepath.Join(d.folder(), "link"))) },
		"a link in its way": func() { check(os.Symlink(d.lock.Name(), d.folder())) },
	} {
		prepare()
		check(d.Wipe())
		_, ours := os.Lstat(d.folder())
		if _, err := os.Stat(theirs); err != nil || !errors.Is(ours, fs.ErrNotExist) {
			t.Errorf("%s: another's file gave %v, and the folder %v", what, err, ours)
		}
	}
}
