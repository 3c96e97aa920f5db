package disk

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/hashicorp/raft"
	raftboltdb "github.com/hashicorp/raft-boltdb/v2"
	"go.etcd.io/bbolt"

	"suture.dev/suture/internal/core/model"
)

const (
	version     = 1
	dbFile      = "raft.db"
	lockTimeout = time.Second
)

var identityKey = []byte("SutureIdentity")

// Identity says whose state it is. It is kept in Raft's own file, so that it cannot outlive the votes that it cast.
type Identity struct {
	Version int        `json:"v"`
	Ring    model.Ring `json:"ring"`
	// Address is member@host:port.
	Address string `json:"address"`
}

// State is one member's.
type State struct {
	Identity
	*Store
	Snapshots raft.SnapshotStore
}

// Create wipes the directory, and starts a new member's state there.
func (d *Dir) Create(ring model.Ring, address string) (*State, error) {
	if err := d.Wipe(); err != nil {
		return nil, err
	}
	return d.open(func(s *State) error {
		s.Identity = Identity{Version: version, Ring: ring, Address: address}
		text, err := json.Marshal(s.Identity)
		if err != nil {
			return err
		}
		return s.writeValue(identityKey, text)
	})
}

// Reopen gives the state that an earlier process left, once all of it has been read. It is nil if there is none.
func (d *Dir) Reopen() (*State, error) {
	switch err := checkPages(d.db()); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("open the ring's state in %s: %w", d.folder(), err)
	}
	return d.open(func(s *State) error {
		if err := s.readValues(); err != nil {
			return err
		}
		if json.Unmarshal(s.values.byKey[string(identityKey)], &s.Identity) != nil || s.Version != version {
			return errors.New("it is in a format that this release does not know")
		}
		return s.readLog()
	})
}

func (d *Dir) open(prepare func(*State) error) (*State, error) {
	s := &State{Store: &Store{path: d.db()}}
	err := Shield(func() (err error) {
		if err = os.MkdirAll(d.folder(), 0o700); err != nil {
			return err
		}
		if s.Snapshots, err = raft.NewFileSnapshotStore(d.folder(), 1, io.Discard); err != nil {
			return err
		}
		s.bolt, err = raftboltdb.New(raftboltdb.Options{Path: d.db(), BoltOptions: &bbolt.Options{Timeout: lockTimeout}})
		if err != nil {
			return err
		}
		return prepare(s)
	})
	if err != nil {
		s.Close()
		return nil, fmt.Errorf("open the ring's state in %s: %w", d.folder(), err)
	}
	return s, nil
}
