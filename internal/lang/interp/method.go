package interp

import (
	"cmp"
	"math"
	"slices"

	"github.com/trigate/trigate/internal/lang/check"
	"github.com/trigate/trigate/internal/lang/diag"
)

// method runs a method. Its receiver may be a field, of which the checker could
// not know that it has the method.
func (m *machine) method(op check.Op, receiver value, args []value) (value, error) {
	var result value
	var err error
	switch ref := receiver.ref.(type) {
	case *text:
		result, err = m.textMethod(op, ref, args)
	case *array:
		result, err = m.arrayMethod(op, ref, args)
	case *chest:
		result, err = m.chestMethod(op, ref, args)
	case *failure:
		if op == check.Message {
			result, err = m.newText(ref.s)
		}
	}
	if result.ref == nil && err == nil {
		s := m.site()
		err = faultf(diag.WrongType, "%s: %s has no method `%s`", s.source(), describe(receiver), s.expr.Text)
	}
	return result, err
}

// arrayMethod and chestMethod return the zero value for a method that their type
// does not have, and none for one without a result.
func (m *machine) arrayMethod(op check.Op, a *array, args []value) (value, error) {
	switch op {
	case check.Count:
		return whole(a.len()), nil
	case check.Add:
		v, err := m.read(args[0], a.elem)
		if err == nil {
			err = m.push(a, v)
		}
		return none(), err
	case check.Contains:
		found, err := m.hasElement(a, args[0])
		return truth(found), err
	case check.Remove:
		return m.remove(a, args[0])
	case check.Slice:
		return m.slice(a, args)
	case check.Sort:
		return none(), m.sort(a)
	case check.ToText:
		return m.toText(value{ref: a})
	case check.Join:
		return m.join(a, args[0].text())
	default:
		return value{}, nil
	}
}

func (m *machine) hasElement(a *array, v value) (found bool, err error) {
	for i := 0; i < a.len() && !found && err == nil; i++ {
		found, err = m.equal(a.at(i), v, 1)
	}
	return found, err
}

func (m *machine) remove(a *array, key value) (value, error) {
	i, err := m.index(a, key)
	if err != nil {
		return value{}, err
	}
	// The shorter side moves, so that taking from either end costs nothing.
	element, after := a.at(i), a.len()-i-1
	fromFront := i < after
	if fromFront {
		a.removed++
	}
	if a.elem.IsScalar() {
		a.words = without(a.words, i, fromFront)
	} else {
		a.items = without(a.items, i, fromFront)
	}
	return element, m.work(min(i, after) / 8)
}

func without[T any](list []T, i int, fromFront bool) []T {
	if !fromFront {
		return slices.Delete(list, i, i+1)
	}
	copy(list[1:], list[:i])
	clear(list[:1]) // or it would keep its object alive
	return list[1:]
}

func (m *machine) slice(a *array, args []value) (value, error) {
	from, to, err := span(args, a.len(), "an array", "element")
	if err != nil {
		return value{}, err
	}
	part, err := m.newArray(a.elem, to-from)
	for i := from; i < to && err == nil; i++ {
		err = m.push(part, a.at(i))
	}
	return value{ref: part}, err
}

// sort puts NaN first, as Go does.
func (m *machine) sort(a *array) (err error) {
	order := func(x, y value) int {
		if err == nil {
			err = m.work(1)
		}
		if err != nil {
			return 0 // which ends the sort in one pass
		}
		var n int
		var ordered bool
		n, ordered, err = m.order(x, y)
		if err == nil && !ordered {
			return cmp.Compare(truth(!math.IsNaN(x.float())).bits, truth(!math.IsNaN(y.float())).bits)
		}
		return n
	}
	slices.SortFunc(a.items, order) // one of the two is empty
	slices.SortFunc(a.words, func(x, y uint64) int { return order(scalar(a.elem.Kind, x), scalar(a.elem.Kind, y)) })
	return err
}

func (m *machine) join(a *array, separator string) (value, error) {
	r := renderer{m: m}
	for i := 0; i < a.len() && r.err == nil; i++ {
		if i > 0 {
			r.write(separator)
		}
		if t, ok := a.at(i).ref.(*text); ok {
			r.write(t.s)
		} else {
			r.value(a.at(i), 1)
		}
	}
	if r.err == nil {
		r.err = m.spend(textSize)
	}
	return value{ref: &text{s: r.out.String()}}, r.err
}

func (m *machine) chestMethod(op check.Op, c *chest, args []value) (value, error) {
	switch op {
	case check.Count:
		return whole(len(c.fields)), nil
	case check.Has:
		return truth(c.find(args[0].text()) >= 0), nil
	case check.Keys:
		names := make([]string, len(c.fields))
		for i, f := range c.fields {
			names[i] = f.name
		}
		return m.newTexts(names)
	default:
		return value{}, nil
	}
}
