package evaluate

import (
	"cmp"
	"context"
	"errors"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/pulse/window"
)

// Sleep is what carries out its part of a Plan. It shares nothing with healing, so that it can keep no repair waiting.
type Sleep struct {
	// Moves and Writes are apart, so that no flood of statuses keeps a wake waiting.
	Moves, Writes Crew
	Recorder      SleepRecorder
	Move          func(context.Context, []model.Move, window.Window) error
	Tell          func(model.SleepNews)
}

// SleepRecorder writes SleepRecords, and the statuses of SleepInfos.
type SleepRecorder interface {
	WriteSleepRecord(context.Context, model.SleepDecision) error
	WriteSleepStatus(context.Context, model.SleepStanding) error
}

// tend starts one errand for all that is to be done in a dormitory.
func (l *Loop) tend(term context.Context, d model.SleepDecision, w window.Window) {
	if d.Empty() {
		return
	}
	crew, errand := l.Sleep.Writes, model.Errand{Starts: len(d.Moves) > 0}
	if errand.Starts {
		crew = l.Sleep.Moves
	}
	l.errands.start(crew, d.Dormitory.Subject, errand, func() {
		moved := l.Sleep.Move(term, d.Moves, w)
		l.settle(d.Dormitory.Subject, cmp.Or(l.recordSleep(term, d), moved))
	})
}

// recordSleep makes writes that are each safe without the others, so one that fails stops none.
func (l *Loop) recordSleep(term context.Context, d model.SleepDecision) (failure error) {
	try := func(news []model.SleepNews, write func(context.Context) error) {
		ctx, cancel := context.WithTimeout(term, policy.WindowLength)
		defer cancel()
		switch err := write(ctx); {
		case err == nil:
			for _, one := range news {
				l.Sleep.Tell(one)
			}
		case !errors.Is(err, model.ErrStale): // which brings the object as it is, and so an evaluation
			failure = errors.Join(failure, err)
		}
	}
	if d.Record != nil || d.RemoveRecord {
		try(d.News, func(ctx context.Context) error { return l.Sleep.Recorder.WriteSleepRecord(ctx, d) })
	}
	for _, s := range d.Standings {
		if s.Changed {
			try(s.News, func(ctx context.Context) error { return l.Sleep.Recorder.WriteSleepStatus(ctx, s) })
		}
	}
	return failure
}
