package lang_test

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/trigate/trigate/gatetest"
	judged "github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/verdict"
)

func TestASourceTestSaysWhyItFails(t *testing.T) {
	for _, tc := range []struct {
		source string
		exit   int
		why    string
	}{
		{"bool main() {\n  return false\n}", 1, "x_test.tri:2:3: main returned false"},
		{`bool main() { assert_eq(1, 2); return true }`, 1, "x_test.tri:1: assert_eq: got 1, want 2"},
		{`fail("on load"); test("t", fn() { })`, 1, "on load"},
		{`test("t", fn() { }); bool main() { return false }`, 1, "main returned false"},
		{`fail("first"); bool main() { hold("outranked") }`, 1, "first"},
		{``, 1, "x_test.tri: nothing ran: a source test needs"},
		{`if (false) { test("t", fn() { }) }`, 1, "nothing ran"},
		{`invariant (true, "holds")`, 1, "nothing ran: an invariant is not a test"},
		{`test("t", fn() { }); assert (false)`, 70, "fault [contract]"},
		{`void main() { }`, 65, "must give a `bool`"},
		{`text main(text[] argv) { return "" }`, 65, "must give a `bool`"},
		{`bool main(u8 n) { return true }`, 65, "x_test.tri:1:14: refused [A.missing]"},
	} {
		got := run(t, sourceTest(t, tc.source))
		got.want(t, tc.exit, tc.why)
		if got.Blocked != (tc.exit == 65) || got.Deselected || !got.Statuses.Reserved() {
			t.Errorf("%s: got %+v", tc.source, got.Result)
		}
	}
}

// outline lists blocks as "verdict path: first line of each message".
func outline(prefix string, blocks []judged.Block) (lines []string) {
	for _, b := range blocks {
		line := fmt.Sprintf("%s %s%s", b.Verdict, prefix, b.Name)
		for _, message := range b.Messages {
			first, _, _ := strings.Cut(message, "\n")
			line += " | " + first
		}
		lines = append(append(lines, line), outline(prefix+b.Name+"/", b.Blocks)...)
	}
	return lines
}

func (o outcome) wantBlocks(t *testing.T, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, outline("", o.Blocks)); diff != "" {
		t.Errorf("blocks (-want +got):\n%s", diff)
	}
}

func TestBlocksKeepTheirOwnFailures(t *testing.T) {
	got := run(t, sourceTest(t, `after_each(fn() { print("down") })
test("parent", fn() {
    test("soft", fn() { assert_eq(1, 2)
        fail("goes on") })
    test("faults", fn() { print([1][1]) })
    test("passes", fn() { assert (true) })
})
test("bad tear-down", fn() { after_each(fn() { assert (false) }); test("t", fn() { }) })
test("later", fn() { assert (true) })`))
	got.wantBlocks(t,
		"fail parent",
		"fail parent/soft | x_test.tri:3: assert_eq: got 1, want 2 | x_test.tri:4: goes on",
		"fail parent/faults | x_test.tri:5:33: fault [bounds] index 1 is outside an array of 1 element",
		"pass parent/passes",
		"fail bad tear-down",
		"fail bad tear-down/t | x_test.tri:8:48: fault [contract] assert failed in after_each: false",
		"pass later")
	if got.exit != 1 || got.stderr != "" || got.stdout != strings.Repeat("down\n", 7) {
		t.Errorf("got %+v, want exit 1, nothing on stderr, and 7 tear-downs", got)
	}
}

func TestAHoldEndsTheCaseUnlessSomethingFailed(t *testing.T) {
	const source = `after_each(fn() { print("down") }); test("held", fn() { hold("no camera") }); test("never", fn() { })`
	got := run(t, sourceTest(t, source))
	got.wantBlocks(t, "hold held | no camera")
	if cause, _ := verdict.Held(got.err); cause != "no camera" || got.stdout != "down\n" {
		t.Errorf("got %+v, want a hold after tear-down", got)
	}
	got = run(t, sourceTest(t, `test("first", fn() { fail("x") }); `+source))
	got.want(t, 1, "")
	got.wantBlocks(t, "fail first | x_test.tri:1: x", "hold held | no camera")
}

func TestABlockThatCannotEndFails(t *testing.T) {
	call := sourceTest(t, `test("grows", fn() { text s = "x"; while (true) { s += s } })`)
	call.MemoryCeiling = 1 << 16
	run(t, call).wantBlocks(t, "fail grows | did not end: x_test.tri:1:51: the case crossed its memory ceiling of 65536 bytes")
}

