package bind

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/trigate/trigate/internal/lang/check"
	"github.com/trigate/trigate/internal/lang/interp"
	"github.com/trigate/trigate/internal/lang/literal"
)

var errTooDeep = fmt.Errorf("a value holds itself, or is nested deeper than the limit of %d", literal.MaxDepth)

// datum copies a Go value. A nil pointer gives its type's zero value.
func (m *mapping) datum(v reflect.Value, depth int) (d interp.Datum, err error) {
	d.Type = m.typ
	// Only lists, maps and structs nest, and a value that contains itself ends here.
	if depth >= literal.MaxDepth && m.shape >= aList {
		return d, errTooDeep
	}
	switch m.shape {
	case aScalar:
		d.Bits = bitsOf(v)
	case aString:
		d.Text = v.String()
	case aMarshaler:
		own := reflect.New(m.goType) // MarshalText may need a pointer, and v may have no address
		own.Elem().Set(v)
		var text []byte
		text, err = own.Interface().(textual).MarshalText()
		d.Text = string(text)
	case anError:
		failure, _ := reflect.TypeAssert[error](v)
		d = interp.ErrorDatum(failure)
	case anInterface:
		return m.by.dynamicDatum(v.Elem(), depth)
	case aHandle:
		d = interp.HandleDatum(v.Interface())
	case aPointer:
		if !v.IsNil() {
			return m.elem.datum(v.Elem(), depth)
		}
		if d.Type.Is(check.Dynamic) || d.Type.Is(check.Handle) {
			d = interp.ErrorDatum(nil)
		}
	case aList:
		err = m.copyList(&d, v, depth+1)
	case aMap:
		err = m.copyMap(&d, v, depth+1)
	case aStruct:
		err = m.copyStruct(&d, v, depth+1)
	}
	return d, err
}

func bitsOf(v reflect.Value) uint64 {
	switch {
	case v.CanInt():
		return uint64(v.Int())
	case v.CanUint():
		return v.Uint()
	case v.CanFloat():
		return math.Float64bits(v.Float())
	case v.Bool():
		return 1
	}
	return 0
}

// dynamicDatum copies the content of an any.
func (p *mapper) dynamicDatum(v reflect.Value, depth int) (interp.Datum, error) {
	if !v.IsValid() {
		return interp.ErrorDatum(nil), nil
	}
	// Its own type would map to a chest, and lose what makes it an error.
	if failure, ok := reflect.TypeAssert[error](v); ok && !p.handles[v.Type()] {
		return interp.ErrorDatum(failure), nil
	}
	m, err := p.mapType(v.Type())
	switch {
	case err != nil:
		return interp.Datum{}, err
	case m.typ.Is(check.Dynamic): // a pointer to an any, which may point back
		depth++
		if depth > literal.MaxDepth {
			return interp.Datum{}, errTooDeep
		}
	}
	return m.field("", v, depth)
}

// field is datum for a place that takes any type, where a nil pointer is none.
func (m *mapping) field(name string, v reflect.Value, depth int) (d interp.Datum, err error) {
	if m.shape == aPointer && v.IsNil() {
		d = interp.ErrorDatum(nil)
	} else {
		d, err = m.datum(v, depth)
	}
	d.Name = name
	return d, err
}

func (m *mapping) copyList(d *interp.Datum, v reflect.Value, depth int) error {
	for i := range v.Len() {
		elem, err := m.elem.datum(v.Index(i), depth)
		switch {
		case err != nil:
			return err
		case m.elem.typ.IsScalar():
			d.Words = append(d.Words, elem.Bits)
		default:
			d.Items = append(d.Items, elem)
		}
	}
	if d.Type.Kind == check.Dynamic {
		d.Type.Rank = 1 // each element says what it is
	}
	return nil
}

func (m *mapping) copyMap(d *interp.Datum, v reflect.Value, depth int) error {
	for entry := v.MapRange(); entry.Next(); {
		f, err := m.elem.field(entry.Key().String(), entry.Value(), depth)
		if err != nil {
			return err
		}
		d.Items = append(d.Items, f)
	}
	// Go's order is random, and a chest shows its fields in theirs.
	slices.SortFunc(d.Items, func(a, b interp.Datum) int { return cmp.Compare(a.Name, b.Name) })
	return nil
}

func (m *mapping) copyStruct(d *interp.Datum, v reflect.Value, depth int) error {
	for _, sf := range m.fields {
		part, absent := v.FieldByIndexErr(sf.index)
		if absent != nil { // it is behind an embedded pointer that is nil
			continue
		}
		f, err := sf.field(sf.name, part, depth)
		if err != nil {
			return err
		}
		d.Items = append(d.Items, f)
	}
	return nil
}
