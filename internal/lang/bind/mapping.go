package bind

import (
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/trigate/trigate/internal/lang/check"
	"github.com/trigate/trigate/internal/lang/literal"
)

// A shape is a way in which a Go type stands for a .tri type.
type shape uint8

const (
	aScalar shape = iota
	aString
	aMarshaler // a struct that has a text form, such as time.Time
	anError
	anInterface // any
	aHandle     // a type that was declared opaque
	aPointer
	aList
	aMap
	aStruct
)

// A mapping ties one Go type to a .tri type.
type mapping struct {
	goType reflect.Type
	shape  shape
	typ    check.Type
	elem   *mapping // of a pointer, a list or a map
	fields []structField
	by     *mapper // of an any, whose content is mapped when it comes
}

type structField struct {
	name  string
	index []int
	*mapping
}

// static returns the type as the checker knows it, to which an array of fields is a field.
func (m *mapping) static() check.Type {
	if m.typ.Kind == check.Dynamic {
		return check.Dynamic.Type()
	}
	return m.typ
}

// A mapper makes the mappings of one function.
type mapper struct {
	handles map[reflect.Type]bool
	inward  bool                      // the values only go to Go, so what they cannot say is no loss
	outside bool                      // the function's values go on tapes
	known   map[reflect.Type]*mapping // so far, so that a struct may refer to itself
}

// An unmappableError is about a type that can only be a handle.
type unmappableError struct{ error }

// mapType starts afresh, since a failure leaves mappings that are only half made.
func (p mapper) mapType(t reflect.Type) (*mapping, error) {
	p.known = map[reflect.Type]*mapping{}
	return p.of(t)
}

func (p *mapper) of(t reflect.Type) (*mapping, error) {
	if m := p.known[t]; m != nil {
		return m, nil
	}
	m := &mapping{goType: t, by: p}
	m.shape, m.typ = p.simple(t)
	if m.shape == aHandle && p.outside {
		return nil, fmt.Errorf("the Go type %s is a handle, which a tape cannot keep: bind the function with Func", t)
	}
	if m.typ.Kind != check.Invalid {
		return m, nil
	}
	m.typ = p.containerType(t)
	if m.typ.Kind == check.Invalid {
		return nil, unmappableError{fmt.Errorf("the Go type %s has no like in .tri", t)}
	}
	// Before its parts are mapped, as one of them may be t again.
	p.known[t] = m
	var err error
	switch t.Kind() {
	case reflect.Struct:
		m.shape = aStruct
		return m, p.addFields(m)
	case reflect.Map:
		m.shape = aMap
	case reflect.Pointer:
		m.shape = aPointer
	default:
		m.shape = aList
	}
	m.elem, err = p.of(t.Elem())
	return m, err
}

// containerType looks through pointers and lists, without asking what is in a chest.
func (p *mapper) containerType(t reflect.Type) check.Type {
	rank := uint8(0)
	for range literal.MaxDepth { // a list may be its own element
		if _, typ := p.simple(t); typ.Kind != check.Invalid {
			return check.Type{Kind: typ.Kind, Rank: rank}
		}
		switch kind := t.Kind(); {
		case kind == reflect.Struct, kind == reflect.Map && t.Key().Kind() == reflect.String:
			return check.Type{Kind: check.Chest, Rank: rank}
		case kind == reflect.Slice, kind == reflect.Array:
			rank++
		case kind != reflect.Pointer:
			return check.Type{}
		}
		t = t.Elem()
	}
	return check.Type{}
}

