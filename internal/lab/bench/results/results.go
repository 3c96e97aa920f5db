// Package results holds what the benchmark has measured, as it is stored, and the arithmetic that is done on it.
package results

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Version is that of the stored format.
const Version = 1

// Results has the latest run of each part. One that has never been run is nil.
type Results struct {
	Version    int         `json:"version"`
	Faults     *Faults     `json:"faults,omitempty"`
	Fleet      *Fleet      `json:"fleet,omitempty"`
	Growth     *Fleet      `json:"growth,omitempty"`
	Storm      *Storm      `json:"storm,omitempty"`
	Evaluation *Evaluation `json:"evaluation,omitempty"`
}

// Run says what a part was run with, and on what.
type Run struct {
	Date        string `json:"date"`
	Suture      string `json:"suture"`
	Kubernetes  string `json:"kubernetes,omitempty"`
	Descheduler string `json:"descheduler,omitempty"`
	Platform    string `json:"platform"`
	Cores       int    `json:"cores"`
	// Seed is what the lengths of outages and pauses were drawn from.
	Seed uint32 `json:"seed,omitempty"`
	// Load is the machine's load average over one minute, sampled through the part.
	Load Spread `json:"load"`
	// Unfinished counts the trials that were planned and have no result, since they failed or were interrupted.
	Unfinished int `json:"unfinished,omitempty"`
	// Note is what whoever ran it had to say, such as what else the machine was doing.
	Note string `json:"note,omitempty"`
}

// Read reads a file of results. One that does not exist has none.
func Read(path string) (Results, error) {
	r := Results{Version: Version}
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return r, nil
	}
	if err == nil {
		err = json.Unmarshal(text, &r)
	}
	if err == nil && r.Version != Version {
		err = fmt.Errorf("its version is %d, and this program knows only %d", r.Version, Version)
	}
	if err == nil && slices.ContainsFunc([]*Fleet{r.Fleet, r.Growth}, func(f *Fleet) bool { return f != nil && len(f.Replicas) == 0 }) {
		err = errors.New("it has a fleet with no replicas")
	}
	if err != nil {
		return Results{}, fmt.Errorf("reading the results in %s: %w", path, err)
	}
	return r, nil
}

// Write replaces the file whole, so that an interruption spoils nothing.
func (r Results) Write(path string) error {
	text, err := json.MarshalIndent(r, "", " ")
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o755)
	}
	if err == nil {
		err = os.WriteFile(path+".new", append(text, '\n'), 0o644)
	}
	if err == nil {
		err = os.Rename(path+".new", path)
	}
	if err != nil {
		return fmt.Errorf("writing the results to %s: %w", path, err)
	}
	return nil
}
