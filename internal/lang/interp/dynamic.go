package interp

import (
	"math"

	"github.com/trigate/trigate/internal/lang/check"
	"github.com/trigate/trigate/internal/lang/diag"
)

func (m *machine) wrongType(v value, want string) error {
	return faultf(diag.WrongType, "%s: found %s, want %s", m.site().source(), describe(v), want)
}

// read takes a boxed value as the type that its place asks for. An untyped number
// must fit it, and an untyped array has that type from now on.
func (m *machine) read(v value, t check.Type) (value, error) {
	k, wantsInteger := v.kind(), t.Rank == 0 && t.Kind.IsInteger()
	switch a, isArray := v.ref.(*array); {
	case v.typ() == t, t.Is(check.Dynamic), t.Is(check.Handle) && v.isNone():
		return v, nil
	case isUntyped(k) && t.Is(check.F64):
		return scalar(check.F64, math.Float64bits(v.float())), nil
	case isUntyped(k) && isWhole(k) && wantsInteger && fits(v.bits, v.negative(), t.Kind):
		return scalar(t.Kind, v.bits), nil
	case k == check.UntypedFloat && wantsInteger && v.float() == math.Trunc(v.float()): // such as 1e3
		if n, ok := truncate(v.float(), t.Kind); ok {
			return scalar(t.Kind, n), nil
		}
	case isArray && a.elem.Is(check.Dynamic) && t.Rank > 0:
		return v, m.settle(a, t.Elem())
	}
	return v, m.wrongType(v, t.String())
}

func (m *machine) settle(a *array, elem check.Type) error {
	typed, err := m.newArray(elem, len(a.items))
	for i := 0; i < len(a.items) && err == nil; i++ {
		var v value
		v, err = m.read(a.items[i], elem)
		if err == nil {
			err = m.push(typed, v)
		}
	}
	if err == nil {
		*a = *typed // in place, as every reference to the array must see its type
	}
	return err
}

// spread returns the array that a field fills a ...T parameter with.
func (m *machine) spread(v value) (value, error) {
	if _, isArray := v.ref.(*array); isArray {
		return v, nil
	}
	a, err := m.newArray(check.Dynamic.Type(), 1)
	if err == nil {
		err = m.push(a, v)
	}
	return value{ref: a}, err
}

func (m *machine) readInteger(v value) (uint64, error) {
	if !isWhole(v.kind()) {
		return 0, m.wrongType(v, "an integer")
	}
	return m.convert(v, check.I64)
}

// position reads a boxed integer as a place from 0 and below end.
func position(v value, end int) (i int, ok bool) {
	return int(v.bits), !v.negative() && v.bits < uint64(end)
}

func (m *machine) index(a *array, key value) (int, error) {
	if !isWhole(key.kind()) {
		return 0, m.wrongType(key, "an integer to index an array by")
	}
	i, ok := position(key, a.len())
	if !ok {
		return 0, faultf(diag.Bounds, "index %s is outside an array of %s", show(key), diag.Counted(a.len(), "element"))
	}
	return i, nil
}

// get is from[key].
func (m *machine) get(from, key value) (value, error) {
	a, isArray := from.ref.(*array)
	if _, named := key.ref.(*text); isArray && !named {
		i, err := m.index(a, key)
		if err != nil {
			return value{}, err
		}
		return a.at(i), nil
	}
	c, name, err := m.fieldOf(from, key)
	if err != nil {
		return value{}, err
	}
	i := c.find(name)
	if i < 0 {
		return value{}, faultf(diag.Bounds, "no field %s in %s", quote(name), show(from))
	}
	return c.fields[i].value, nil
}

func (m *machine) fieldOf(from, key value) (*chest, string, error) {
	c, isChest := from.ref.(*chest)
	name, named := key.ref.(*text)
	switch {
	case named && isChest:
		return c, name.s, nil
	case named:
		return nil, "", m.wrongType(from, "a chest")
	}
	return nil, "", m.wrongType(from, "an array")
}

// set is in[key] = v. If late is set, v is boxed and its type is yet to be checked.
func (m *machine) set(in, key, v value, late bool) error {
	a, isArray := in.ref.(*array)
	if _, named := key.ref.(*text); isArray && !named {
		i, err := m.index(a, key)
		if err == nil && late {
			v, err = m.read(v, a.elem)
		}
		if err == nil {
			a.set(i, v)
		}
		return err
	}
	c, name, err := m.fieldOf(in, key)
	if err != nil {
		return err
	}
	i := c.find(name)
	if i < 0 {
		return m.addField(c, name, v)
	}
	v, err = m.replacing(c.fields[i].value, v)
	if err == nil {
		c.fields[i].value = v
	}
	return err
}

// replacing checks the new value of a field against the type of the old one.
func (m *machine) replacing(old, v value) (value, error) {
	switch t := old.typ(); {
	case isUntyped(t.Kind) && !isNumber(v.kind()):
		return v, m.wrongType(v, "a number")
	case t.Kind == check.Dynamic && v.typ().Rank == 0:
		return v, m.wrongType(v, "an array")
	// The old value had no type to keep. So none can give way to anything.
	case isUntyped(t.Kind), t.Kind == check.Dynamic, old.isNone():
		return v, nil
	default:
		return m.read(v, t)
	}
}

// lateArith is arithmetic on what is assigned to a field, in the type of the first
// operand that has one. Untyped numbers give an untyped number.
func (m *machine) lateArith(op check.Operator, x, y value) (value, error) {
	if op == check.Times && y.kind() == check.Duration {
		x, y = y, x // the left operand decides the type
	}
	left, right := lateTypes(op, x, y)
	if left.Is(check.Text) && op == check.Plus {
		if _, err := m.read(y, left); err != nil {
			return value{}, err
		}
		return m.concat(x.ref.(*text), y.text())
	}
	// A duration can be scaled by an integer, though * and / do not work on two of them.
	if scales := left.Is(check.Duration) && right != left; !scales && !op.WorksOn(left) {
		return value{}, faultf(diag.WrongType, "%s: `%s` does not work on %s", m.site().source(), op, describe(x))
	}
	a, err := m.read(x, left)
	b := y
	if err == nil && right == left && op != check.Shl && op != check.Shr {
		b, err = m.read(y, right)
	} else if err == nil {
		// A shift's count or a duration's factor, which may be of any integer type.
		b.bits, err = m.readInteger(y)
	}
	if err != nil {
		return value{}, err
	}
	n, err := arith(op, left.Kind, a.bits, b.bits)
	if !isUntyped(x.kind()) || !isUntyped(y.kind()) {
		return scalar(left.Kind, n), err
	}
	return untyped(scalar(left.Kind, n)), err
}

func lateTypes(op check.Operator, x, y value) (left, right check.Type) {
	left = x.typ()
	switch {
	case left.Is(check.Duration) && (op == check.Times || op == check.Quo):
		return left, check.I64.Type()
	case !isUntyped(x.kind()):
		return left, left
	case isNumber(y.kind()) && !isUntyped(y.kind()):
		left = y.typ()
	case isFraction(x.kind()) || isFraction(y.kind()):
		left = check.F64.Type()
	default:
		left = check.I64.Type()
	}
	return left, left
}

// untyped takes the type off an i64 or an f64.
func untyped(v value) value {
	switch {
	case isFraction(v.kind()):
		return scalar(check.UntypedFloat, v.bits)
	case v.negative():
		return scalar(check.UntypedNeg, v.bits)
	}
	return scalar(check.UntypedInt, v.bits)
}
