package packed

import (
	"fmt"
	"reflect"
)

// maxFields is as many as there are bits to say which are set.
const maxFields = 64

// check panics at a type that cannot be kept whole, which is a fault of the program's.
func (p *Packer) check(t reflect.Type) {
	if p.checked[t] {
		return
	}
	if err := packable(t, map[reflect.Type]bool{}); err != nil {
		panic(fmt.Sprintf("cannot pack a %s: %v", t, err))
	}
	if p.checked == nil {
		p.checked = map[reflect.Type]bool{}
	}
	p.checked[t] = true
}

// packable takes the types that it has met, as one may refer to itself.
func packable(t reflect.Type, met map[reflect.Type]bool) error {
	if met[t] || t == timeType {
		return nil
	}
	met[t] = true
	switch kind, zero := t.Kind(), reflect.Zero(t); {
	case kind == reflect.String, kind == reflect.Bool, zero.CanInt(), zero.CanUint():
		return nil
	case kind == reflect.Struct:
		return packableFields(t, met)
	case kind == reflect.Pointer, kind == reflect.Slice, kind == reflect.Array, kind == reflect.Map && t.Key().Kind() == reflect.String:
		return packable(t.Elem(), met)
	default:
		return fmt.Errorf("the type %s has no packed form", t)
	}
}

func packableFields(t reflect.Type, met map[reflect.Type]bool) error {
	if t.NumField() > maxFields {
		return fmt.Errorf("it has over %d fields", maxFields)
	}
	for i := range t.NumField() {
		field := t.Field(i)
		promotes := field.Anonymous && field.Type.Kind() == reflect.Struct
		if !field.IsExported() && !promotes {
			return fmt.Errorf("the field %s is not exported", field.Name)
		}
		if err := packable(field.Type, met); err != nil {
			return fmt.Errorf("in %s: %w", field.Name, err)
		}
	}
	return nil
}
