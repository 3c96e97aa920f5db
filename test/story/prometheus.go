package story

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/common/model"
)

// Scraping is what a Prometheus is to do. Each field may be left out.
type Scraping struct {
	// Jobs are its scrape_configs, each in YAML's flow style. Job makes a simple one.
	Jobs []string
	// Rules is the text of a rule file.
	Rules string
	// Alertmanager is told of its alerts.
	Alertmanager *Monitor
	// Interval is that of scrapes and of rules. The default is a second.
	Interval time.Duration
}

// Job scrapes /metrics at some addresses, and labels their series with a namespace, as a ServiceMonitor does.
func Job(name, namespace string, targets ...string) string {
	return fmt.Sprintf(`{job_name: %q, static_configs: [{targets: ["%s"], labels: {namespace: %q}}]}`, name, strings.Join(targets, `", "`), namespace)
}

// Prometheus is a Monitor that answers queries.
type Prometheus struct {
	*Monitor
	began time.Time
}

// StartPrometheus returns when it answers queries. It takes up its targets and its Alertmanager some 5 s later.
func StartPrometheus(t testing.TB, in Network, s Scraping) *Prometheus {
	t.Helper()
	p := &Prometheus{Monitor: newMonitor(t, in), began: time.Now()}
	alertmanagers := ""
	if s.Alertmanager != nil {
		alertmanagers = fmt.Sprintf(`{static_configs: [{targets: [%q]}]}`, s.Alertmanager.Address)
	}
	config := fmt.Sprintf(`{global: {scrape_interval: %[1]s, evaluation_interval: %[1]s}, rule_files: [%q], alerting: {alertmanagers: [%s]}, scrape_configs: [%s]}`,
		model.Duration(cmp.Or(s.Interval, time.Second)), p.write("rules.yaml", s.Rules), alertmanagers, strings.Join(s.Jobs, ", "))
	// An alert that fires before the Alertmanager has been taken up would otherwise wait a minute.
	p.start("prometheus", config, "--storage.tsdb.path="+filepath.Join(p.dir, "data"), "--rules.alert.resend-delay=5s")
	return p
}

// Ask gives the series that have a number: now, or at any time since Prometheus started.
func (p *Prometheus) Ask(ctx context.Context, expr string, instant bool) (model.Matrix, error) {
	from, now := p.began.Unix(), time.Now().Unix()
	if instant {
		from = now
	}
	form := url.Values{"query": {expr}, "start": {strconv.FormatInt(from, 10)}, "end": {strconv.FormatInt(now, 10)}, "step": {"2s"}}
	body, err := p.Get(ctx, "/api/v1/query_range?"+form.Encode())
	if err != nil {
		return nil, err
	}
	var answer struct{ Data struct{ Result model.Matrix } }
	err = json.Unmarshal([]byte(body), &answer)
	number := func(s model.SamplePair) bool {
		return !math.IsNaN(float64(s.Value)) && !math.IsInf(float64(s.Value), 0)
	}
	return slices.DeleteFunc(answer.Data.Result, func(s *model.SampleStream) bool { return !slices.ContainsFunc(s.Values, number) }), err
}

// Await waits until each expression has data. It is given the test, as parallel ones may share a Prometheus.
func (p *Prometheus) Await(t testing.TB, exprs ...string) {
	t.Helper()
	for _, expr := range exprs {
		p.await(t, expr, func(ctx context.Context) error {
			series, err := p.Ask(ctx, expr, true)
			if err == nil && len(series) == 0 {
				return errors.New("it has no data")
			}
			return err
		})
	}
}

// Never fails the test if an expression has had data at any time.
func (p *Prometheus) Never(t testing.TB, expr string) {
	t.Helper()
	if series, err := p.Ask(t.Context(), expr, false); err != nil || len(series) > 0 {
		t.Errorf("%s gives %v (%v)", expr, series, err)
	}
}
