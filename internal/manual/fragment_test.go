package manual

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/sleep"
	"suture.dev/suture/internal/install/chart"
)

var firstKey = regexp.MustCompile(`(?m)^ *(\w+):`)

func TestEveryFragmentFitsWhereItBelongs(t *testing.T) {
	for _, p := range allPages(t) {
		for _, b := range p.blocks {
			if b.language != "yaml" {
				continue
			}
			if err := fit(b.text); err != nil {
				t.Errorf("%s: %v, in:\n%s", p.path, err, b.text)
			}
		}
	}
}

func TestAWrongFragmentIsFound(t *testing.T) {
	for _, text := range []string{
		"nodes: {rack: a}", "patches: [{target: {kind: Kiln}, patch: x}]", "metadata: {annotation: {}}",
		"env: [{name: A, value: 1}]", "extraArgs: [--intervall=1s]", "unheardOf: 1",
	} {
		if fit(text) == nil {
			t.Errorf("%s is found to fit", text)
		}
	}
}

// fit knows by its first key what a piece of YAML is a part of.
func fit(text string) error {
	switch key := strings.Trim(firstKey.FindString(text), " :"); key {
	case "apiVersion": // a whole object
		return nil
	case "groups", "route", "ignoreDifferences", "driftDetection": // for Prometheus, Alertmanager, Argo CD and Flux
		return yaml.UnmarshalStrict([]byte(text), &map[string]any{})
	case "metadata":
		return yaml.UnmarshalStrict([]byte(text), &metav1.PartialObjectMetadata{})
	case "nodes":
		return yaml.UnmarshalStrict([]byte(text), &v1alpha1.ClusterHealingPolicySpec{})
	case "patches":
		var spec kubegreen.SleepInfoSpec
		if err := yaml.UnmarshalStrict([]byte("weekdays: '*'\nsleepAt: '20:00'\n"+text), &spec); err != nil {
			return err
		}
		_, err := sleep.Check(spec)
		return err
	case "env", "extraArgs":
		return fitChart(text)
	default:
		return fmt.Errorf("this test does not know what %q is a part of", key)
	}
}

func fitChart(text string) error {
	var values chart.Values
	var flags struct{ ExtraArgs []string }
	c, err := chart.Load("dev")
	if err = errors.Join(err, yaml.Unmarshal([]byte(text), &values), yaml.Unmarshal([]byte(text), &flags)); err != nil {
		return err
	}
	_, err = c.Manifests(values)
	return errors.Join(err, parse(append([]string{"run"}, flags.ExtraArgs...)))
}
