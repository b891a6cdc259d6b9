package lang_test

import (
	"math/rand/v2"
	"path"
	"strings"
	"testing"

	"github.com/trigate/trigate/internal/runtime/tri"
)

// The machine trusts the checker's types. So random statements that mix every
// type with every construct must be refused, fault or run, and never break it.
func TestWhatIsCheckedRunsSoundly(t *testing.T) {
	const variables = `(u8, error) two() { return 1, none }
void main() {
u8 b = 2; i64 n = -1; f64 f = 0.5; duration d = 1s; text s = "x"; bool on = true; error e = error("e")
u8[] bs = [1, 2]; text[] ss = ["k"]; chest[] cs = [{}]; i64[][] grid = [[1]]; handle h = open(); handle[] hs = [none, h]
chest c = { k = 1, u8 b = 1, f = 0.5, d = 1s, s = "k", l = [1, 0], bs = bs, c = { k = [[]] }, e = none, on = true, h = h }
`
	leaves := strings.Fields(`0 1 -1 2.5 1s "k" true none [] {} b n f d s on e bs ss cs grid c c.k c.b c.f c.d c.s c.l c.bs c.c c.e c.on c.c.k h hs c.h`)
	forms := strings.Fields(`(#+#) (#-#) (#*#) (#/#) (#%#) (#<<#) (#&#) (#==#) (#<#) (#&&#) (-#) (!#) [#] [#,#] {k=#} (#)[#] (#).k two()
		u8(#) f64(#) text(#) duration(#) bool(#) chest(#) error(#) random.below(#) echo(#)
		(#).count() (#).contains(#) (#).slice(#,#) (#).remove(#) (#).join(#) (#).split(#) (#).has(#) (#).keys() (#).message()
		(#).bytes() (#).text() must(two()) must(#) join() join(#) join(#,#) list(#) list(#,#) use(#)`)
	statements := []string{
		"print(#)", "_ = #", "(#).add(#)", "(#).sort()", "assert (#)", "assert (# == #, #)", "assert_eq(#, #)", "assert_contains(#, #)", "assert_err(#, #)",
		"u8 x = #", "duration x = #", "text x = #", "u8[] x = #", "i64[][] x = #", "chest x = #", "error x = #", "u8 x, _ = #", "@, @ = #, #", "@, @ = #",
		"@ = #", "@ += #", "@ *= #", "@[#] = #", "@[#] -= #", "repeat (#, u8 i = #) { print(i); break }",
		"foreach (x in #) { x = #; print([x, #]) }", "foreach (u8 x in #) { assert_fault(fn() { @ = x }) }",
		"handle x = #", "handle[] x = #", "foreach (i, x in #) { @ = i }", "assert_match(#, #)", "assert_false(#)", "@[echo(#)] = echo(#)", "@[#] += echo(#)",
	}
	random := rand.New(rand.NewPCG(3, 4))
	var expand func(form string, depth int) string
	expand = func(form string, depth int) (out string) {
		for _, r := range form {
			switch {
			case r == '@':
				out += leaves[10+random.IntN(len(leaves)-10)]
			case r != '#':
				out += string(r)
			case random.IntN(3) < depth:
				out += expand(forms[random.IntN(len(forms))], depth-1)
			default:
				out += leaves[random.IntN(len(leaves))]
			}
		}
		return out
	}
	runtime, exits := &tri.Runtime{Bind: func(b *tri.Bindings) {
		b.Add("echo", echoOf[any], false)
		b.Add("open", func() *strings.Builder { return new(strings.Builder) }, false)
		b.Add("use", echoOf[*strings.Builder], false)
		b.Add("join", path.Join, false)
		b.Add("list", func(all ...any) []any { return all }, false)
		b.Handle((*strings.Builder)(nil))
	}}, map[int]int{}
	for range 4000 {
		statement := expand(statements[random.IntN(len(statements))], 1+random.IntN(2))
		got := runIn(t.Context(), runtime, program(t, variables+statement+"\nprint([text(c), text(bs), text(ss), text(cs), text(grid), s, text(e), text(hs)]) }"))
		if exits[got.exit]++; got.err != nil {
			t.Errorf("%s: %v", statement, got.err)
		}
	}
	if min(exits[0], exits[65], exits[70]) < 100 {
		t.Errorf("the statuses were %v, so some ways were hardly tried", exits)
	}
}
