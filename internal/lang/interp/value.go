package interp

import (
	"math"
	"slices"

	"github.com/trigate/trigate/internal/lang/check"
)

// A value is the content of a register. A scalar whose type the code knows uses only
// bits, where a signed integer is sign-extended. In a boxed value, ref also says
// what the value is; all that is not a scalar is always boxed.
type value struct {
	bits uint64
	ref  ref
}

// A ref is a tag, or points to one of the objects below.
type ref interface{ isRef() }

// A tag is the kind of a boxed scalar. That of none is check.Error.
type tag check.Kind

func (tag) isRef() {}

// An object is what the memory meter counts.
type object struct {
	seen uint32 // the last measurement that reached it, or shared
}

// shared marks an object of the program, which all cases read and none may mark.
const shared = math.MaxUint32

func (*object) isRef() {}

// A failure is an error that is not none.
type failure struct {
	object
	s   string
	err error // what Go gave, or was first given, so that errors.Is and errors.As work

	fromGo bool // err is what Go gave
}

// An array keeps scalars in words, and all else in items. One whose elem is
// Dynamic has no type yet, and takes one when it is first read as one.
type array struct {
	object
	elem    check.Type
	words   []uint64
	items   []value
	removed int // elements taken off the front, whose room is still allocated
	origin  *Origin
}

type chest struct {
	object
	fields []field
	index  map[string]int // only in a large chest
	origin *Origin
}

type field struct {
	name string
	value
}

// A cell contains a variable that an fn uses.
type cell struct {
	object
	value
}

type closure struct {
	object
	fn    *function
	cells []value
}

func scalar(k check.Kind, bits uint64) value { return value{bits, tag(k)} }

func none() value { return scalar(check.Error, 0) }

func truth(b bool) value {
	if b {
		return scalar(check.Bool, 1)
	}
	return scalar(check.Bool, 0)
}

func whole(n int) value { return scalar(check.I64, uint64(n)) }

// boxed returns v, which is a scalar of kind k or, if k is Invalid, boxed already.
func boxed(v value, k check.Kind) value {
	if k == check.Invalid {
		return v
	}
	return scalar(k, v.bits)
}

// typ returns the type of a boxed value.
func (v value) typ() check.Type {
	switch ref := v.ref.(type) {
	case tag:
		return check.Kind(ref).Type()
	case *text:
		return check.Text.Type()
	case *failure:
		return check.Error.Type()
	case *handle:
		return check.Handle.Type()
	case *array:
		return ref.elem.Array()
	default:
		return check.Chest.Type()
	}
}

// kind returns the kind of a boxed scalar or of none, else Invalid.
func (v value) kind() check.Kind {
	k, _ := v.ref.(tag)
	return check.Kind(k)
}

func (v value) isNone() bool { return v.kind() == check.Error }

// These are for values whose type the checker has established.
func (v value) text() string      { return v.ref.(*text).s }
func (v value) array() *array     { return v.ref.(*array) }
func (v value) chest() *chest     { return v.ref.(*chest) }
func (v value) closure() *closure { return v.ref.(*closure) }

func (a *array) len() int { return len(a.words) + len(a.items) }

// at returns an element, boxed.
func (a *array) at(i int) value {
	if a.elem.IsScalar() {
		return scalar(a.elem.Kind, a.words[i])
	}
	return a.items[i]
}

func (a *array) set(i int, v value) {
	if a.elem.IsScalar() {
		a.words[i] = v.bits
	} else {
		a.items[i] = v
	}
}

// smallChest is how many fields are searched faster than they are looked up.
const smallChest = 8

// find returns the place of a field, or -1.
func (c *chest) find(name string) int {
	if c.index == nil {
		return slices.IndexFunc(c.fields, func(f field) bool { return f.name == name })
	}
	if i, ok := c.index[name]; ok {
		return i
	}
	return -1
}

// add appends a field that c does not have.
func (c *chest) add(name string, v value) {
	c.fields = append(c.fields, field{name, v})
	if len(c.fields) <= smallChest {
		return
	}
	if c.index == nil {
		c.index = map[string]int{}
	}
	// All the fields the first time, and after that only the new one.
	for i := len(c.index); i < len(c.fields); i++ {
		c.index[c.fields[i].name] = i
	}
}
