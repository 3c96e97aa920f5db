package realnode

import (
	"bytes"
	"embed"
	"fmt"
	"os"
	"path/filepath"
	"text/template"

	"suture.dev/suture/internal/lab/image"
)

const (
	imageFile = "image.tar"
	// socket is in the node's own /run, and not where clients look for the host's containerd.
	socket = "/run/suture-lab/containerd.sock"
	// usualSocket is where cadvisor asks which pod a container belongs to.
	usualSocket = "/run/containerd/containerd.sock"
	// diskDir is the kubelet's root, and so what it calls the node's filesystem.
	diskDir = "kubelet"
)

//go:embed config
var configTemplates embed.FS

func (c Config) path(name string) string { return filepath.Join(c.Dir, name) }

// writeFiles fills the node's directory with its programs' configuration and the image.
func (c Config) writeFiles() error {
	if err := os.Mkdir(c.Dir, 0o700); err != nil {
		return err
	}
	templates, err := template.ParseFS(configTemplates, "config/*")
	if err != nil {
		return err
	}
	values := struct {
		Config
		Socket, Image, CNIDir, PodRange string
	}{c, socket, image.Name, cniDir(), podRange(c.Number)}
	for _, t := range templates.Templates() {
		var content bytes.Buffer
		if err := t.Execute(&content, values); err != nil {
			return err
		}
		if err := os.WriteFile(c.path(t.Name()), content.Bytes(), 0o600); err != nil {
			return err
		}
	}
	return c.writeImage()
}

func (c Config) writeImage() error {
	busybox, err := os.ReadFile(staticBusybox())
	if err != nil {
		return fmt.Errorf("reading busybox: %w", err)
	}
	archive, err := image.Archive(busybox)
	if err != nil {
		return err
	}
	return os.WriteFile(c.path(imageFile), archive, 0o600)
}
