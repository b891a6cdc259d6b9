package lang_test

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/trigate/trigate/internal/lang/literal"
	"github.com/trigate/trigate/internal/runtime/tri"
)

func TestLimitsOnBothSides(t *testing.T) {
	nest := func(open, core, closer string, n int) string {
		return strings.Repeat(open, n) + core + strings.Repeat(closer, n)
	}
	const deep, long = "deeper than the limit of 200", "longer than the limit of 10000"
	for _, tc := range []struct {
		name    string
		most    int
		source  func(n int) string
		exit    int
		refusal string
	}{
		{"brackets", 200, func(n int) string { return "_ = " + nest("(", "1", ")", n) }, 65, deep},
		{"signs", 200, func(n int) string { return "_ = " + nest("!", "true", "", n) }, 65, deep},
		{"arrays", 200, func(n int) string { return "_ = " + nest("[", "1", "]", n) }, 65, deep},
		{"chests", 200, func(n int) string { return "_ = " + nest("{ k = ", "1", "}", n) }, 65, deep},
		{"blocks", 200, func(n int) string { return nest("if (true) {", "", "}", n) }, 65, deep},
		{"ranks", 200, func(n int) string { return "u8" + nest("[]", " x", "", n) }, 65, deep},
		{"ranks of a literal", 199, func(n int) string { return "u8" + nest("[]", " x; _ = [x]", "", n) }, 65, deep},
		{"sums", 9999, func(n int) string { return "i64 x = 1; _ = x" + strings.Repeat(" + x", n) }, 65, long},
		{"logic", 9999, func(n int) string { return "bool x = true; _ = x" + strings.Repeat(" && x", n) }, 65, long},
		{"fields", 9999, func(n int) string { return "chest c; c.c = c; _ = c" + strings.Repeat(".c", n) }, 65, long},
		{"else if", 9999, func(n int) string { return nest("if (false) {} else ", "if (true) {}", "", n) }, 65, long},
		{"calls", 10_000, func(n int) string {
			return "void f(i64 n) { if (n > 1) { f(n - 1) } }\nvoid main() { f(" + strconv.Itoa(n-1) + ") }"
		}, 70, "deeper than the limit of 10000"},
		{"calls through fn", 4999, func(n int) string {
			return "void f(i64 n) { if (n > 0) { assert_fault(fn() { f(n - 1); assert (false) }, \"contract\") } }\nf(" + strconv.Itoa(n) + ")"
		}, 1, "deeper than the limit of 10000"},
		{"test blocks", 200, func(n int) string {
			return "void f(i64 n) { if (n > 0) { test(\"t\", fn() { f(n - 1) }) } }\nf(" + strconv.Itoa(n) + ")"
		}, 1, deep},
	} {
		t.Run(tc.name, func(t *testing.T) {
			run(t, program(t, tc.source(tc.most))).want(t, 0, "")
			run(t, program(t, tc.source(tc.most+1))).want(t, tc.exit, tc.refusal)
		})
	}
}

func TestSizeOfAModule(t *testing.T) {
	const code = "i64 one = 1 #"
	most := code + strings.Repeat("x", literal.MaxSource-len(code))
	dir := writeFiles(t, "a/most.tri", most, "a/more.tri", most+"x")
	run(t, caseFile(t, filepath.Join(dir, "x.tri"), "print(a.most.one)")).want(t, 0, "1\n")
	run(t, caseFile(t, filepath.Join(dir, "x.tri"), "print(a.more.one)")).want(t, 65, "a/more.tri:1:1: refused [S.limit] the file is larger than the limit of 16 MiB")
}

func TestHugeSourcesLeaveGosStackAlone(t *testing.T) {
	const n = 100_000
	run(t, program(t, "_ = 1"+strings.Repeat("+1", n))).want(t, 65, "S.limit")
	run(t, program(t, strings.Repeat("(", n))).want(t, 65, "S.limit")
	run(t, program(t, "print(["+strings.Repeat("1,", n)+"].count())")).want(t, 0, "100000")
	run(t, program(t, "print(["+strings.Repeat("nobody,", n)+"])")).want(t, 65, "more than 20 refusals")
	run(t, program(t, strings.Repeat("@\n", n))).want(t, 65, "more than 20 refusals")
}

func bounded(t *testing.T, source string) outcome {
	t.Helper()
	call := program(t, source)
	call.MemoryCeiling = 1 << 20
	call.Stdin = io.MultiReader(strings.NewReader(strings.Repeat("x", 2<<20)))
	return run(t, call)
}

// doubled makes c, which is small but has 2^60 parts to whatever walks it.
const doubled = "chest c; repeat (60) { c = { l = c, r = c } }\n"

