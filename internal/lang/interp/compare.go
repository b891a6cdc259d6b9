package interp

import (
	"errors"
	"reflect"
	"strings"

	"github.com/trigate/trigate/internal/lang/check"
	"github.com/trigate/trigate/internal/lang/diag"
	"github.com/trigate/trigate/internal/lang/literal"
)

func tooDeep() error {
	return faultf(diag.Depth, "a value holds itself, or is nested deeper than the limit of %d", literal.MaxDepth)
}

// compare applies a comparison to two boxed values.
func (m *machine) compare(op check.Operator, x, y value) (bool, error) {
	if op == check.Eq || op == check.Ne {
		same, err := m.equal(x, y, 0)
		return same == (op == check.Eq), err
	}
	order, ordered, err := m.order(x, y)
	switch op {
	case check.Lt:
		return ordered && order < 0, err
	case check.Le:
		return ordered && order <= 0, err
	case check.Gt:
		return ordered && order > 0, err
	default:
		return ordered && order >= 0, err
	}
}

func measurable(x, y value) bool {
	return isNumber(x.kind()) && isNumber(y.kind()) || x.kind() == check.Duration && y.kind() == check.Duration
}

func (m *machine) order(x, y value) (order int, ordered bool, err error) {
	if measurable(x, y) {
		order, ordered = compareNumbers(x, y)
		return order, ordered, nil
	}
	a, first := x.ref.(*text)
	b, second := y.ref.(*text)
	if !first || !second {
		return 0, false, faultf(diag.WrongType, "%s and %s have no order", describe(x), describe(y))
	}
	return strings.Compare(a.s, b.s), true, m.work(min(len(a.s), len(b.s)) / 64)
}

// equal compares two boxed values part by part. It takes no short cut where they
// are one object, which may contain NaN, or itself.
func (m *machine) equal(x, y value, depth int) (bool, error) {
	if err := m.work(1); err != nil {
		return false, err
	}
	switch a := x.ref.(type) {
	case *handle:
		return a.equals(y)
	case *text:
		b, ok := y.ref.(*text)
		if !ok || len(a.s) != len(b.s) {
			return false, nil
		}
		return a.s == b.s, m.work(len(a.s) / 64)
	case *failure:
		b, ok := y.ref.(*failure)
		return ok && a.equals(b), m.work(len(a.s) / 64)
	case *array:
		if b, ok := y.ref.(*array); ok && a.len() == b.len() && m.sameOrigin(x, y) {
			return m.allEqual(a.len(), depth, func(i int) (value, value) { return a.at(i), b.at(i) })
		}
		return false, nil
	case *chest:
		if b, ok := y.ref.(*chest); ok && len(a.fields) == len(b.fields) && m.sameOrigin(x, y) {
			return m.allEqual(len(a.fields), depth, func(i int) (value, value) { return a.fields[i].value, b.lookUp(a.fields[i].name) })
		}
		return false, nil
	}
	if b, isHandle := y.ref.(*handle); isHandle {
		return b.equals(x)
	}
	if measurable(x, y) {
		order, ordered := compareNumbers(x, y)
		return ordered && order == 0, nil
	}
	return x == y, nil
}

// sameOrigin keeps what it finds for a failed assertion, which could not show it.
func (m *machine) sameOrigin(x, y value) bool {
	m.unseen = originsDiffer(x, y)
	return m.unseen == ""
}

// equals goes by the message. Two errors that Go gave, of one type, must not differ in more than that.
func (f *failure) equals(other *failure) bool {
	if f.s != other.s || !f.fromGo || !other.fromGo || reflect.TypeOf(f.err) != reflect.TypeOf(other.err) {
		return f.s == other.s
	}
	return errors.Is(f.err, other.err) || reflect.DeepEqual(f.err, other.err)
}

func (m *machine) allEqual(n, depth int, pair func(int) (value, value)) (bool, error) {
	if depth >= literal.MaxDepth {
		return false, tooDeep()
	}
	for i := range n {
		x, y := pair(i)
		if same, err := m.equal(x, y, depth+1); !same || err != nil {
			return false, err
		}
	}
	return true, nil
}

// lookUp returns a field, or a value that equals no other.
func (c *chest) lookUp(name string) value {
	if i := c.find(name); i >= 0 {
		return c.fields[i].value
	}
	return value{}
}
