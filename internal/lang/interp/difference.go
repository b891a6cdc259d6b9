package interp

import (
	"slices"
	"strconv"
	"strings"

	"github.com/trigate/trigate/internal/lang/check"
	"github.com/trigate/trigate/internal/result/diff"
)

const (
	shortValue     = 60 // bytes of a value in which a reader finds the difference unaided
	maxDifferences = 20 // for one case
)

// difference returns an account of two large values that differ, or "". It is for a
// report: its wording may change, so it must never reach a case's output.
func (m *machine) difference(got, want value) string {
	if max(len(show(got)), len(show(want))) <= shortValue || m.differences >= maxDifferences || m.ctx.Err() != nil {
		return ""
	}
	m.differences++
	var wanted, found diff.Outline
	outline(&wanted, diff.Place{}, want)
	outline(&found, diff.Place{}, got)
	return wanted.Against(&found, "-want +got")
}

// outline gives the same lines to values that are equal, whatever the order of their
// fields and the types of their numbers.
func outline(o *diff.Outline, at diff.Place, v value) {
	switch ref := v.ref.(type) {
	case *text:
		o.AddText(at, ref.s)
	case *failure:
		o.Add(at, "error("+strconv.Quote(ref.s)+")")
	case *array:
		o.Add(at, "[")
		for i := 0; i < ref.len() && !o.Full(); i++ {
			outline(o, at.Item(i), ref.at(i))
		}
		o.End(at, "]")
	case *chest:
		o.Add(at, "{")
		byName := func(a, b field) int { return strings.Compare(a.name, b.name) }
		for _, f := range slices.SortedFunc(slices.Values(ref.fields), byName) {
			if !o.Full() {
				outline(o, at.Field(f.name), f.value)
			}
		}
		o.End(at, "}")
	default:
		o.Add(at, showPlainly(v))
	}
}

// showPlainly is show, but a whole number has no fraction.
func showPlainly(v value) string {
	if isFraction(v.kind()) {
		if n, ok := truncate(v.float(), check.I64); ok && float64(int64(n)) == v.float() {
			return strconv.FormatInt(int64(n), 10)
		}
	}
	return show(v)
}
