package programs

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"sync"
	"testing"

	"golang.org/x/sync/errgroup"
)

// noting orders the notes of several callers, since the race detector cannot see that the file lock does.
var noting sync.Mutex

// recording is an origin that notes what it was asked for, and then fails with err.
func recording(asked *[]Name, err error) origin {
	return origin{key: "test", deliver: func(_ context.Context, scratch string, names []Name, _ io.Writer) (Dir, error) {
		noting.Lock()
		*asked = append(*asked, names...)
		noting.Unlock()
		for _, name := range names {
			if err := os.WriteFile(Dir(scratch).Path(name), nil, 0o755); err != nil {
				return "", err
			}
		}
		return Dir(scratch), err
	}}
}

func TestEachProgramIsFetchedOnce(t *testing.T) {
	c := cache{root: t.TempDir(), progress: io.Discard}
	var asked []Name
	var callers errgroup.Group
	for _, names := range [][]Name{{Etcd}, {Etcd}, {Etcd, Kubelet}, {Etcd, Kubelet}} {
		callers.Go(func() error {
			_, err := c.fetch(t.Context(), recording(&asked, nil), names)
			return err
		})
	}
	if err := callers.Wait(); err != nil {
		t.Fatal(err)
	}
	if want := []Name{Etcd, Kubelet}; !slices.Equal(asked, want) {
		t.Errorf("fetched %v, want %v", asked, want)
	}
}

func TestAnInterruptedFetchIsNotTrusted(t *testing.T) {
	c := cache{root: t.TempDir(), progress: io.Discard}
	var asked []Name
	if _, err := c.fetch(t.Context(), recording(&asked, context.Canceled), []Name{Etcd}); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v, want the interruption", err)
	}
	if _, err := c.fetch(t.Context(), recording(&asked, nil), []Name{Etcd}); err != nil {
		t.Fatal(err)
	}
	if len(asked) != 2 {
		t.Errorf("fetched %v, want etcd twice", asked)
	}
}

func TestTheStampedVersionIsThePinnedOne(t *testing.T) {
	if want := "k8s.io/kubernetes " + sourceKubernetes + " "; !bytes.Contains(pinnedMod, []byte(want)) {
		t.Errorf("pinned.mod does not require %s", want)
	}
	if want := "sigs.k8s.io/descheduler " + DeschedulerVersion; !bytes.Contains(deschedulerMod, []byte(want)) {
		t.Errorf("descheduler.mod does not require %s", want)
	}
}
