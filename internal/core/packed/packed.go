// Package packed keeps a value in one short string, for what is held long and seldom read. That takes a fraction of the
// memory, and leaves the collector no pointer to follow. It is no stored format: only the Packer that made one can read it.
package packed

import (
	"reflect"
	"time"
)

// Value is a T. Equal values give equal strings, and the zero Value is none.
type Value[T any] string

// Packer is ready as it is, and is not safe for concurrent use.
type Packer struct {
	// epochs are readings of both the wall clock and the monotonic one, one for each time that they have parted.
	epochs []time.Time
	buffer []byte
	// checked has the types that it has packed.
	checked map[reflect.Type]bool
}

// Pack keeps nothing of the value that it is given. It panics at a type that it could not keep whole, whatever the value.
func Pack[T any](p *Packer, value *T) Value[T] {
	p.check(reflect.TypeFor[T]())
	w := writer{Packer: p, bytes: p.buffer[:0]}
	w.element(reflect.ValueOf(value).Elem())
	p.buffer = w.bytes
	return Value[T](w.bytes)
}

// Unpack gives a new copy, or nil for none.
func (v Value[T]) Unpack(p *Packer) *T {
	if v == "" {
		return nil
	}
	value := new(T)
	(&reader{Packer: p, rest: string(v)}).element(reflect.ValueOf(value).Elem())
	return value
}

// The forms of a string. Each goes with a number: a length, or a place among the words.
const (
	literal = iota
	word
	uuid
	forms
)

// words are those that nearly every object has.
var words = []string{
	"v1", "apps/v1", "Pod", "ReplicaSet", "Deployment", "StatefulSet", "Service", "Complete", "http", "app",
	"app.kubernetes.io/name", "app.kubernetes.io/instance", "app.kubernetes.io/component", "app.kubernetes.io/version",
	"app.kubernetes.io/part-of", "app.kubernetes.io/managed-by", "helm.sh/chart",
	"pod-template-hash", "controller-revision-hash", "statefulset.kubernetes.io/pod-name", "apps.kubernetes.io/pod-index",
	"node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable", "NoExecute", "NoSchedule",
}

const uuidLayout = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx"

// The clocks of a time. From monotonic on, each stands for an epoch.
const (
	utc = iota
	local
	monotonic
)

// flagged is true of the kinds whose zero has no form of its own. In a struct, the field's bit tells of it.
func flagged(kind reflect.Kind) bool {
	return kind == reflect.Bool || kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map
}

var timeType = reflect.TypeFor[time.Time]()
