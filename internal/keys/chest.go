package keys

import (
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/trigate/trigate/internal/lang/literal"
)

// A Chest is a case's named data: the value of its key arguments. The zero
// Chest is empty.
type Chest struct {
	path  string
	value *literal.Value
}

func (c Chest) literal() *literal.Value {
	if c.value == nil {
		return new(literal.Value)
	}
	return c.value
}

// Keys returns the names of c's fields, in the header's order.
func (c Chest) Keys() []string {
	var keys []string
	for _, f := range c.literal().Fields {
		keys = append(keys, f.Name)
	}
	return keys
}

// Text returns a field as plain text, the way a command line takes it. It
// reports false for a field that is missing, or is an array, a chest or none.
func (c Chest) Text(name string) (string, bool) {
	if f := c.literal().Field(name); f != nil {
		return f.Value.Scalar()
	}
	return "", false
}

// Decode fills the struct, or the map with string keys, that target points to.
//
// A field of the chest goes to the struct field with the tag `tri:"NAME"`, else
// to the exported one of that name in any letter case. A field with nowhere to
// go is an error, so that a slip in a name is seen; struct fields that the chest
// does not name keep their values.
//
// Numbers go to any number type that they fit, durations to time.Duration, text
// to a string, a []byte or an encoding.TextUnmarshaler, arrays to slices, and
// chests to structs, maps or a Chest. Pointers are allocated, and none clears
// one. An error about the data is an *Error with its place in the header.
func (c Chest) Decode(target any) error { // any: like encoding/json, it fills the caller's own type
	if raw, ok := target.(*literal.Value); ok { // the embedded runtime types the literals itself
		if c.value != nil {
			*raw = *c.value
		}
		return nil
	}
	to := reflect.ValueOf(target)
	if to.Kind() != reflect.Pointer || to.IsNil() {
		return fmt.Errorf("casefile: Decode needs a pointer that is not nil, not %T", target)
	}
	return locate(c.path, c.decode(&literal.Field{Name: "arguments", Value: *c.literal()}, to.Elem()))
}

func (c Chest) decode(f *literal.Field, to reflect.Value) error {
	v := &f.Value
	switch dest := to.Addr().Interface().(type) {
	case *Chest:
		*dest = Chest{c.path, v}
		return f.Check("chest")
	case *time.Duration:
		*dest = time.Duration(v.Int64())
		return f.Check("duration")
	case *[]byte:
		if v.Kind == literal.Text {
			*dest = []byte(v.Text)
			return nil
		}
	case encoding.TextUnmarshaler:
		if v.Kind == literal.Text {
			if err := dest.UnmarshalText([]byte(v.Text)); err != nil {
				return v.Pos.Errorf("`%s`: %v", f.Name, err)
			}
			return nil
		}
	}
	switch kind := to.Kind(); {
	case kind == reflect.Pointer && v.Kind == literal.None:
		to.SetZero()
		return nil
	case kind == reflect.Pointer:
		to.Set(reflect.New(to.Type().Elem()))
		return c.decode(f, to.Elem())
	case kind == reflect.Slice && v.Kind == literal.Array:
		return c.decodeSlice(f, to)
	case kind == reflect.Map && v.Kind == literal.Chest && to.Type().Key().Kind() == reflect.String:
		return c.decodeMap(v, to)
	case kind == reflect.Struct && v.Kind == literal.Chest:
		return c.decodeStruct(v, to)
	}
	return decodeScalar(f, to)
}

// decodeScalar goes by the value, not by the field's declared type, which the
// parser has checked: a u64 that fits may fill an int.
func decodeScalar(f *literal.Field, to reflect.Value) error {
	v := &f.Value
	untyped := literal.Field{Name: f.Name, Value: *v}
	switch {
	case to.Kind() == reflect.String:
		to.SetString(v.Text)
		return untyped.Check("text")
	case to.Kind() == reflect.Bool:
		to.SetBool(v.Bits == 1)
		return untyped.Check("bool")
	case to.CanInt():
		to.SetInt(v.Int64())
		return untyped.Check("i" + strconv.Itoa(to.Type().Bits()))
	case to.CanUint():
		to.SetUint(v.Bits)
		return untyped.Check("u" + strconv.Itoa(to.Type().Bits()))
	case to.CanFloat() && !to.OverflowFloat(v.Float64()):
		to.SetFloat(v.Float64())
		return untyped.Check("f64")
	}
	return v.Pos.Errorf("`%s`: found %s, which cannot fill the Go type %s", f.Name, v.Describe(), to.Type())
}

func (c Chest) decodeSlice(f *literal.Field, to reflect.Value) error {
	elems := f.Value.Fields
	to.Set(reflect.MakeSlice(to.Type(), len(elems), len(elems)))
	for i, elem := range elems {
		elem.Name = f.Name
		if err := c.decode(&elem, to.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func (c Chest) decodeMap(v *literal.Value, to reflect.Value) error {
	if to.IsNil() {
		to.Set(reflect.MakeMap(to.Type()))
	}
	for i := range v.Fields {
		elem := reflect.New(to.Type().Elem()).Elem()
		if err := c.decode(&v.Fields[i], elem); err != nil {
			return err
		}
		to.SetMapIndex(reflect.ValueOf(v.Fields[i].Name).Convert(to.Type().Key()), elem)
	}
	return nil
}

func (c Chest) decodeStruct(v *literal.Value, to reflect.Value) error {
	names, paths := structKeys(to.Type())
	for i := range v.Fields {
		f := &v.Fields[i]
		at := slices.Index(names, f.Name)
		if at < 0 {
			at = slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, f.Name) })
		}
		if at < 0 {
			return f.Unknown(names)
		}
		field, err := to.FieldByIndexErr(paths[at])
		if err != nil {
			return f.Pos.Errorf("`%s`: %v", f.Name, err)
		}
		if err := c.decode(f, field); err != nil {
			return err
		}
	}
	return nil
}

// structKeys returns the key and the index path of each field that Decode may fill.
func structKeys(t reflect.Type) (names []string, paths [][]int) {
	for _, field := range reflect.VisibleFields(t) {
		name := field.Tag.Get("tri")
		if !field.IsExported() || name == "-" {
			continue
		}
		if name == "" {
			name = field.Name
		}
		names, paths = append(names, name), append(paths, field.Index)
	}
	return names, paths
}