func TestGrowthEndsAtTheCeiling(t *testing.T) {
	for name, source := range map[string]string{
		"words":         `u64[] a; while (true) { a.add(1) }`,
		"texts":         `text[] a; while (true) { a.add(text(a.count())) }`,
		"errors":        `error[] a; text s = "x"; repeat (16) { s += s }; repeat (99) { a.add(error(s + "!")) }`,
		"one text":      `text s = "x"; while (true) { s += s }`,
		"replace":       `text s = "xx"; while (true) { s = s.replace("x", s) }`,
		"split":         `text s = "x"; repeat (16) { s += s }; _ = s.split("")`,
		"fields":        `chest c; while (true) { c[text(c.count())] = 1 }`,
		"nesting":       `chest c; while (true) { c = { inner = c } }`,
		"the store":     `repeat (1 << 40, i64 i = 0) { store.put(text(i), "") }`,
		"rendering":     doubled + `_ = text(c)`,
		"joining":       doubled + `_ = [c].join("")`,
		"operands":      `text f(text s) { return (s + "!") + f(s) }; text s = "x"; repeat (12) { s += s }; f(s)`,
		"fixtures":      `while (true) { text s = text(1); before_each(fn() { print(s) }) }`,
		"blocks":        `repeat (1 << 40, i64 i = 0) { test(text(i), fn() { }) }`,
		"input":         `stdin.read()`,
		"past any test": `test("t", fn() { assert_fault(fn() { u8[] a; while (true) { a.add(1) } }) })`,
	} {
		t.Run(name, func(t *testing.T) { bounded(t, source).wantError(t, "crossed its memory ceiling of 1048576 bytes") })
	}
}

func TestGarbageDoesNotCount(t *testing.T) {
	// Each big() is more than half of the ceiling, so no two may be counted at once.
	const big = "u64[] big() { u64[] a; repeat (70000) { a.add(1) }; return a }\n"
	for name, source := range map[string]string{
		"short-lived":  `repeat (30000, i64 i = 0) { chest c = { s = text(i) + "!", list = [i, i] }; c.self = c }`,
		"the store":    `repeat (30000, i64 i = 0) { store.put("k", text(i)); store.put(text(i), ""); store.delete(text(i)) }`,
		"shared":       `text s = "x"; repeat (18) { s += s }; text[] a; repeat (99) { a.add(s); _ = s + "!" }`,
		"results":      big + `void main() { big(); u64 x = big()[0]; i64 y = big().count(); u64 z = big()[0] }`,
		"locals":       big + `i64 f() { u64[] a = big(); return 1 }; void g() { u64[] a = big() }; void main() { i64 n = f(); g(); n = f() }`,
		"blocks":       big + `void main() { { i64 n = 0; u64[] a = big() }; while (true) { i64 n = 0; u64[] a = big(); break }; big() }`,
		"conditions":   big + `void main() { if (1 + big().count() == 0) { print(1) }; foreach (n in big()) { }; big() }`,
		"replaced":     big + `u64[] a; repeat (3) { a = []; a = big() }`,
		"after faults": big + `repeat (3) { assert_fault(fn() { i64 n = 0; u64[] a = big(); assert (false) }); big() }`,
	} {
		t.Run(name, func(t *testing.T) { bounded(t, source).want(t, 0, "") })
	}
	bounded(t, big+`u64[] a = big(); u64[] b = big()`).wantError(t, "memory ceiling")
}

func TestEndlessWorkEndsWithItsContext(t *testing.T) {
	cause := errors.New("out of time")
	for name, source := range map[string]string{
		"while":      `while (true) { }`,
		"repeat":     `repeat (1 << 62) { continue }`,
		"foreach":    `u8[] a; repeat (9999) { a.add(1) }; foreach (x in a) { foreach (y in a) { foreach (z in a) { } } }`,
		"recursion":  `void f(i64 n) { if (n > 0) { f(n - 1); f(n - 1) } }; f(99)`,
		"comparison": doubled + `_ = c == c`,
		"in a block": `after_each(fn() { print("no tear-down") }); test("t", fn() { assert_fault(fn() { while (true) { } }) })`,
		"input":      `stdin.line()`,
	} {
		t.Run(name, func(t *testing.T) {
			ctx, cancel := context.WithTimeoutCause(t.Context(), 10*time.Millisecond, cause)
			defer cancel()
			silent, writer := io.Pipe()
			defer writer.Close() //nolint:errcheck // it cannot fail
			call := program(t, source)
			call.Stdin = silent
			if got := runIn(ctx, new(tri.Runtime), call); !errors.Is(got.err, cause) || got.stdout != "" {
				t.Errorf("got %+v, want the context's cause", got)
			}
		})
	}
}

func TestAFailedWriteIsAnError(t *testing.T) {
	reader, closed := io.Pipe()
	_ = reader.Close()
	for _, source := range []string{`while (true) { print(1) }`, `fail("x")`, `assert (false)`, `nobody`, `assert_fault(fn() { eprint(1) })`} {
		call := program(t, source)
		call.Stdout, call.Stderr = closed, closed
		if _, err := new(tri.Runtime).Run(t.Context(), *call); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("%s: got %v, want the writer's error", source, err)
		}
	}
}
