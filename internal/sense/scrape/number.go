package scrape

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"

	prommodel "github.com/prometheus/common/model"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/kube"
)

// Number gives the one number of an instant query. Its error is a kube.Unfit if no later try would do better.
type Number func(ctx context.Context, query string) (float64, error)

// NewNumber checks the flags of the Prometheus that Runbooks may ask. It makes no call.
func NewNumber(address, tokenFile string) (Number, error) {
	if address+tokenFile == "" {
		return func(context.Context, string) (float64, error) {
			return 0, kube.Unfit{Err: errors.New("this install has no --runbook-prometheus-url to send a query to")}
		}, nil
	}
	p, err := openPrometheus("--runbook-prometheus", address, tokenFile)
	p.limit, p.refusals = 1<<20, map[status]fault{
		http.StatusBadRequest: "cannot parse the query", http.StatusUnauthorized: "refuses Suture's credentials; check --runbook-prometheus-token-file",
	}
	return p.number, err
}

func (p prometheus) number(ctx context.Context, query string) (float64, error) {
	var reply struct {
		Data struct {
			ResultType prommodel.ValueType
			Result     json.RawMessage
		}
	}
	switch err := p.get(ctx, p.asking(query), func(body io.Reader) error { return json.NewDecoder(body).Decode(&reply) }); {
	case errors.Is(err, status(http.StatusBadRequest)):
		return 0, kube.Unfit{Err: p.blame(err)}
	case err != nil:
		return 0, p.blame(err)
	}
	var scalar prommodel.Scalar
	var vector prommodel.Vector
	switch kind := reply.Data.ResultType; {
	case kind == prommodel.ValMatrix, kind == prommodel.ValString:
		return 0, kube.Unfit{Err: fmt.Errorf("the query gives a %s, and no number", kind)}
	case kind == prommodel.ValScalar && json.Unmarshal(reply.Data.Result, &scalar) == nil:
	case kind != prommodel.ValVector || json.Unmarshal(reply.Data.Result, &vector) != nil:
		return 0, p.blame(errMalformed)
	case len(vector) != 1 || vector[0] == nil || vector[0].Histogram != nil:
		return 0, fmt.Errorf("%w, but %d series", model.ErrNoNumber, len(vector))
	default:
		scalar.Value = vector[0].Value
	}
	if math.IsNaN(float64(scalar.Value)) {
		return 0, fmt.Errorf("%w, but NaN", model.ErrNoNumber)
	}
	return float64(scalar.Value), nil
}
