package disk

import (
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"io"
	"os"
)

// pageHead and meta are laid out as in version 2 of BoltDB's format.
type pageHead struct {
	ID       uint64
	_, _     uint16 // its kind, and how many elements it has
	Overflow uint32
}

type meta struct {
	_                             [32]byte
	Freelist, Pages, Written, Sum uint64
}

// pages is a BoltDB file.
type pages struct{ io.ReaderAt }

// checkPages finds the damage that BoltDB meets with neither an error nor a panic. With one of its two meta pages lost
// it goes back a transaction, so that a vote is forgotten. And it frees a page of any length, until memory runs out.
// No write may be under way.
func checkPages(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // it is only read
	p := pages{file}
	latest, err := p.latestMeta()
	if err != nil {
		return err
	}
	if head, err := p.head(latest.Freelist); err != nil || head.ID != latest.Freelist {
		return damagedPage(latest.Freelist)
	}
	for id := uint64(2); id < latest.Pages; id++ {
		// One that does not begin with its own number is the rest of a long page, or is one that BoltDB refuses.
		if head, err := p.head(id); err != nil || head.ID == id && uint64(head.Overflow) >= latest.Pages {
			return damagedPage(id)
		}
	}
	return nil
}

func damagedPage(id uint64) error { return fmt.Errorf("page %d is damaged or cannot be read", id) }

func (p pages) page(id uint64) io.Reader {
	size := int64(os.Getpagesize())
	return io.NewSectionReader(p, int64(id)*size, size)
}

func (p pages) head(id uint64) (head pageHead, err error) {
	err = binary.Read(p.page(id), binary.NativeEndian, &head)
	return head, err
}

func (p pages) latestMeta() (latest meta, err error) {
	for id := range uint64(2) {
		var m meta
		text := make([]byte, binary.Size(pageHead{})+binary.Size(m))
		if _, err := io.ReadFull(p.page(id), text); err != nil {
			return meta{}, damagedPage(id)
		}
		text = text[binary.Size(pageHead{}):]
		sum := fnv.New64a()
		sum.Write(text[:len(text)-sum.Size()])
		if _, err := binary.Decode(text, binary.NativeEndian, &m); err != nil || m.Sum != sum.Sum64() {
			return meta{}, damagedPage(id)
		}
		if m.Written >= latest.Written {
			latest = m
		}
	}
	return latest, nil
}
