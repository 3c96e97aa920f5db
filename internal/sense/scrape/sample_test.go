package scrape

import (
	"fmt"
	"strings"
	"testing"

	"github.com/prometheus/common/expfmt"
	prommodel "github.com/prometheus/common/model"
)

func ownReading(line string) (reading string, err error) {
	err = samples(strings.NewReader("m"+line+"\n"), []string{"m"}, func(s *sample) error {
		reading = fmt.Sprintf("%q %q %v %d", s.label("a"), s.label("b"), s.value, s.stamp)
		return nil
	})
	return reading, err
}

func FuzzASampleReadsAsPrometheusReadsIt(f *testing.F) {
	for _, line := range []string{
		` 1`, "\t-1.5e3\t-7", `{} NaN`, `{a="x"} +Inf 1700000000000`, ` { a = "x y" , b = "" , } 2`, `{a="\\n\n\"}",b="é,{="}3`, `{"b"="1","c.d"="2"} 1`,
	} {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		got, err := ownReading(line)
		parser := expfmt.NewTextParser(prommodel.UTF8Validation)
		families, refusal := parser.TextToMetricFamilies(strings.NewReader("m" + line + "\n"))
		if refusal != nil || families["m"] == nil || strings.Contains(line, "\n") {
			t.Skip()
		}
		m, labels := families["m"].GetMetric()[0], map[string]string{}
		for _, pair := range m.GetLabel() {
			labels[pair.GetName()] = pair.GetValue()
		}
		if want := fmt.Sprintf("%q %q %v %d", labels["a"], labels["b"], m.GetUntyped().GetValue(), m.GetTimestampMs()); got != want {
			t.Errorf("got %s and %v, want %s", got, err, want)
		}
	})
}

func TestAMalformedSampleIsRefused(t *testing.T) {
	for _, line := range []string{
		``, ` x`, ` 1 1.5`, ` 1 2 3`, `{`, `{} `, `{a} 1`, `{a=x} 1`, `{="x"} 1`, `{a="x} 1`, `{a="x\"} 1`, `{a="x" b="y"} 1`, `{,} 1`, `{a="x",,} 1`, `{a="x" 1`, "{a=\"\xff\"} 1",
	} {
		if got, err := ownReading(line); err == nil {
			t.Errorf("m%s gave %s", line, got)
		}
	}
}

func TestASampleIsReadWithoutAllocating(t *testing.T) {
	var s sample
	line := []byte(`{container="app",id="/kubepods/a",pod="web"} 12345.678 1700000000000`)
	if n := testing.AllocsPerRun(10, func() { s.read(line) }); n > 0 {
		t.Errorf("it allocates %.0f times", n)
	}
}
