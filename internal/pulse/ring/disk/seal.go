package disk

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/hashicorp/raft"
)

// BoltDB has no checksum for its values. Raft would act on a damaged one, pass it on to its peers, or panic at it.

var errUnsealed = errors.New("its checksum is wrong")

// seal gives a value with a checksum after it, which also covers what the value goes with.
func seal(value []byte, with ...[]byte) []byte {
	sum := crc32.ChecksumIEEE(value)
	for _, part := range with {
		sum = crc32.Update(sum, crc32.IEEETable, part)
	}
	return binary.BigEndian.AppendUint32(slices.Clip(value), sum)
}

func unseal(sealed []byte, with ...[]byte) ([]byte, error) {
	value := sealed[:max(len(sealed)-crc32.Size, 0)]
	if !bytes.Equal(seal(value, with...), sealed) {
		return nil, errUnsealed
	}
	return value, nil
}

// sealEntry gives a copy, since Raft is still using the entry.
func sealEntry(log raft.Log) *raft.Log {
	log.Extensions = seal(log.Extensions, heading(log.Index, &log), log.Data)
	return &log
}

func unsealEntry(index uint64, log *raft.Log) (err error) {
	if log.Extensions, err = unseal(log.Extensions, heading(index, log), log.Data); err != nil {
		return fmt.Errorf("read entry %d: %w", index, err)
	}
	return nil
}

func heading(key uint64, log *raft.Log) []byte {
	return fmt.Appendf(nil, "%d %d %d %d ", key, log.Index, log.Term, log.Type)
}
