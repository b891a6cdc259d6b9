package lang_test

import (
	"strings"
	"testing"
)

// The last value shares its parts, and would take years to write out.
func TestTheWorkOfADifferenceIsBounded(t *testing.T) {
	const shown, withheld = "difference (-want +got)", "too large to show their difference"
	for _, tc := range []struct{ source, want string }{
		{`i64[] x; repeat (5000, i64 i = 0) { x.add(i) }; i64[] y = x.slice(0, 5000); y[4000] = 0`, shown},
		{`i64[] x; i64[] y; repeat (90000, i64 i = 0) { x.add(i * 7919 % 1013); y.add(i * 31 % 1009) }`, shown},
		{`text[] l; repeat (900000, i64 i = 0) { l.add(text(i * 7919 % 1013)) }; text x = l.join("\n"); text y = x.replace("1", "x")`, withheld},
		{`chest x = { v = 1 }; chest y = { v = 2 }; repeat (60) { x = { n = [x] }; y = { n = [y] } }`, shown},
		{`chest x = { v = 1 }; chest y = { v = 2 }; repeat (60) { x = { a = x, b = x }; y = { a = y, b = y } }`, withheld},
	} {
		got := run(t, sourceTest(t, tc.source+`; test("t", fn() { assert_eq(x, y) })`))
		if len(got.Blocks) != 1 || !strings.Contains(strings.Join(got.Blocks[0].Messages, "\n"), tc.want) {
			t.Errorf("%s\ngot %.2000v, want %q", tc.source, got, tc.want)
		}
	}
}
