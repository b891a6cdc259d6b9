package interp

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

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
		if err = m.work(len(ref.s) / 64); err == nil {
			result, err = m.textMethod(op, ref.s, args)
		}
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

// These return the zero value for a method that their type does not have, and
// none for one without a result.

func (m *machine) textMethod(op check.Op, s string, args []value) (value, error) {
	switch op {
	case check.Count:
		return whole(utf8.RuneCountInString(s)), nil
	case check.Contains:
		if _, err := m.read(args[0], check.Text.Type()); err != nil {
			return value{}, err
		}
		return truth(strings.Contains(s, args[0].text())), nil
	case check.StartsWith:
		return truth(strings.HasPrefix(s, args[0].text())), nil
	case check.EndsWith:
		return truth(strings.HasSuffix(s, args[0].text())), nil
	case check.Trim:
		return m.newText(strings.Clone(strings.TrimSpace(s)))
	case check.Upper:
		return m.newText(strings.ToUpper(s))
	case check.Lower:
		return m.newText(strings.ToLower(s))
	case check.Split:
		return m.split(s, args[0].text())
	case check.Replace:
		return m.replace(s, args[0].text(), args[1].text())
	case check.Slice:
		from, to, err := span(args, utf8.RuneCountInString(s), "text", "character")
		if err != nil {
			return value{}, err
		}
		s = s[offset(s, from):]
		return m.newText(strings.Clone(s[:offset(s, to-from)]))
	default:
		return value{}, nil
	}
}

// offset returns how many bytes the first n characters of s have.
func offset(s string, n int) int {
	for i := range s {
		if n--; n < 0 {
			return i
		}
	}
	return len(s)
}

// span reads the operands of slice, on something that is n parts long.
func span(args []value, n int, what, part string) (from, to int, err error) {
	from, first := position(args[0], n+1)
	to, second := position(args[1], n+1)
	if first && second && from > to {
		err = faultf(diag.Bounds, "slice(%d, %d) ends before it starts", from, to)
	} else if !first || !second {
		err = faultf(diag.Bounds, "slice(%s, %s) is outside %s of %s", show(args[0]), show(args[1]), what, diag.Counted(n, part))
	}
	return from, to, err
}

func (m *machine) split(s, separator string) (value, error) {
	a, err := m.newArray(check.Text.Type(), strings.Count(s, separator)+1)
	if err != nil {
		return value{}, err
	}
	for part := range strings.SplitSeq(s, separator) {
		v, err := m.newText(strings.Clone(part))
		if err != nil {
			return value{}, err
		}
		a.items = append(a.items, v)
	}
	return value{ref: a}, nil
}

func (m *machine) replace(s, old, with string) (value, error) {
	if err := m.spend(textSize + len(s) + strings.Count(s, old)*(len(with)-len(old))); err != nil {
		return value{}, err
	}
	return value{ref: &text{s: strings.ReplaceAll(s, old, with)}}, nil
}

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
		found, err := m.holds(a, args[0])
		return truth(found), err
	case check.Remove:
		return m.remove(a, args[0])
	case check.Slice:
		return m.slice(a, args)
	case check.Sort:
		return none(), m.sort(a)
	case check.Join:
		return m.join(a, args[0].text())
	default:
		return value{}, nil
	}
}

func (m *machine) holds(a *array, v value) (found bool, err error) {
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
	removed := a.at(i)
	if a.elem.IsScalar() {
		a.words = slices.Delete(a.words, i, i+1)
	} else {
		a.items = slices.Delete(a.items, i, i+1)
	}
	return removed, m.work((a.len() - i) / 8)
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
		n, ordered, trouble := m.order(x, y)
		if err = trouble; err == nil && !ordered {
			return cmp.Compare(truth(!math.IsNaN(x.float())).bits, truth(!math.IsNaN(y.float())).bits)
		}
		return n
	}
	slices.SortFunc(a.items, order)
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
