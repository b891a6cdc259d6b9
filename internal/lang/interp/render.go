package interp

import (
	"errors"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/trigate/trigate/internal/lang/check"
	"github.com/trigate/trigate/internal/lang/literal"
)

// shownBytes is how much of a value a diagnostic shows.
const shownBytes = 240

// A renderer writes boxed values as they are written in source.
type renderer struct {
	out strings.Builder
	m   *machine // pays for the text; if nil, the text stops after shownBytes
	err error
}

var errShownInPart = errors.New("the rest of the value is left out")

// show returns a value for a diagnostic, cut short if it is long.
func show(v value) string {
	var r renderer
	r.value(v, 0)
	if r.err != nil {
		return cut(r.out.String()) + "..."
	}
	return r.out.String()
}

func cut(s string) string {
	end := min(len(s), shownBytes)
	for end < len(s) && end > 0 && !utf8.RuneStart(s[end]) {
		end--
	}
	return s[:end]
}

func quote(s string) string { return show(value{ref: &text{s: s}}) }

// describe names a value for a message of the form "found X, want Y".
func describe(v value) string {
	switch t := v.typ(); {
	case isUntyped(t.Kind):
		return "the number " + show(v)
	case t.Kind == check.Dynamic:
		return "the array " + show(v)
	case t.Is(check.Error), t.Is(check.Handle): // these show their type
		return show(v)
	default:
		return t.String() + " " + show(v)
	}
}

// render is text(v): text as it is, and all else as in source.
func (m *machine) render(v value) (string, error) {
	if t, ok := v.ref.(*text); ok {
		return t.s, nil
	}
	r := renderer{m: m}
	r.value(v, 0)
	return r.out.String(), r.err
}

func (r *renderer) write(s string) {
	switch {
	case r.err != nil:
		return
	case r.m != nil:
		r.err = r.m.spend(len(s))
		if r.err != nil {
			return
		}
	case r.out.Len()+len(s) > shownBytes:
		r.err = errShownInPart
	}
	r.out.WriteString(s)
}

func (r *renderer) quoted(s string) {
	if r.m == nil && len(s) > 2*shownBytes { // the rest would be quoted only to be cut
		s = s[:2*shownBytes]
	}
	r.write(strconv.Quote(s))
}

func (r *renderer) value(v value, depth int) {
	switch ref := v.ref.(type) {
	case *text:
		r.quoted(ref.s)
	case *failure:
		r.write("error(")
		r.quoted(ref.s)
		r.write(")")
	case *handle:
		r.write(ref.String())
	case *array:
		r.list("[", "]", ref.len(), depth, func(i int) { r.value(ref.at(i), depth+1) })
	case *chest:
		r.chest(ref, depth)
	default:
		r.write(scalarText(v))
	}
}

func (r *renderer) chest(c *chest, depth int) {
	open, closer := "{ ", " }"
	if len(c.fields) == 0 {
		open, closer = "{", "}"
	}
	r.list(open, closer, len(c.fields), depth, func(i int) {
		f := &c.fields[i]
		if t := literal.NewScanner(f.name).Next(); t.Kind == literal.Ident && t.Text == f.name {
			r.write(f.name)
		} else {
			r.quoted(f.name)
		}
		r.write(" = ")
		r.value(f.value, depth+1)
	})
}

func (r *renderer) list(open, closer string, n, depth int, item func(int)) {
	if depth >= literal.MaxDepth && r.err == nil {
		r.err = tooDeep()
	}
	r.write(open)
	for i := 0; i < n && r.err == nil; i++ {
		if i > 0 {
			r.write(", ")
		}
		item(i)
	}
	r.write(closer)
}

func scalarText(v value) string {
	switch k := v.kind(); {
	case k == check.Error:
		return "none"
	case k == check.Bool:
		return strconv.FormatBool(v.bits == 1)
	case k == check.Duration:
		return time.Duration(v.bits).String()
	case isFraction(k):
		return check.FractionText(v.float())
	case v.negative():
		return strconv.FormatInt(int64(v.bits), 10)
	}
	return strconv.FormatUint(v.bits, 10)
}
