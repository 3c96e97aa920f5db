package scrape

import (
	"encoding/json"
	"errors"
	"io"
)

// maxPiece bounds a value that is read whole: a node's or a pod's part of a summary, or one series.
const maxPiece = 1 << 20

// A document is JSON that is read a piece at a time.
type document struct{ *json.Decoder }

// readJSON calls field for each key of the object that a reply is. It must read the key's value.
func readJSON(reply io.Reader, field func(d document, key string) error) error {
	source := &pieces{from: reply}
	d := document{json.NewDecoder(source)}
	source.used = d.InputOffset
	err := d.object(func(key string) error { return field(d, key) })
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errCutShort
	}
	if _, end := d.Token(); err == nil && !errors.Is(end, io.EOF) {
		return errMalformed
	}
	return err
}

func (d document) object(field func(key string) error) error {
	return d.within('{', func() error {
		token, err := d.Token()
		if err != nil {
			return err
		}
		key, _ := token.(string) // the decoder lets nothing else stand here
		return field(key)
	})
}

// within calls each for the members of an object or array. A null has none.
func (d document) within(opening json.Delim, each func() error) error {
	token, err := d.Token()
	if err != nil || token == nil {
		return err
	}
	if token != opening {
		return errMalformed
	}
	for d.More() {
		if err := each(); err != nil {
			return err
		}
	}
	_, err = d.Token()
	return err
}

// skip gives the decoder nowhere to put a value. It says so once it has checked the value, which it then neither reads
// again nor copies; and most of a summary is skipped.
func (d document) skip() error {
	err := d.Decode((*json.RawMessage)(nil))
	if _, nowhere := errors.AsType[*json.InvalidUnmarshalError](err); nowhere {
		return nil
	}
	return err
}

// pieces keeps a decoder from reading far beyond what it has used, since it buffers each value whole.
type pieces struct {
	from io.Reader
	read int64
	used func() int64
}

func (p *pieces) Read(into []byte) (int, error) {
	room := maxPiece - (p.read - p.used())
	if room <= 0 {
		return 0, errEnormous
	}
	n, err := p.from.Read(into[:min(int64(len(into)), room)])
	p.read += int64(n)
	return n, err
}
