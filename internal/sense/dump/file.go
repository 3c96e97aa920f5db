package dump

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	kyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"
)

const (
	// Stdin is the name that stands for standard input.
	Stdin = "-"
	// MaxJSONBytes is the size of the largest file of JSON.
	MaxJSONBytes = 1 << 30
	// MaxYAMLBytes is less, since a List is one document, and YAML's parser holds all of it as a tree.
	MaxYAMLBytes = 128 << 20
	// MaxManifestBytes is the size of the largest file of manifests, in either.
	MaxManifestBytes = 8 << 20
)

// form is what a file is expected to be.
type form struct {
	maxJSON, maxYAML int64
	// ahead is how much is read before any is parsed. A pipe that is past the limit within it is refused at once.
	ahead int
	// limit says how large it may be, and wanted is the advice for any file that is not what it should be.
	limit, wanted string
}

var (
	ofDumps = form{
		maxJSON: MaxJSONBytes, maxYAML: MaxYAMLBytes, ahead: 4 << 10,
		limit:  fmt.Sprintf("%d MiB of JSON, or %d MiB of YAML; dump with -o json, or one namespace at a time", MaxJSONBytes>>20, MaxYAMLBytes>>20),
		wanted: "is it cut short, compressed, or not from kubectl get -o yaml or -o json?",
	}
	ofManifests = form{
		maxJSON: MaxManifestBytes, maxYAML: MaxManifestBytes, ahead: MaxManifestBytes + 1,
		limit:  fmt.Sprintf("%d MiB; leave out the objects of other kinds", MaxManifestBytes>>20),
		wanted: `it must be YAML or JSON as kubectl apply takes it, with no template in it, and with quotes around a value that begins with *`,
	}
)

// Read gives each object of a YAML or JSON file to take, in order, and the items of a list one by one.
// No error repeats a value from the file, since any of them may be a secret.
func Read(name string, source io.Reader, take func(Object) error) error {
	return ofDumps.read(name, source, take)
}

// ReadManifests is Read for a file that people write, which is smaller and goes wrong in other ways.
func ReadManifests(name string, source io.Reader, take func(Object) error) error {
	return ofManifests.read(name, source, take)
}

func (f form) read(name string, source io.Reader, take func(Object) error) error {
	var size int64
	if name != Stdin {
		file, err := os.Open(name)
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }() // it was only read
		info, err := file.Stat()
		if err != nil {
			return err
		}
		source, size = file, info.Size()
	}
	// The library's one decoder for both is not strict: of two YAML files that were joined, it would keep the second.
	text := bufio.NewReaderSize(transform.NewReader(source, unicode.BOMOverride(unicode.UTF8.NewDecoder())), f.ahead)
	start, _ := text.Peek(text.Size()) // an error comes again with the next read
	limit, documents := f.maxYAML, yamlDocuments
	if kyaml.IsJSONBuffer(start) {
		limit, documents = f.maxJSON, jsonDocuments
	}
	if max(size, int64(len(start))) > limit {
		return f.unreadable(Called(name), &http.MaxBytesError{Limit: limit})
	}
	next := documents(http.MaxBytesReader(nil, io.NopCloser(text), limit))
	for count := 1; ; {
		place := fmt.Sprintf("%s, document %d", Called(name), count)
		switch value, err := next(); {
		case errors.Is(err, io.EOF) && count == 1:
			return fmt.Errorf("%s: it is empty; did the command that wrote it fail?", Called(name))
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return f.unreadable(place, err)
		case !empty(value):
			if err := f.open(place, value, list{}, take); err != nil {
				return err
			}
			count++
		}
	}
}

func jsonDocuments(text io.Reader) (next func() ([]byte, error)) {
	decoder := json.NewDecoder(text)
	return func() ([]byte, error) {
		var value json.RawMessage
		err := decoder.Decode(&value)
		if errors.Is(err, io.ErrUnexpectedEOF) {
			unfinished, _ := io.Copy(io.Discard, decoder.Buffered()) // from memory
			return nil, fmt.Errorf("%w after byte %d", err, decoder.InputOffset()+unfinished)
		}
		return value, err
	}
}

func yamlDocuments(text io.Reader) (next func() ([]byte, error)) {
	reader := kyaml.NewYAMLReader(bufio.NewReader(text))
	return func() ([]byte, error) {
		document, err := reader.Read()
		if err != nil {
			return nil, err
		}
		if err := guard(document); err != nil {
			return nil, err
		}
		return yaml.YAMLToJSONStrict(document)
	}
}

// Called is a file's name in a message.
func Called(name string) string {
	if name == Stdin {
		return "standard input"
	}
	return name
}
