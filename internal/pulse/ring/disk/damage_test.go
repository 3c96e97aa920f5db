package disk

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/raft"
)

const entries, term, trials = 40, 7, 80

var termKey, voteKey, vote = []byte("CurrentTerm"), []byte("LastVoteCand"), []byte("m-first@127.0.0.2:7000")

func entry(index uint64) *raft.Log {
	return &raft.Log{Index: index, Term: term, Type: raft.LogCommand, Data: bytes.Repeat([]byte{byte(index)}, 200)}
}

// fill ends with the vote, so that a store that has lost only its last write is not intact.
func fill(s *State) *State {
	var logs []*raft.Log
	for index := range uint64(entries) {
		logs = append(logs, entry(index+1))
	}
	check(errors.Join(s.StoreLogs(logs), s.SetUint64(termKey, term), s.Set(voteKey, vote)))
	return s
}

// intact reads all that fill wrote, as Raft would.
func intact(s *State) error {
	gotTerm, _ := s.GetUint64(termKey)
	gotVote, _ := s.Get(voteKey)
	first, _ := s.FirstIndex()
	last, _ := s.LastIndex()
	if s.Identity != identity || gotTerm != term || !bytes.Equal(gotVote, vote) || first != 1 || last != entries {
		return fmt.Errorf("it is %+v, with term %d, vote %q and entries %d to %d", s.Identity, gotTerm, gotVote, first, last)
	}
	for index := first; index <= last; index++ {
		var got raft.Log
		err := s.GetLog(index, &got)
		if want := entry(index); err != nil || got.Index != index || got.Term != term || got.Type != want.Type || !bytes.Equal(got.Data, want.Data) || len(got.Extensions) > 0 {
			return errors.Join(fmt.Errorf("entry %d has index %d, term %d, type %v and data %.8x", index, got.Index, got.Term, got.Type, got.Data), err)
		}
	}
	return nil
}

// harms each spoil a file from an offset, for a length.
var harms = map[string]func(file *os.File, at int64, length int, random *rand.ChaCha8){
	"truncated": func(file *os.File, at int64, _ int, _ *rand.ChaCha8) { check(file.Truncate(at)) },
	"zeroed": func(file *os.File, at int64, length int, _ *rand.ChaCha8) {
		must(file.WriteAt(make([]byte, length), at))
	},
	"garbage": func(file *os.File, at int64, length int, random *rand.ChaCha8) {
		junk := make([]byte, length)
		must(random.Read(junk))
		must(file.WriteAt(junk, at))
	},
}

// eachHarm gives a directory with a whole state, and a way to spoil it, many times over.
func eachHarm(t *testing.T, try func(d *Dir, spoil func()) (noticed bool, err error)) {
	source := claim(t)
	check(fill(create(source)).bolt.Close())
	whole := must(os.ReadFile(source.db()))
	used := int64(len(bytes.TrimRight(whole, "\x00")))
	for name, harm := range harms {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d, seed, count := claim(t), rand.NewChaCha8([32]byte{name[0]}), 0
			random, path := rand.New(seed), d.db()
			for trial := range trials {
				check(errors.Join(d.Wipe(), os.Mkdir(d.folder(), 0o700), os.WriteFile(path, whole, 0o600)))
				at, length := random.Int64N(used), 1<<random.IntN(14)
				if page := int64(trial / 2 * os.Getpagesize()); page < used { // each page loses its head, and then only its length
					at, length = page+int64(trial%2*12), 512
				}
				noticed, err := try(d, func() {
					file := must(os.OpenFile(path, os.O_WRONLY, 0))
					harm(file, at, length, seed)
					check(file.Close())
				})
				if noticed {
					count++
				} else if err != nil {
					t.Errorf("%d bytes at %d went unnoticed: %v", length, at, err)
				}
			}
			if count == 0 {
				t.Error("no harm was ever noticed")
			}
		})
	}
}

func TestDamageAtRestIsRefusedOrHasChangedNothing(t *testing.T) {
	eachHarm(t, func(d *Dir, spoil func()) (bool, error) {
		spoil()
		s, err := d.Reopen()
		if err != nil {
			return true, nil
		}
		defer s.Close()
		s.Failed = func(error) {}
		return false, intact(s)
	})
}

