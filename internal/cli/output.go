// Package cli is the suture command.
package cli

import (
	"encoding/json"
	"io"
	"time"

	"suture.dev/suture/internal/core/report"
)

// document is a report that can be printed either way.
type document interface{ Text() string }

func (a *app) print(out io.Writer, doc document) error {
	if a.output == "json" {
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		return encoder.Encode(doc)
	}
	text := doc.Text()
	if graph, is := doc.(report.Graph); is && a.output == "dot" {
		text = graph.Dot()
	}
	_, err := io.WriteString(out, text)
	return err
}

func receipt(objects []report.Object, messages ...string) report.Receipt {
	return report.Receipt{Header: report.NewHeader(time.Now(), nil), Objects: append([]report.Object{}, objects...), Messages: messages}
}

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }
