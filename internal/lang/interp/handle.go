package interp

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/trigate/trigate/internal/lang/check"
	"github.com/trigate/trigate/internal/lang/diag"
)

// A handle is a Go value that the language only passes on. A value of the type
// handle is one of these, or none.
type handle struct {
	object
	value any // of any type that Bind declared opaque; never a nil interface
}

// HandleDatum returns v as a handle. A nil interface is none.
func HandleDatum(v any) Datum {
	if v == nil {
		return ErrorDatum(nil)
	}
	return Datum{Type: check.Handle.Type(), Go: v}
}

// isNil reports whether h is what Go would compare equal to nil. It keeps its Go
// type all the same, so that it goes back as the value that came.
func (h *handle) isNil() bool {
	switch v := reflect.ValueOf(h.value); v.Kind() {
	case reflect.Pointer, reflect.Map, reflect.Slice, reflect.Chan, reflect.Func, reflect.UnsafePointer:
		return v.IsNil()
	default:
		return false
	}
}

// String shows only the type: an address would differ from run to run, and the
// value's own String method could hang where no time-out reaches it.
func (h *handle) String() string {
	if h.isNil() {
		return "none"
	}
	return fmt.Sprintf("handle(%T)", h.value)
}

// equals is Go's ==, with none for nil.
func (h *handle) equals(v value) (bool, error) {
	other, isHandle := v.ref.(*handle)
	switch {
	case !isHandle:
		return v.isNone() && h.isNil(), nil
	case h.isNil() || other.isNil():
		return h.isNil() && other.isNil(), nil
	case reflect.TypeOf(h.value) != reflect.TypeOf(other.value):
		// Were they just unequal, assert_ne of two such handles could never fail.
		return false, faultf(diag.WrongType, "%s and %s are of different Go types", h, other)
	case !reflect.ValueOf(h.value).Comparable() || !reflect.ValueOf(other.value).Comparable():
		return false, faultf(diag.WrongType, "Go cannot compare two values of the type %T: bind a function that does", h.value)
	}
	return h.value == other.value, nil
}

func containsHandle(d Datum) bool {
	return d.Type.Kind == check.Handle || slices.ContainsFunc(d.Items, containsHandle)
}