func TestFailuresInALoopAreBounded(t *testing.T) {
	for n, want := range map[int]string{100: "x_test.tri:1: x", 5000: "more than 100 failures: the rest are left out"} {
		messages := run(t, sourceTest(t, fmt.Sprintf(`test("t", fn() { repeat (%d) { fail("x") } })`, n))).Blocks[0].Messages
		if len(messages) != min(n, 101) || messages[len(messages)-1] != want {
			t.Errorf("%d failures gave %d messages, the last %q", n, len(messages), messages[len(messages)-1])
		}
	}
}

func TestSelect(t *testing.T) {
	call := sourceTest(t, `before_each(fn() { print("up") })
test("outer", fn() { test("x", fn() { assert (true) }); test("y", fn() { fail("y") }) })
test("other", fn() { fail("other") })`)
	only := func(path ...string) outcome {
		call.Select = func(block []string) bool { return len(block) <= len(path) && slices.Equal(block, path[:len(block)]) }
		return run(t, call)
	}
	got := only("outer", "x")
	got.wantBlocks(t, "pass outer", "pass outer/x")
	if got.exit != 0 || got.Deselected || got.stdout != "up\nup\n" {
		t.Errorf("got %+v", got)
	}
	for _, got := range []outcome{only("typo"), only("outer", "typo")} {
		if got.want(t, 1, "no test block was selected"); !got.Deselected {
			t.Errorf("got %+v, want Deselected", got)
		}
	}
}

func TestLargeValuesGetADifferenceInTheReportOnly(t *testing.T) {
	const values = `chest got = { rows = [], u8 same = 1, f = 2.0, half = 0.5, wait = 1s, ok = true, errs = [none, error("e")], big = 1 << 63 }
repeat (100, i64 i = 0) { got.rows.add(i) }
chest want = { same = 1, f = 2, half = 0.5, wait = 1s, ok = true, errs = got.errs, big = got.big, rows = got.rows.slice(0, 100) }
want.rows[90] = 4242
`
	inBlock := run(t, sourceTest(t, values+`test("t", fn() { assert_eq(got, want); assert_eq(1, 2) })`))
	inMain := run(t, program(t, values+`assert_eq(got, want)`))
	if len(inBlock.Blocks[0].Messages) != 3 || len(inMain.Notes) != 1 || strings.Contains(inMain.stderr, "4242") {
		t.Fatalf("got %+v and %+v, want one difference each, and none in the output", inBlock, inMain)
	}
	for _, report := range []string{inBlock.Blocks[0].Messages[1], inMain.Notes[0]} {
		var changed []string
		for line := range strings.Lines(report) {
			if line[0] == '-' || line[0] == '+' {
				changed = append(changed, strings.Join(strings.Fields(line), " "))
			}
		}
		if want := []string{"- 4242", "+ 90"}; !slices.Equal(changed, want) || !strings.Contains(report, "first at .rows[90]:") {
			t.Errorf("got\n%s\nwant only the changes %q", report, want)
		}
	}
	if got := run(t, program(t, doubled+`assert_eq(c, {})`)); len(got.Notes) != 1 || !strings.Contains(got.Notes[0], "too large") {
		t.Errorf("got the notes %q for an endless value", got.Notes)
	}
}

// Under -failfast, go test skips each t.Run after a failure, and calls it a success.
func TestAFailingBlockFailsUnderFailfast(t *testing.T) {
	if dir := os.Getenv("FAILFAST_CASES"); dir != "" {
		gatetest.Run(t, gatetest.Suite{Dir: dir})
		return
	}
	dir := writeFiles(t, "x_test.tri", `test("good", fn() { assert (true) }); test("outer", fn() { test("bad", fn() { fail("planted") }); test("worse", fn() { fail("too") }) })`)
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.failfast", "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), "FAILFAST_CASES="+dir, "GORACE=atexit_sleep_ms=0")
	out, err := cmd.CombinedOutput()
	for _, part := range []string{"--- PASS: " + t.Name() + "/x_test.tri/good", "--- FAIL: " + t.Name() + "/x_test.tri/outer/bad", "planted"} {
		if err == nil || !strings.Contains(string(out), part) || strings.Contains(string(out), "PASS: "+t.Name()+"/x_test.tri/outer") {
			t.Fatalf("got %v and\n%s\nwant a failure with %q", err, out, part)
		}
	}
}
