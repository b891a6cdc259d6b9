package bind

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/trigate/trigate/internal/lang/check"
	"github.com/trigate/trigate/internal/lang/interp"
)

// fill sets a zero Go value from d. Inside a chest the checker has not seen d's
// type, so it may not fit.
func (m *mapping) fill(to reflect.Value, d *interp.Datum) error {
	isNone := d.Type.Is(check.Error) && d.Bits == 0
	shape := m.shape
	if isNone && (shape == aPointer || shape == anError || shape == anInterface) {
		return nil // the Go value is nil already
	}
	origin, _ := d.Go.(*interp.Origin)
	fits := shape == aMap && d.Type == m.typ || shape == aList && d.Type.Rank > 0 && to.Kind() == reflect.Slice
	if origin != nil && origin.Nil && fits {
		return nil // it goes back as it came
	}
	if shape == aScalar && setScalar(to, m.typ.Kind, d) {
		return nil
	}
	switch {
	case shape == aHandle:
		return m.fillHandle(to, d, isNone)
	case shape == aPointer:
		to.Set(reflect.New(m.elem.goType))
		return m.elem.fill(to.Elem(), d)
	case shape == anInterface:
		to.Set(reflect.ValueOf(natural(d)))
	case shape == aList && d.Type.Rank > 0 && (to.Kind() == reflect.Slice || to.Len() == d.Len()):
		return m.fillList(to, d)
	// A []byte field is mostly written as text.
	case shape == aList && d.Type.Is(check.Text) && m.goType == reflect.TypeFor[[]byte]():
		to.SetBytes([]byte(d.Text))
	// A scalar or a list that fits was taken above. Every other shape needs its own type.
	case shape == aScalar, shape == aList, d.Type != m.typ:
		return fmt.Errorf("found %s, which cannot fill the Go type %s", d, m.goType)
	case shape == aString:
		to.SetString(d.Text)
	case shape == aMarshaler:
		return to.Addr().Interface().(textual).UnmarshalText([]byte(d.Text))
	case shape == anError:
		to.Set(reflect.ValueOf(d.Go))
	case shape == aMap:
		return m.fillMap(to, d)
	default:
		return m.fillStruct(to, d)
	}
	return nil
}

// fillHandle hands over the very value that Go gave. No conversion is made, even
// where Go would allow one, as that would hide a mix-up of two handles.
func (m *mapping) fillHandle(to reflect.Value, d *interp.Datum, isNone bool) error {
	found := reflect.TypeOf(d.Go)
	switch {
	case isNone && canBeNil(m.goType):
		return nil
	case !d.Type.Is(check.Handle):
		return fmt.Errorf("found %s, want a handle of the Go type %s", d, m.goType)
	case found != m.goType && (m.goType.Kind() != reflect.Interface || !found.Implements(m.goType)):
		return fmt.Errorf("found a handle of the Go type %s, want %s", found, m.goType)
	}
	to.Set(reflect.ValueOf(d.Go))
	return nil
}

func canBeNil(t reflect.Type) bool {
	kinds := []reflect.Kind{reflect.Pointer, reflect.Interface, reflect.Map, reflect.Slice, reflect.Chan, reflect.Func}
	return slices.Contains(kinds, t.Kind())
}

// setScalar goes by a number's value and not by its type, as a header's Decode does.
func setScalar(to reflect.Value, kind check.Kind, d *interp.Datum) bool {
	bits, negative, whole := d.Whole()
	f, number := d.Float()
	switch {
	case kind == check.Bool && d.Type.Is(kind):
		to.SetBool(bits == 1)
	case kind == check.Duration && d.Type.Is(kind),
		kind.IsInteger() && to.CanInt() && whole && negative == (int64(bits) < 0) && !to.OverflowInt(int64(bits)):
		to.SetInt(int64(bits))
	case to.CanUint() && whole && !negative && !to.OverflowUint(bits):
		to.SetUint(bits)
	case to.CanFloat() && number && !to.OverflowFloat(f):
		to.SetFloat(f)
	default:
		return false
	}
	return true
}

func (m *mapping) fillList(to reflect.Value, d *interp.Datum) error {
	if to.Kind() == reflect.Slice {
		to.Set(reflect.MakeSlice(m.goType, d.Len(), d.Len()))
	}
	for i := range d.Len() {
		elem := d.At(i)
		if err := m.elem.fill(to.Index(i), &elem); err != nil {
			return fmt.Errorf("element %d: %w", i, err)
		}
	}
	return nil
}

func (m *mapping) fillMap(to reflect.Value, d *interp.Datum) error {
	to.Set(reflect.MakeMapWithSize(m.goType, len(d.Items)))
	for i := range d.Items {
		f, elem := &d.Items[i], reflect.New(m.elem.goType).Elem()
		if err := m.elem.fill(elem, f); err != nil {
			return fmt.Errorf("field `%s`: %w", f.Name, err)
		}
		to.SetMapIndex(reflect.ValueOf(f.Name).Convert(m.goType.Key()), elem)
	}
	return nil
}

func (m *mapping) fillStruct(to reflect.Value, d *interp.Datum) error {
	for i := range d.Items {
		f := &d.Items[i]
		at := slices.IndexFunc(m.fields, func(sf structField) bool { return sf.name == f.Name })
		if at < 0 { // an exact match comes first, as two fields may differ only in case
			at = slices.IndexFunc(m.fields, func(sf structField) bool { return strings.EqualFold(sf.name, f.Name) })
		}
		if at < 0 {
			return fmt.Errorf("the Go type %s has no field `%s`", m.goType, f.Name)
		}
		part, err := reach(to, m.fields[at].index)
		if err == nil {
			err = m.fields[at].fill(part, f)
		}
		if err != nil {
			return fmt.Errorf("field `%s`: %w", f.Name, err)
		}
	}
	return nil
}

// reach returns a field of a struct, and makes the embedded structs on its way.
func reach(v reflect.Value, index []int) (reflect.Value, error) {
	for _, i := range index {
		if v.Kind() == reflect.Pointer && v.IsNil() {
			if !v.CanSet() {
				return v, fmt.Errorf("it lies behind %s, which is not exported", v.Type())
			}
			v.Set(reflect.New(v.Type().Elem()))
		}
		v = reflect.Indirect(v).Field(i)
	}
	return v, nil
}

// natural returns d for a Go parameter of type any.
func natural(d *interp.Datum) any {
	bits, negative, whole := d.Whole()
	switch f, number := d.Float(); {
	case d.Type.Rank > 0:
		list := make([]any, d.Len())
		for i := range list {
			elem := d.At(i)
			list[i] = natural(&elem)
		}
		return list
	case whole && (negative || bits <= math.MaxInt64):
		return int64(bits)
	case whole:
		return bits
	case number:
		return f
	}
	switch d.Type.Kind {
	case check.Chest:
		fields := make(map[string]any, len(d.Items))
		for i := range d.Items {
			fields[d.Items[i].Name] = natural(&d.Items[i])
		}
		return fields
	case check.Bool:
		return bits == 1
	case check.Duration:
		return time.Duration(bits)
	case check.Text:
		return d.Text
	}
	return d.Go // an error, a handle, or nil for none
}
