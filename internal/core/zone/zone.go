// Package zone gives time zones by their IANA names. The standard library reads a file for each call, which an evaluation must not wait for.
package zone

import (
	"errors"
	"time"
	_ "time/tzdata" // for an image that has no zone files

	"k8s.io/utils/lru"
)

type answer struct {
	zone *time.Location
	err  error
}

// remembered has room for every zone that there is.
var remembered = lru.New(1024)

// Named gives UTC for no name. It refuses Local, which would differ from one replica to the next.
func Named(name string) (*time.Location, error) {
	if name == "Local" {
		return nil, errors.New("unknown time zone Local")
	}
	if a, known := remembered.Get(name); known {
		return a.(answer).zone, a.(answer).err
	}
	zone, err := time.LoadLocation(name) //nolint:forbidigo // this is the one place
	remembered.Add(name, answer{zone, err})
	return zone, err
}
