package interp

import (
	"math"
	"strings"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/trigate/trigate/internal/lang/check"
	"github.com/trigate/trigate/internal/lang/literal"
)

const (
	shortValue     = 60      // bytes of a value in which a reader finds the difference unaided
	maxDiffed      = 20_000  // parts of two values that go-cmp is given, where 8 bytes of text are one
	maxDiffSteps   = 200_000 // comparisons that it may make: they double with each level of arrays
	maxDifferences = 20      // for one case

	tooLargeToDiff = "the values are too large to show their difference"
)

// difference returns go-cmp's account of two large values that differ, or "".
// Its white space varies on purpose, so it must never reach a case's output.
// Nothing can interrupt go-cmp, so its work is bounded.
func (m *machine) difference(got, want value) string {
	if max(len(show(got)), len(show(want))) <= shortValue || m.differences >= maxDifferences || m.ctx.Err() != nil {
		return ""
	}
	m.differences++
	p := converter{left: maxDiffed}
	x, y := p.plain(want, 0), p.plain(got, 0)
	if p.left < 0 {
		return tooLargeToDiff
	}
	steps := 0
	giveUp := cmp.FilterPath(func(cmp.Path) bool { steps++; return steps > maxDiffSteps }, cmp.Ignore())
	cmp.Equal(x, y, giveUp) // a trial run, only to count the steps
	if steps > maxDiffSteps {
		return tooLargeToDiff
	}
	return "difference (-want +got):\n" + strings.TrimSuffix(cmp.Diff(x, y), "\n")
}

// A converter turns values into the Go values that go-cmp prints best.
type converter struct{ left int }

// plain gives any, since a chest's fields have no one type. Numbers that are equal
// in .tri get one Go type.
func (p *converter) plain(v value, depth int) any {
	p.left--
	if p.left < 0 || depth > literal.MaxDepth {
		p.left = -1
		return nil
	}
	switch ref := v.ref.(type) {
	case *text:
		p.left -= len(ref.s) / 8
		return ref.s
	case *array:
		list := []any{}
		for i := 0; i < ref.len() && p.left >= 0; i++ {
			list = append(list, p.plain(ref.at(i), depth+1))
		}
		return list
	case *chest:
		fields := map[string]any{}
		for i := 0; i < len(ref.fields) && p.left >= 0; i++ {
			fields[ref.fields[i].name] = p.plain(ref.fields[i].value, depth+1)
		}
		return fields
	case *failure:
		p.left -= len(ref.s) / 8
		return errorText(ref.s)
	case *handle:
		if ref.isNil() {
			return nil
		}
		return handleText(ref.String())
	}
	return plainScalar(v)
}

type (
	errorText  string
	handleText string
)

func plainScalar(v value) any {
	switch k := v.kind(); {
	case k == check.Error:
		return nil
	case k == check.Bool:
		return v.bits == 1
	case k == check.Duration:
		return time.Duration(v.bits)
	case isFraction(k):
		if n, ok := truncate(v.float(), check.I64); ok && float64(int64(n)) == v.float() {
			return int64(n)
		}
		return v.float()
	case v.negative() || v.bits <= math.MaxInt64:
		return int64(v.bits)
	}
	return v.bits
}
