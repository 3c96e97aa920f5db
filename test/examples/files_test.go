//go:build e2e

package examples_test

import (
	"os"
	"regexp"
	"strings"

	"suture.dev/suture/test/story"
)

// edits has texts, and what is to take the place of each.
type edits map[string]string

var (
	duration  = regexp.MustCompile(`\b\d+[smh]\b`)
	imageName = regexp.MustCompile(`image: \S+`)
	ruleBlock = regexp.MustCompile("(?s)```yaml\ngroups:\n(.*?)```")
)

func read(s *story.Story, path string) string {
	s.T.Helper()
	text, err := os.ReadFile(path)
	s.Must(err)
	return string(text)
}

func (e edits) on(s *story.Story, text string) string {
	s.T.Helper()
	var pairs []string
	for from, to := range e {
		if !strings.Contains(text, from) {
			s.T.Fatalf("there is no %q to replace", from)
		}
		pairs = append(pairs, from, to)
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// shorten holds a story to the example as it is published, but for its durations.
func shorten(s *story.Story, text string, shorter edits) string {
	s.T.Helper()
	edited := shorter.on(s, text)
	if duration.ReplaceAllString(edited, "") != duration.ReplaceAllString(text, "") {
		s.T.Fatalf("%v changes more than durations", shorter)
	}
	return edited
}

// alertRules gives the groups of the rule file on a page of the manual.
func alertRules(s *story.Story, page string, shorter edits) string {
	s.T.Helper()
	block := ruleBlock.FindStringSubmatch(read(s, "../../docs/examples/"+page+".md"))
	if block == nil {
		s.T.Fatalf("the page %s has no rule file", page)
	}
	return shorten(s, block[1], shorter)
}

// adopt applies a file of examples/, and waits until Suture finds nothing wrong with its Runbooks.
func (e *example) adopt(name string, shorter edits) {
	e.T.Helper()
	e.apply(shorten(e.Story, read(e.Story, "../../examples/"+name+".yaml"), shorter))
	e.Kubectl("wait", "runbooks", "--all", "--for=condition=Ready", "--timeout="+e.Patience.String())
}

// deploy applies a file of testdata/, with its blanks filled in.
func (e *example) deploy(name string, blanks edits) {
	e.T.Helper()
	e.apply(blanks.on(e.Story, read(e.Story, "testdata/"+name+".yaml")))
}

func (e *example) apply(manifests string) {
	e.T.Helper()
	_, err := e.Run(e.Context(), e.Cluster.Kubectl(), imageName.ReplaceAllString(manifests, "image: "+labImage), "apply", "-n", e.Namespace, "-f", "-")
	e.Must(err)
}
