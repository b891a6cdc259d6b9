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

// A lossError is about a value whose copy would be equal to that of another.
type lossError struct {
	error
	goType reflect.Type // as a handle, this would keep the difference
}

// zero returns what stands for a nil pointer where none cannot.
func (m *mapping) zero() interp.Datum {
	if m.typ.Is(check.Dynamic) || m.typ.Is(check.Handle) {
		return interp.ErrorDatum(nil)
	}
	return interp.Datum{Type: m.typ}
}

// datum copies a Go value.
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
		d.Text, err = m.text(v)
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
		// An empty chest lacks the fields that any struct would give it.
		if m.elem.shape == aStruct && len(m.elem.fields) > 0 {
			return m.zero(), nil
		}
		err = lossError{fmt.Errorf("a nil %s would be equal to a pointer to zero", m.goType), m.goType}
	case aList:
		err = m.copyList(&d, v, depth+1)
	case aMap:
		err = m.copyMap(&d, v, depth+1)
	case aStruct:
		err = m.copyStruct(&d, v, depth+1)
	}
	// A tape has no place for an origin, and a replay must compare as its recording did.
	mayBeNil := m.shape == aMap || m.shape == aList && v.Kind() == reflect.Slice
	if mayBeNil && v.Len() == 0 && !m.by.outside {
		d.Go = &interp.Origin{Nil: v.IsNil()}
	}
	return d, err
}

// text returns the text form of a struct, if the value can be had back from that.
func (m *mapping) text(v reflect.Value) (string, error) {
	own, back := reflect.New(m.goType), reflect.New(m.goType) // MarshalText may need a pointer
	own.Elem().Set(v)
	text, err := own.Interface().(textual).MarshalText()
	if err != nil || v.IsZero() {
		return string(text), err
	}
	if back.Interface().(textual).UnmarshalText(text) != nil || !isSame(own, back) {
		return "", lossError{fmt.Errorf("the text form of the Go type %s leaves out a part of this value", m.goType), m.goType}
	}
	return string(text), nil
}

// isSame compares what two pointers lead to, by the type's own method if it has one, as
// time.Time and big.Int do.
func isSame(a, b reflect.Value) bool {
	for _, other := range []reflect.Value{b, b.Elem()} {
		gives := func(method reflect.Value, result reflect.Type) bool {
			return method.IsValid() && method.Type() == reflect.FuncOf([]reflect.Type{other.Type()}, []reflect.Type{result}, false)
		}
		if equal := a.MethodByName("Equal"); gives(equal, reflect.TypeFor[bool]()) {
			return equal.Call([]reflect.Value{other})[0].Bool()
		}
		if compare := a.MethodByName("Cmp"); gives(compare, reflect.TypeFor[int]()) {
			return compare.Call([]reflect.Value{other})[0].Int() == 0
		}
	}
	if t := a.Elem().Type(); t.Kind() == reflect.Struct && t.NumField() == 1 && t.Field(0).IsExported() {
		return isSame(a.Elem().Field(0).Addr(), b.Elem().Field(0).Addr())
	}
	return reflect.DeepEqual(a.Interface(), b.Interface())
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
		return interp.Datum{}, lossError{err, v.Type()}
	case m.typ.Is(check.Dynamic): // a pointer to an any, which may point back
		depth++
		if depth > literal.MaxDepth {
			return interp.Datum{}, errTooDeep
		}
	}
	d, err := m.field("", v, depth)
	if inner := reflect.Indirect(v); inner.Kind() == reflect.Struct && d.Type.Is(check.Chest) && !p.outside {
		d.Go = &interp.Origin{Struct: inner.Type()}
	}
	return d, err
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
