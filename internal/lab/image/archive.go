package image

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"fmt"
	"runtime"
)

// file is an entry of a tar archive.
type file struct {
	header  tar.Header
	content []byte
}

// Archive builds the image around a statically linked busybox, in the form that ctr imports.
// Its default command sleeps, so it also serves as the pods' sandbox image.
func Archive(busybox []byte) ([]byte, error) { return archive(Name, "/bin", rootFiles(busybox)) }

func archive(name, path string, files []file) ([]byte, error) {
	layer, err := pack(files)
	if err != nil {
		return nil, err
	}
	config := fmt.Appendf(nil, `{"architecture": %q, "os": "linux",
		"config": {"Cmd": ["sleep", "2147483647"], "Env": [%q]},
		"rootfs": {"type": "layers", "diff_ids": ["sha256:%x"]}}`, runtime.GOARCH, "PATH="+path, sha256.Sum256(layer))
	manifest := fmt.Appendf(nil, `[{"Config": "config.json", "RepoTags": [%q], "Layers": ["layer.tar"]}]`, name)
	return pack([]file{regular("manifest.json", manifest), regular("config.json", config), regular("layer.tar", layer)})
}

func rootFiles(busybox []byte) []file {
	files := []file{
		{header: tar.Header{Typeflag: tar.TypeDir, Name: "bin/", Mode: 0o755}},
		{header: tar.Header{Typeflag: tar.TypeDir, Name: "tmp/", Mode: 0o1777}},
		regular("bin/busybox", busybox),
		regular("bin/"+Serve, serveScript),
	}
	for _, applet := range applets {
		files = append(files, file{header: tar.Header{Typeflag: tar.TypeSymlink, Name: "bin/" + applet, Linkname: "busybox"}})
	}
	return files
}

func regular(name string, content []byte) file {
	return file{tar.Header{Typeflag: tar.TypeReg, Name: name, Mode: 0o755, Size: int64(len(content))}, content}
}

func pack(files []file) ([]byte, error) {
	var packed bytes.Buffer
	w := tar.NewWriter(&packed)
	for _, f := range files {
		if err := w.WriteHeader(&f.header); err != nil {
			return nil, fmt.Errorf("packing %s: %w", f.header.Name, err)
		}
		if _, err := w.Write(f.content); err != nil {
			return nil, fmt.Errorf("packing %s: %w", f.header.Name, err)
		}
	}
	if err := w.Close(); err != nil {
		return nil, fmt.Errorf("packing the image: %w", err)
	}
	return packed.Bytes(), nil
}
