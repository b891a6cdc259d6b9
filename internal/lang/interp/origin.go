package interp

import "reflect"

// An Origin is what Go knows of an array or a chest beside its content. It keeps two values from
// Go apart. One that .tri has made has none, and is compared by its content alone.
type Origin struct {
	Nil    bool         // it is a nil slice or map
	Struct reflect.Type // if it is a struct in an any, of which the type is a part of the value
}

// origin returns the Origin of a boxed value, if that still says anything of it.
func (v value) origin() *Origin {
	var origin *Origin
	var size int
	switch ref := v.ref.(type) {
	case *array:
		origin, size = ref.origin, ref.len()
	case *chest:
		origin, size = ref.origin, len(ref.fields)
	}
	if wasFilled := origin != nil && origin.Struct == nil && size > 0; wasFilled {
		return nil
	}
	return origin
}

// originsDiffer says how two values from Go differ whatever they contain, or returns "".
func originsDiffer(x, y value) string {
	a, b := x.origin(), y.origin()
	switch {
	case a == nil || b == nil:
		return ""
	case a.Nil != b.Nil:
		return "in Go one is nil, and the other is not"
	case a.Struct != nil && b.Struct != nil && a.Struct != b.Struct:
		return "in Go one is a " + a.Struct.String() + ", and the other a " + b.Struct.String()
	}
	return ""
}
