package obstacle

import (
	"encoding/json"
	"errors"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// Objection takes the values out of the API server's refusal of an invalid object, which may quote all of it, env included.
// Any other error stays as it is.
func Objection(err error) error {
	refusal, refused := errors.AsType[*apierrors.StatusError](err)
	if !refused || !apierrors.IsInvalid(err) || refusal.ErrStatus.Details == nil || len(refusal.ErrStatus.Details.Causes) == 0 {
		return err
	}
	var faults []string
	for _, cause := range refusal.ErrStatus.Details.Causes {
		faults = append(faults, strings.TrimPrefix(cause.Field+": "+withoutValue(cause.Message), ": "))
	}
	bare := *refusal
	bare.ErrStatus.Message = "it would be invalid: " + strings.Join(faults, "; ")
	return &bare
}

func withoutValue(message string) string {
	message, _, _ = strings.Cut(message, "\n") // a diff follows
	kind, rest, _ := strings.Cut(message, ": ")
	if !strings.HasSuffix(kind, " value") || kind == "Required value" {
		return message
	}
	value := json.NewDecoder(strings.NewReader(rest))
	if value.Decode(new(json.RawMessage)) != nil {
		return kind
	}
	return kind + rest[value.InputOffset():]
}
