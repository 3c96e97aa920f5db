package score_test

import (
	"math"
	"testing"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/core/score"
)

type readings map[model.Dimension]model.Reading

func (r readings) of(d model.Dimension) model.Reading { return r[d] }

func known(value float64) model.Reading { return model.Known(value, time.Time{}, "kubelet") }

func TestWhatIsUnknownHasNoPartInAScore(t *testing.T) {
	if s := score.Pressure(readings{model.TransmitDrops: known(1)}.of); s.Known || s.Why == "" {
		t.Errorf("with none of its dimensions, the score is %+v", s)
	}
	s := score.Pressure(readings{model.CPUThrottling: known(0.5), model.InodeExhaustion: known(0.86), model.MemoryStall: {Value: 1}}.of)
	if want := 1 - (1-0.4)*(1-0.5); math.Abs(s.Value-want) > 1e-9 || s.Source != string(model.InodeExhaustion) {
		t.Errorf("the score is %+v, and should be %v", s, want)
	}
}

func TestEachDimensionAloneCanMakeAScoreHigh(t *testing.T) {
	for d := range policy.Scales {
		for offset, want := range map[float64]bool{-0.001: false, 0.001: true} {
			r := readings{d: known(score.Threshold(d) + offset)}
			if high := score.High(score.Pressure(r.of)) || score.High(score.Partition(r.of)); high != want || score.Bad(d, r[d]) != want {
				t.Errorf("%s at %v: high is %v", d, r[d].Value, high)
			}
		}
	}
}
