package story

import (
	"encoding/json"

	"suture.dev/suture/internal/core/report"
)

// Kubectl runs kubectl in the story's namespace.
func (s *Story) Kubectl(args ...string) string {
	s.T.Helper()
	out, err := s.Run(s.Context(), s.Cluster.Kubectl(), "", append([]string{"-n", s.Namespace}, args...)...)
	s.Must(err)
	return out
}

// CLI runs suture in the story's namespace.
func (s *Story) CLI(args ...string) string {
	s.T.Helper()
	out, err := s.Suture(s.Context(), append(args, "-n", s.Namespace)...)
	s.Must(err)
	return out
}

// JSON runs suture with -o json, and decodes what it prints.
func JSON[Document any](s *Story, args ...string) Document {
	s.T.Helper()
	var document Document
	s.Must(json.Unmarshal([]byte(s.CLI(append(args, "-o", "json")...)), &document))
	return document
}

// Show logs a command of the CLI with what it prints, and gives that.
func (s *Story) Show(args ...string) string {
	s.T.Helper()
	text := s.CLI(args...)
	s.T.Logf("suture %v\n%s", args, text)
	return text
}

// Doctor runs suture doctor, whose exit code must agree with its checks.
func (s *Story) Doctor(args ...string) (checkup report.Checkup) {
	s.T.Helper()
	out, err := s.Suture(s.Context(), append([]string{"doctor", "-o", "json"}, args...)...)
	if json.Unmarshal([]byte(out), &checkup) != nil || (err != nil) != (checkup.Summary.Failed > 0) {
		s.T.Fatalf("it printed %s\nand ended with %v", out, err)
	}
	return checkup
}