// simple maps a type that has no parts, and gives Invalid for any other.
func (p *mapper) simple(t reflect.Type) (shape, check.Type) {
	switch kind := t.Kind(); {
	// First, so that a declared type is opaque whatever else it could be mapped to.
	case p.handles[t]:
		return aHandle, check.Handle.Type()
	// By its type, as its kind is that of an int64.
	case t == reflect.TypeFor[time.Duration]():
		return aScalar, check.Duration.Type()
	case t == reflect.TypeFor[error]():
		return anError, check.Error.Type()
	case kind == reflect.String:
		return aString, check.Text.Type()
	case kind == reflect.Interface && t.NumMethod() == 0:
		return anInterface, check.Dynamic.Type()
	case kind == reflect.Struct && isAllText(t):
		return aMarshaler, check.Text.Type()
	// The kinds that are missing here, such as uintptr, give Invalid.
	case kind <= reflect.Float64:
		return aScalar, [...]check.Kind{
			reflect.Bool: check.Bool, reflect.Float32: check.F64, reflect.Float64: check.F64,
			reflect.Int: check.I64, reflect.Int8: check.I8, reflect.Int16: check.I16, reflect.Int32: check.I32, reflect.Int64: check.I64,
			reflect.Uint: check.U64, reflect.Uint8: check.U8, reflect.Uint16: check.U16, reflect.Uint32: check.U32, reflect.Uint64: check.U64,
		}[kind].Type()
	}
	return aScalar, check.Type{}
}

type textual interface {
	encoding.TextMarshaler
	encoding.TextUnmarshaler
}

func hasText(t reflect.Type) bool {
	return t.Implements(reflect.TypeFor[textual]()) || reflect.PointerTo(t).Implements(reflect.TypeFor[textual]())
}

// isAllText reports whether a struct has a text form that stands for all of it. One
// that comes from an embedded field leaves the others out, and no test would see them.
func isAllText(t reflect.Type) bool {
	for i := range t.NumField() {
		if f := t.Field(i); f.Anonymous && hasText(f.Type) {
			return t.NumField() == 1 && hasText(t) && (f.Type.Kind() != reflect.Struct || isAllText(f.Type))
		}
	}
	return hasText(t)
}

func (p *mapper) addFields(m *mapping) error {
	var whole [][]int // embedded fields that are not opened up
	for _, f := range reflect.VisibleFields(m.goType) {
		encloses := func(index []int) bool { return len(f.Index) > len(index) && slices.Equal(f.Index[:len(index)], index) }
		// VisibleFields also lists the fields of an embedded struct that is kept whole.
		if slices.ContainsFunc(whole, encloses) {
			continue
		}
		name := f.Tag.Get("tri")
		if f.Anonymous && name == "" && p.containerType(f.Type).Is(check.Chest) && f.Type.Kind() != reflect.Map {
			continue // its fields stand beside the others
		}
		whole = append(whole, f.Index)
		if !f.IsExported() || name == "-" {
			continue
		}
		if name == "" {
			first, size := utf8.DecodeRuneInString(f.Name)
			name = string(unicode.ToLower(first)) + f.Name[size:]
		}
		field, err := p.of(f.Type)
		if err != nil {
			return fmt.Errorf("field %s of %s: %w", f.Name, m.goType, err)
		}
		if slices.ContainsFunc(m.fields, func(other structField) bool { return other.name == name }) {
			return fmt.Errorf("two fields of %s are both called `%s`", m.goType, name)
		}
		m.fields = append(m.fields, structField{name, f.Index, field})
	}
	if len(m.fields) == 0 && m.goType.NumField() > 0 { // any two would be equal, and no test could fail
		return unmappableError{fmt.Errorf("the Go type %s has no exported field to make a chest of", m.goType)}
	}
	if lost := lostField(m, m.goType, nil); lost != "" && !p.inward {
		const format = "the Go type %s cannot be copied whole: two values that differ in its field %s would be equal"
		return unmappableError{fmt.Errorf(format, m.goType, lost)}
	}
	return nil
}

// lostField names a field of t, which lies at that index in m's struct, that the chest would lack:
// one that is not exported, or that another of its name hides. A tag may leave a field out on purpose.
func lostField(m *mapping, t reflect.Type, at []int) string {
	for i := range t.NumField() {
		f, index := t.Field(i), append(slices.Clip(at), i)
		isCopied := slices.ContainsFunc(m.fields, func(sf structField) bool { return slices.Equal(sf.index, index) })
		if isCopied || f.Tag.Get("tri") == "-" || f.Name == "_" || f.Type.Size() == 0 {
			continue
		}
		inner := f.Type
		if inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		if !f.Anonymous || inner.Kind() != reflect.Struct || len(index) > literal.MaxDepth {
			return f.Name
		}
		if lost := lostField(m, inner, index); lost != "" {
			return lost
		}
	}
	return ""
}
