// Package chart renders the embedded chart with Helm's own engine, so that suture install, the plain manifests and Helm agree.
package chart

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	helm "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/engine"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/deploy"
)

// Chart is the chart of one version of Suture.
type Chart struct{ *helm.Chart }

// Load gives the chart whose image has the version for its tag.
func Load(version string) (Chart, error) {
	var files []*archive.BufferedFile
	for from, to := range map[string]string{"chart": ".", "crds": "definitions", "sleep": "sleep"} {
		err := fs.WalkDir(deploy.Manifests, from, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			data, err := deploy.Manifests.ReadFile(name)
			files = append(files, &archive.BufferedFile{Name: path.Join(to, strings.TrimPrefix(name, from)), Data: data})
			return err
		})
		if err != nil {
			return Chart{}, err
		}
	}
	slices.SortFunc(files, func(a, b *archive.BufferedFile) int { return strings.Compare(a.Name, b.Name) })
	loaded, err := loader.LoadFiles(files)
	if err != nil {
		return Chart{}, fmt.Errorf("load the embedded chart: %w", err)
	}
	loaded.Metadata.AppVersion = version
	return Chart{loaded}, nil
}

// templates gives the text of each template, by its file's name.
func (c Chart) templates(values Values) (map[string]string, error) {
	release := common.ReleaseOptions{Name: c.Name(), Namespace: v1alpha1.SystemNamespace, IsInstall: true}
	scope, err := util.ToRenderValues(c.Chart, values, release, common.DefaultCapabilities)
	if err != nil {
		return nil, refusal(err)
	}
	rendered, err := engine.Render(c.Chart, scope)
	if err != nil {
		return nil, fmt.Errorf("render the chart: %w", err)
	}
	texts := map[string]string{}
	for name, text := range rendered {
		if text = strings.TrimPrefix(strings.TrimSpace(text), separator); text != "" && path.Ext(name) == ".yaml" {
			texts[path.Base(name)] = text + "\n"
		}
	}
	return texts, nil
}

const (
	separator = "---\n"
	// namespace is no part of the chart, since GitOps tools and Helm make their own.
	namespace = `apiVersion: v1
kind: Namespace
metadata:
  name: ` + v1alpha1.SystemNamespace + `
  labels: {pod-security.kubernetes.io/enforce: restricted}
`
)

// Manifests gives what kubectl can apply: the namespace, and then all of the chart but Helm's hook.
func (c Chart) Manifests(values Values) (string, error) {
	texts, err := c.templates(values)
	if err != nil {
		return "", err
	}
	delete(texts, "uninstall.yaml")
	// The policies bind the account before it has any permission, and the replicas start once they have all that they need.
	rank := map[string]int{"crds.yaml": -2, "confinement.yaml": -1, "sleep-confinement.yaml": -1, "deployment.yaml": 1}
	names := slices.Sorted(maps.Keys(texts))
	slices.SortStableFunc(names, func(a, b string) int { return rank[a] - rank[b] })
	documents := []string{namespace}
	for _, name := range names {
		documents = append(documents, texts[name])
	}
	return strings.Join(documents, separator), nil
}
