// Package dist makes the files of a release: archives, an image, the chart, plain manifests, a krew manifest and their
// checksums. It needs no Docker, and the same programs give the same bytes. It is no part of the product.
package dist

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/version"

	"suture.dev/suture/internal/install/chart"
)

// The files whose names are the same in every release.
const (
	ImageFile     = "suture-image.tar"
	ManifestsFile = "suture.yaml"
	KrewFile      = "suture-krew.yaml"
	ChecksumsFile = "checksums.txt"
)

const (
	program  = "suture"
	homepage = "https://suture.dev"
)

// Release is one version of Suture.
type Release struct {
	// Version is SemVer, with no v.
	Version string
	// Programs has the path of each platform's program. Those for Linux go into the image too, and must be static.
	Programs map[Platform]string
	// Time is the date of every file. Zero is the start of 1970.
	Time time.Time
	// Revision is the commit, if it is known.
	Revision string
	// BaseURL is the folder from which krew is to fetch the archives. Empty is this version's, under the homepage.
	BaseURL string
}

// ArchiveFile names a platform's archive.
func (r Release) ArchiveFile(p Platform) string {
	return fmt.Sprintf("%s_%s_%s_%s.tar.gz", program, r.Version, p.OS, p.Arch)
}

// Check finds what Write would refuse, but for the programs, so that it can be done before they are compiled.
func (r Release) Check(dir string) error {
	parsed, err := version.ParseSemantic(r.Version)
	if err != nil || parsed.String() != r.Version || len(validation.IsValidLabelValue(r.Version)) > 0 {
		return fmt.Errorf("%q cannot be a version; give SemVer of at most 63 characters with no v and no +, such as 1.2.3", r.Version)
	}
	base, err := url.Parse(r.baseURL())
	if err != nil || !slices.Contains([]string{"http", "https"}, base.Scheme) || base.Host == "" || base.User != nil || strings.ContainsAny(r.BaseURL, "?# ") {
		return errors.New("the base URL must be a folder's, with no password or query, such as https://example.com/suture/v1.2.3")
	}
	_, err = earlierRelease(dir)
	return err
}

// Write puts the release in a folder, in place of any that it holds. If it fails to make a file, that one is left as it was.
func (r Release) Write(dir string) error {
	if err := r.Check(dir); err != nil {
		return err
	}
	if len(r.Programs) == 0 {
		return errors.New("a release needs a program for at least one platform")
	}
	source, err := chart.Load(r.Version)
	if err != nil {
		return err
	}
	return replace(dir, func(dir string) error {
		for _, platform := range r.platforms() {
			if err := r.writeArchive(dir, platform); err != nil {
				return fmt.Errorf("write the archive for %s: %w", platform, err)
			}
		}
		for _, write := range []func(string, chart.Chart) error{r.writeImage, r.writeChart, writeManifests, r.writeKrew} {
			if err := write(dir, source); err != nil {
				return err
			}
		}
		return nil
	})
}

func (r Release) platforms() []Platform {
	return slices.SortedFunc(maps.Keys(r.Programs), func(a, b Platform) int { return strings.Compare(a.String(), b.String()) })
}

func (r Release) date() time.Time { return time.Unix(max(r.Time.Unix(), 0), 0).UTC() }

func (r Release) baseURL() string {
	return strings.TrimRight(cmp.Or(r.BaseURL, homepage+"/releases/v"+r.Version), "/")
}