func TestDamageInUseSilencesTheMemberOrHasChangedNothing(t *testing.T) {
	eachHarm(t, func(d *Dir, spoil func()) (silenced bool, err error) {
		s := must(d.Reopen())
		defer s.Close()
		s.Failed = func(error) { silenced = true }
		spoil()
		if err = intact(s); err == nil {
			err = errors.Join(s.StoreLog(entry(entries+1)), s.SetUint64(termKey, term+1), s.DeleteRange(1, entries/2))
		}
		return silenced, err
	})
}

// Raft panics at an error from either call, so each must seem to succeed.
func TestAFailingStoreSilencesTheMemberBeforeRaftHearsALie(t *testing.T) {
	for name, call := range map[string]func(*State) error{
		"a term":   func(s *State) error { return s.SetUint64(termKey, term+1) },
		"an entry": func(s *State) error { return s.GetLog(1, new(raft.Log)) },
	} {
		s, failures := fill(create(claim(t))), 0
		s.Failed = func(error) { failures++ }
		check(s.bolt.Close())
		if err := call(s); err != nil || failures != 1 {
			t.Errorf("%s gave %v, after %d failures were told", name, err, failures)
		}
		if s.StoreLog(entry(entries+1)) == nil || s.Set(voteKey, vote) == nil || failures != 1 {
			t.Errorf("after %s a write passed, or %d failures were told", name, failures)
		}
	}
}

func TestLongEntriesAndCompactionAreNotTakenForDamage(t *testing.T) {
	d, random := claim(t), rand.New(rand.NewPCG(1, 2))
	s := create(d)
	for index := uint64(1); index <= entries; index++ {
		check(s.StoreLog(&raft.Log{Index: index, Data: bytes.Repeat([]byte{'x'}, 1<<random.IntN(19))}))
		if index%8 == 0 {
			check(s.DeleteRange(must(s.FirstIndex()), index-3))
		}
	}
	check(s.bolt.Close())
	s = must(d.Reopen())
	defer s.Close()
	if first, last := s.span.ends(); first != entries-2 || last != entries {
		t.Errorf("it has entries %d to %d", first, last)
	}
}

func TestOnlyAnEntryThatShouldBeThereIsMissed(t *testing.T) {
	s, silenced := fill(create(claim(t))), false
	defer s.Close()
	s.Failed = func(error) { silenced = true }
	expect := func(held ...uint64) {
		t.Helper()
		for index := range uint64(2 * entries) {
			if err := s.GetLog(index, new(raft.Log)); silenced || errors.Is(err, raft.ErrLogNotFound) == slices.Contains(held, index) {
				t.Fatalf("with entries %v, number %d gave %v; silenced: %v", held, index, err, silenced)
			}
		}
	}
	check(errors.Join(s.DeleteRange(1, 10), s.DeleteRange(13, entries)))
	expect(11, 12)
	check(s.DeleteRange(11, 12))
	expect()
	check(s.StoreLogs([]*raft.Log{entry(60), entry(61)}))
	expect(60, 61)
	check(s.bolt.DeleteRange(61, 61))
	if err := s.GetLog(61, new(raft.Log)); err != nil || !silenced {
		t.Errorf("a lost entry gave %v; silenced: %v", err, silenced)
	}
}

func TestAWriteThatHangsSilencesTheMember(t *testing.T) {
	s := create(claim(t))
	defer s.Close()
	synctest.Test(t, func(t *testing.T) {
		failures := make(chan error, 1)
		s.Failed = func(err error) { failures <- err }
		check(s.write(func() error { time.Sleep(hungAfter - time.Second); return nil }))
		if time.Sleep(time.Minute); len(failures) > 0 {
			t.Fatalf("a slow write was taken for %v", <-failures)
		}
		check(s.write(func() error { t.Log(<-failures); return nil }))
		if synctest.Wait(); s.StoreLog(entry(1)) == nil {
			t.Error("a write passed after one had hung")
		}
	})
}
