package packed

import (
	"encoding/binary"
	"encoding/hex"
	"math/bits"
	"reflect"
	"slices"
	"strings"
	"time"
)

type writer struct {
	*Packer
	bytes []byte
	// second is that of the latest time by the wall clock. The next is written from there, as they lie close together.
	second int64
}

func (w *writer) count(n uint64) { w.bytes = binary.AppendUvarint(w.bytes, n) }
func (w *writer) number(n int64) { w.bytes = binary.AppendVarint(w.bytes, n) }

// element writes a value that is no field of a struct.
func (w *writer) element(v reflect.Value) {
	if flagged(v.Kind()) {
		if v.IsZero() {
			w.count(0)
			return
		}
		w.count(1)
	}
	w.value(v)
}

// value takes none that is false or nil.
func (w *writer) value(v reflect.Value) {
	switch kind := v.Kind(); {
	case kind == reflect.String:
		w.text(v.String())
	case kind == reflect.Struct && v.Type() == timeType:
		t, _ := reflect.TypeAssert[time.Time](v)
		w.time(t)
	case kind == reflect.Struct:
		w.fields(v)
	case v.CanInt():
		w.number(v.Int())
	case v.CanUint():
		w.count(v.Uint())
	case kind == reflect.Bool: // that it is here says all
	case kind == reflect.Pointer:
		w.element(v.Elem())
	case kind == reflect.Slice || kind == reflect.Array:
		w.count(uint64(v.Len()))
		for i := range v.Len() {
			w.element(v.Index(i))
		}
	case kind == reflect.Map:
		w.entries(v)
	}
}

// fields has a bit for each that is not zero, and then those.
func (w *writer) fields(v reflect.Value) {
	var set uint64
	for i := range v.NumField() {
		if !v.Field(i).IsZero() {
			set |= 1 << i
		}
	}
	for w.count(set); set != 0; set &= set - 1 {
		w.value(v.Field(bits.TrailingZeros64(set)))
	}
}

// entries are those of a map by strings, in the order of its keys.
func (w *writer) entries(v reflect.Value) {
	w.count(uint64(v.Len()))
	keys := v.MapKeys()
	slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
	for _, key := range keys {
		w.value(key)
		w.element(v.MapIndex(key))
	}
}

func (w *writer) text(s string) {
	if i := slices.Index(words, s); i >= 0 {
		w.count(uint64(i)*forms + word)
	} else if isUUID(s) {
		w.count(uuid)
		for part := range strings.SplitSeq(s, "-") {
			w.bytes, _ = hex.AppendDecode(w.bytes, []byte(part)) // its digits have been checked
		}
	} else {
		w.count(uint64(len(s))*forms + literal)
		w.bytes = append(w.bytes, s...)
	}
}

func isUUID(s string) bool {
	if len(s) != len(uuidLayout) {
		return false
	}
	for i, c := range []byte(s) {
		if digit := ('0' <= c && c <= '9') || ('a' <= c && c <= 'f'); (uuidLayout[i] == '-' && c != '-') || (uuidLayout[i] != '-' && !digit) {
			return false
		}
	}
	return true
}

// time keeps a monotonic reading exactly, so that no step of the wall clock moves a timer, and the wall clock's
// that goes with it to within a millisecond. A time in a zone of its own comes back in UTC.
func (w *writer) time(t time.Time) {
	if t != t.Round(0) { // only == sees a monotonic reading
		epoch := w.epochOf(t)
		w.count(monotonic + uint64(epoch))
		w.number(int64(t.Sub(w.epochs[epoch])))
		return
	}
	if t.Location() == time.Local {
		w.count(local)
	} else {
		w.count(utc)
	}
	w.number(t.Unix() - w.second)
	w.second = t.Unix()
	w.count(uint64(t.Nanosecond()))
}

func (p *Packer) epochOf(t time.Time) int {
	i := slices.IndexFunc(p.epochs, func(epoch time.Time) bool {
		return (t.Sub(epoch) - t.Round(0).Sub(epoch)).Abs() < time.Millisecond
	})
	if i < 0 {
		i, p.epochs = len(p.epochs), append(p.epochs, t)
	}
	return i
}
