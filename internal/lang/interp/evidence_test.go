package interp_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/trigate/trigate/internal/lang/interp"
	"github.com/trigate/trigate/internal/result/verdict"
)

// judged runs a source test, and sums it up as pass, vacuous or its failure lines.
func judged(t *testing.T, source string, strict bool) string {
	t.Helper()
	out, result, err := run(t, source, interp.Input{SourceTest: true, Strict: strict})
	vacuous := result.Vacuous
	var walk func([]verdict.Block)
	walk = func(blocks []verdict.Block) {
		for _, b := range blocks {
			out += strings.Join(b.Messages, "\n")
			vacuous = vacuous || b.Vacuous && b.Verdict == verdict.Pass
			walk(b.Blocks)
		}
	}
	walk(result.Blocks)
	switch {
	case err != nil || result.Exit != 0:
		return fmt.Sprint("fail ", err, " ", out)
	case vacuous:
		return "vacuous"
	}
	return "pass"
}

func TestWhatCountsAsEvidence(t *testing.T) {
	const (
		helpers = `error save(bool ok) { if (ok) { return none }; return error("full") }
void check() { assert (true) }
invariant (true)
`
		noAssertion = "strict: the test ran no assertion"
		dropped     = `strict: save(false) gave error("full"), which is dropped`
	)
	block := func(body string) string { return `test("t", fn() { ` + body + ` })` }
	checked := func(body string) string { return block(body + "; check()") }
	for _, tc := range []struct{ source, plain, strict string }{
		{block(""), "x.tri:4: the test is empty", "the test is empty"},
		{block("# later\n"), "the test is empty", "the test is empty"},
		{block("print(1)"), "vacuous", noAssertion},
		{block("i64[] empty; foreach (n in empty) { assert_eq(n, 1) }"), "vacuous", noAssertion},
		{block("return; check()"), "vacuous", noAssertion},
		{"before_each(fn() { check() }); after_each(fn() { check() }); " + block("print(1)"), "vacuous", noAssertion},
		{checked(`test("inner", fn() { print(1) })`), "vacuous", noAssertion},
		{block(`test("inner", fn() { check() })`), "pass", "pass"},
		{block("assert_false(false)"), "pass", "pass"},
		{block("must(save(true))"), "pass", "pass"},

		{"bool main() { print(1); return true }", "vacuous", "x.tri:4:25: strict: main ran no assertion"},
		{"bool main() { check(); return true }", "pass", "pass"},
		{"bool main() { return save(true) == none }", "pass", "pass"},
		{"bool main() { if (save(true) != none) { return false }; return true }", "pass", "pass"},

		{checked("save(false)"), "pass", dropped},
		{checked("_ = save(false)"), "pass", dropped},
		{checked("_, _ = 1, save(false)"), "pass", dropped},
		{checked("error unread = save(false)"), "pass", dropped},
		{checked("error unread; unread = save(false)"), "pass", dropped},
		{"error unread = save(false); " + checked("print(1)"), "pass", dropped},
		{checked(`text s, _ = store.get("k")`), "pass", `store.get("k") gave error(`},
		{checked(`text s, error unread = store.get("k"); print(s)`), "pass", "which is dropped"},
		{checked("save(true); _ = save(true); error unread = save(true)"), "pass", "pass"},
		{checked("error err = save(false); assert_err(err)"), "pass", "pass"},
	} {
		for strict, want := range map[bool]string{false: tc.plain, true: tc.strict} {
			got := judged(t, helpers+tc.source, strict)
			if got != want && (!strings.HasPrefix(got, "fail") || !strings.Contains(got, want) || len(want) <= len("vacuous")) {
				t.Errorf("%s, strict %t: got %s, want %s", tc.source, strict, got, want)
			}
		}
	}
}

// A failure line in the output could be recorded as the expected one.
func TestAStrictFailureLeavesNoResultToRecord(t *testing.T) {
	out, _, err := run(t, `store.get("k")`, interp.Input{Strict: true})
	if err == nil || !strings.Contains(err.Error(), "which is dropped") || out != "" {
		t.Errorf("got %v and %q", err, out)
	}
}
