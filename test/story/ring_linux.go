package story

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"suture.dev/suture/internal/lab/cluster"
	"suture.dev/suture/internal/lab/netns"
	"suture.dev/suture/internal/lab/programs"
	"suture.dev/suture/internal/lab/ring"
)

// programVariable tells the enclosed test where suture has been built.
const programVariable = "SUTURE_TEST_PROGRAM"

// RingSuite has a ring in place of the one replica, on simulated nodes, in a network of its own.
type RingSuite struct {
	Suite
	Ring *ring.Ring
}

// Main is the body of a TestMain. It needs root.
func (s *RingSuite) Main(m *testing.M, settings ring.Settings) {
	if repeated() {
		return
	}
	ctx := context.Background()
	enclosure, err := netns.Enclosure(ctx)
	if errors.Is(err, netns.ErrNotEnclosed) {
		exitOn(withProgram(enclose))
		return
	}
	exitOn(err)
	exitOn(s.onStage(ctx, os.Getenv(programVariable), cluster.Simulated, nil, func(ctx context.Context) (err error) {
		if s.Ring, err = ring.Open(ctx, s.Stage, enclosure, settings); err != nil {
			return err
		}
		if err = s.Ring.Fill(ctx); err == nil {
			m.Run()
		}
		return errors.Join(err, s.Ring.Err(), s.Ring.Close())
	}))
}

// enclose first fetches what the test needs, since the enclosure has no way out. The test's files go beside the program,
// where they are removed from outside whatever it leaves mounted.
func enclose(ctx context.Context, program string) error {
	if _, err := programs.Fetch(ctx, os.Stderr, cluster.Simulated.Programs()...); err != nil {
		return err
	}
	return netns.Enclose(ctx, programVariable+"="+program, "TMPDIR="+filepath.Dir(program))
}
