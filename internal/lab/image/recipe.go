package image

import (
	"archive/tar"
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Recipe describes an image that has busybox and some of the host's files.
type Recipe struct {
	Name string
	// Parts keep their paths, and bring the libraries that they load.
	Parts []Part
	// Programs are the host's paths of programs that go in /bin, with their libraries.
	Programs []string
	// Texts are more files, by their paths.
	Texts map[string]string
	// Path has the directories that follow /bin in PATH.
	Path []string
}

// Part is a file or a directory, and the Debian package that has it.
type Part struct{ Path, Package string }

// tree has an image's regular files, by their absolute paths.
type tree map[string][]byte

// Archive builds the image, in the form that ctr imports.
func (r Recipe) Archive(ctx context.Context) ([]byte, error) {
	files, err := r.gather(ctx)
	if err != nil {
		return nil, fmt.Errorf("building the image %s: %w", r.Name, err)
	}
	commands, err := exec.CommandContext(ctx, busybox.Path, "--list").Output()
	if err != nil {
		return nil, fmt.Errorf("listing busybox's commands: %w", err)
	}
	entries := []file{{header: tar.Header{Typeflag: tar.TypeDir, Name: "tmp/", Mode: 0o1777}}}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		entries = append(entries, regular(path[1:], files[path]))
	}
	for command := range strings.FieldsSeq(string(commands)) {
		if files["/bin/"+command] == nil {
			entries = append(entries, file{header: tar.Header{Typeflag: tar.TypeSymlink, Name: "bin/" + command, Linkname: busybox.Path}})
		}
	}
	return archive(r.Name, strings.Join(append([]string{"/bin"}, r.Path...), ":"), entries)
}

var busybox = Part{"/bin/busybox", "busybox-static"}

func (r Recipe) gather(ctx context.Context) (tree, error) {
	files := tree{}
	for _, part := range append([]Part{busybox}, r.Parts...) {
		if _, err := os.Stat(part.Path); err != nil {
			return nil, fmt.Errorf("%w; on Debian, run: apt-get install %s", err, part.Package)
		}
		if err := filepath.WalkDir(part.Path, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			return files.add(ctx, path, path)
		}); err != nil {
			return nil, err
		}
	}
	for _, program := range r.Programs {
		if err := files.add(ctx, "/bin/"+filepath.Base(program), program); err != nil {
			return nil, err
		}
	}
	for path, text := range r.Texts {
		files[path] = []byte(text)
	}
	return files, nil
}

var library = regexp.MustCompile(`(/\S+) \(0x`)

// add copies a file, or what it links to, and the libraries that it loads.
func (t tree) add(ctx context.Context, path, source string) (err error) {
	if t[path], err = os.ReadFile(source); err != nil || !bytes.HasPrefix(t[path], []byte("\x7fELF")) {
		return err
	}
	loaded, _ := exec.CommandContext(ctx, "ldd", source).Output() // it fails on a static program, which loads nothing
	for _, match := range library.FindAllStringSubmatch(string(loaded), -1) {
		if name := match[1]; t[name] == nil {
			if t[name], err = os.ReadFile(name); err != nil {
				return err
			}
		}
	}
	return nil
}
