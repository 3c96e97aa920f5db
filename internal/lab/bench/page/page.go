// Package page writes the manual's page on performance, and its plots, from the benchmark's results alone.
package page

import (
	"bytes"
	_ "embed" // for the page's text
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"text/template"

	"suture.dev/suture/internal/lab/bench/results"
)

//go:embed performance.md.tmpl
var text string

var page = template.Must(template.New("page").Funcs(template.FuncMap{
	"name": nameOf, "title": titleOf, "figure": figure, "spread": spread, "number": number, "run": describe, "writes": listWrites,
	"tally": results.TallyOf, "spreadOf": results.SpreadOf,
	"contenders": func() []results.Contender { return results.Contenders },
	"curable":    func() []results.Fault { return results.Curable },
	"allFaults":  func() []results.Fault { return slices.Concat(results.Curable, results.Hopeless) },
	"minutes":    func(seconds float64) float64 { return seconds / 60 },
}).Parse(text))

// ResultsPath gives where the results are kept, under the directory of the page.
func ResultsPath(docs string) string { return filepath.Join(docs, "performance", "results.json") }

// Files gives the page and its plots, by their paths under the page's directory. A plot with nothing to show is nil.
func Files(r results.Results) (map[string][]byte, error) {
	var markdown bytes.Buffer
	errs := []error{page.Execute(&markdown, r)}
	files := map[string][]byte{"performance.md": markdown.Bytes()}
	for name, p := range map[string]plot{"recovery": recovery(r.Faults), "fruitless": fruitless(r.Faults), "memory": memory(r.Fleet, r.Growth)} {
		svg, err := p.draw()
		files[filepath.Join("performance", name+".svg")], errs = svg, append(errs, err)
	}
	return files, errors.Join(errs...)
}

// Write writes those files, beside the results.
func Write(docs string, r results.Results) error {
	files, err := Files(r)
	if err != nil {
		return err
	}
	for name, content := range files {
		if content != nil {
			err = os.WriteFile(filepath.Join(docs, name), content, 0o644)
		} else if err = os.Remove(filepath.Join(docs, name)); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return fmt.Errorf("writing the page: %w", err)
		}
	}
	return nil
}
