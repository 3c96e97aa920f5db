package watch

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	apiwatch "k8s.io/apimachinery/pkg/watch"
)

func TestAGapInAWatchIsLagAndARoutineBreakIsNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := &line{resource: "pods"}
		w := &Watcher{lines: []*line{l}}
		open := func(err error) apiwatch.Interface {
			stream, _ := l.open(func() (apiwatch.Interface, error) { return apiwatch.NewFake(), err })
			return stream
		}
		expect := func(when string, lagging bool) {
			if err := w.Lagging(); (err != nil) != lagging {
				t.Errorf("%s: %v", when, err)
			}
		}
		expect("before the first watch", true)
		open(nil).Stop()
		stream := open(nil)
		expect("after a routine break", false)

		stream.Stop()
		time.Sleep(time.Minute)
		open(errors.New("connection refused"))
		expect("in a gap", true)
		open(nil)
		expect("just after it", true)
		time.Sleep(catchUp)
		expect("once it has caught up", false)

		l.beginList()
		expect("as a list begins", false)
		time.Sleep(longestBreak)
		expect("in a long one", true)
		l.endList()
		expect("after it", false)
	})
}
