// Package install puts Suture's manifests into a cluster, and checks a cluster against them.
package install

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"k8s.io/apimachinery/pkg/util/yaml"

	"suture.dev/suture/deploy"
)

// manifests decodes every document of the embedded files that match a pattern.
func manifests[T any](pattern string) ([]T, error) {
	names, err := fs.Glob(deploy.Manifests, pattern)
	if err != nil {
		return nil, err
	}
	var objects []T
	for _, name := range names {
		text, err := deploy.Manifests.ReadFile(name)
		if err != nil {
			return nil, err
		}
		for decoder := yaml.NewYAMLToJSONDecoder(bytes.NewReader(text)); ; {
			var object T
			if err := decoder.Decode(&object); errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				return nil, fmt.Errorf("read the embedded %s: %w", name, err)
			}
			objects = append(objects, object)
		}
	}
	return objects, nil
}
