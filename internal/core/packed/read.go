package packed

import (
	"encoding/binary"
	"encoding/hex"
	"math/bits"
	"reflect"
	"strings"
	"time"
)

// reader undoes a writer. The strings that it gives are parts of its own.
type reader struct {
	*Packer
	rest   string
	second int64
}

func (r *reader) take(n int) (taken string) {
	taken, r.rest = r.rest[:n], r.rest[n:]
	return taken
}

func (r *reader) count() uint64 {
	n, length := binary.Uvarint([]byte(r.rest[:min(len(r.rest), binary.MaxVarintLen64)]))
	r.take(length)
	return n
}

func (r *reader) number() int64 {
	n, length := binary.Varint([]byte(r.rest[:min(len(r.rest), binary.MaxVarintLen64)]))
	r.take(length)
	return n
}

func (r *reader) element(v reflect.Value) {
	if !flagged(v.Kind()) || r.count() != 0 {
		r.value(v)
	}
}

func (r *reader) value(v reflect.Value) {
	switch kind := v.Kind(); {
	case kind == reflect.String:
		v.SetString(r.text())
	case kind == reflect.Struct && v.Type() == timeType:
		t, _ := reflect.TypeAssert[*time.Time](v.Addr())
		*t = r.time()
	case kind == reflect.Struct:
		for set := r.count(); set != 0; set &= set - 1 {
			r.value(v.Field(bits.TrailingZeros64(set)))
		}
	case v.CanInt():
		v.SetInt(r.number())
	case v.CanUint():
		v.SetUint(r.count())
	case kind == reflect.Bool:
		v.SetBool(true)
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		r.element(v.Elem())
	case kind == reflect.Map:
		r.entries(v)
	default:
		r.list(v)
	}
}

func (r *reader) list(v reflect.Value) {
	n := int(r.count())
	if v.Kind() == reflect.Slice {
		v.Set(reflect.MakeSlice(v.Type(), n, n))
	}
	for i := range n {
		r.element(v.Index(i))
	}
}

func (r *reader) entries(v reflect.Value) {
	n := int(r.count())
	v.Set(reflect.MakeMapWithSize(v.Type(), n))
	key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
	for range n {
		value.SetZero()
		r.value(key)
		r.element(value)
		v.SetMapIndex(key, value)
	}
}

func (r *reader) text() string {
	switch n := r.count(); n % forms {
	case word:
		return words[n/forms]
	case uuid:
		text := make([]byte, 0, len(uuidLayout))
		for group := range strings.SplitSeq(uuidLayout, "-") {
			if len(text) > 0 {
				text = append(text, '-')
			}
			text = hex.AppendEncode(text, []byte(r.take(len(group)/2)))
		}
		return string(text)
	default:
		return r.take(int(n / forms))
	}
}

func (r *reader) time() time.Time {
	clock := r.count()
	if clock >= monotonic {
		return r.epochs[clock-monotonic].Add(time.Duration(r.number()))
	}
	r.second += r.number()
	t := time.Unix(r.second, int64(r.count()))
	if clock == utc {
		return t.UTC()
	}
	return t
}
