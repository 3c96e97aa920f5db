package scrape

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/kube"
)

func TestAQueryGivesOneNumberOrSaysWhyNot(t *testing.T) {
	// The query is the reply's data, so it also shows that a query arrives as it was written.
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if query := r.URL.Query().Get("query"); strings.HasPrefix(query, "{") {
			_, _ = fmt.Fprintf(w, `{"status":"success","data":%s}`, query)
		} else {
			http.Error(w, "a private reply", map[string]int{"bad": http.StatusBadRequest, "down": http.StatusServiceUnavailable}[query])
		}
	}))
	defer server.Close()
	number, err := NewNumber(server.URL, "")
	if err != nil {
		t.Fatal(err)
	}
	const series = `{"metric":{"a":"&b=c"},"value":[1,"-2.5"]}`
	for query, want := range map[string]string{
		`{"resultType":"vector","result":[` + series + `]}`:                "-2.5",
		`{"resultType":"scalar","result":[1,"+Inf"]}`:                      "+Inf",
		`{"resultType":"scalar","result":[1,"NaN"]}`:                       "no number for now",
		`{"resultType":"vector","result":[]}`:                              "no number for now",
		`{"resultType":"vector","result":[` + series + "," + series + `]}`: "no number for now",
		`{"resultType":"matrix","result":[]}`:                              "unfit",
		`{"resultType":"vector","result":7}`:                               "Prometheus gave a malformed reply",
		"bad":                                                              "unfit",
		"down":                                                             "Prometheus answered with HTTP status 503",
	} {
		value, err := number(t.Context(), query)
		got := fmt.Sprint(value)
		switch {
		case errors.Is(err, model.ErrNoNumber):
			got = "no number for now"
		case kube.IsUnfit(err):
			got = "unfit"
		case err != nil:
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s: %s, not %s", query, got, want)
		}
	}
}
