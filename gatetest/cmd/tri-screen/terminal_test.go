package main

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
)

const columns, rows = 10, 4

// shown returns a frame's rows, without trailing blanks, with | between them.
func shown(f *frame) string {
	var lines []string
	for _, line := range f.Lines {
		lines = append(lines, strings.TrimRight(line, " "))
	}
	return strings.TrimRight(strings.Join(lines, "|"), "|")
}

func after(t *testing.T, pieces ...[]byte) *terminal {
	t.Helper()
	term := newTerminal(columns, rows)
	t.Cleanup(func() { _ = term.vt.Close() })
	for _, piece := range pieces {
		term.write(piece)
	}
	return term
}

// paintings are what the library by itself gets wrong. TestAgainstTmux checks the wanted screens too.
var paintings = map[string]struct{ output, want string }{
	"wide at the margin":       {"123456789日本", "123456789|日本"},
	"wide up to the margin":    {"12345678日x", "12345678日|x"},
	"no wrapping":              {"\x1b[?7l123456789abc\x1b[?7h\r\n12345678901", "123456789c|1234567890|1"},
	"insert mode":              {"a日c\r\x1b[4hX本\x1b[4lY", "X本Y日c"},
	"insert and delete":        {"a日本\r\x1b[2@\r\nab日本\r\x1b[P", "  a日本|b日本"},
	"combining marks":          {"e\u0301\x1b[1m\u0323x日\u0301", "e\u0301\u0323x日\u0301"},
	"a mark at the margin":     {"123456789e\u0301x", "123456789e\u0301|x"},
	"a title":                  {"a\x1b]0;✳ Ü title\ab\x1b]2;本\x1b\\c", "abc"},
	"strings for others":       {"a\x1bP+q544e\x1b\\b\x1b_Gi=1;✳\x1b\\c", "abc"},
	"erase above":              {"aaa\r\nbbbbb\r\nccc\x1b[2;2H\x1b[1J", "|  bbb|ccc"},
	"erase the history":        {"abc\x1b[3J", "abc"},
	"erase after a full row":   {"1234567890\x1b[K\r\n12345678日\x1b[J", "1234567890|12345678日"},
	"back after a full row":    {"1234567890\bx", "123456789x"},
	"save and restore":         {"a\x1b[sbc\x1b[uX", "aXc"},
	"a count of zero":          {"abc\x1b[0DX\x1b[0BY", "abX|   Y"},
	"next line":                {"ab\x1bEc", "ab|c"},
	"repeat":                   {"ab\x1b[3b", "abbbb"},
	"the other screen":         {"ab\x1b[?1049hX", "  X"},
	"back from the other":      {"ab\x1b[?1049h\x1b[3;1HX\x1b[?1049lc", "abc"},
	"the oldest other screen":  {"ab\x1b[?47h\x1b[HX\x1b[?47l", "ab"},
	"a region":                 {"1\r\n2\r\n3\r\n4\x1b[2;3r\x1b[3;1H\nx", "1|3|x|4"},
	"a reset":                  {"ab\x1b[4h\x1b[?7l\x1bc12345678901\rx", "1234567890|x"},
	"a control in a sequence":  {"ab\x1b[\r1CX", "aX"},
	"a sequence that is ended": {"a\x1b[3\x18b", "ab"},
}

func TestPaintingsInAnyPieces(t *testing.T) {
	for name, c := range paintings {
		whole := after(t, []byte(c.output)).frame()
		if got := shown(whole); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
		bytewise := after(t, slices.Collect(slices.Chunk([]byte(c.output), 1))...).frame()
		if !reflect.DeepEqual(bytewise, whole) {
			t.Errorf("%s: byte by byte it is %+v, and whole %+v", name, bytewise, whole)
		}
	}
}

// tmux captures the letters that stand for lines, repeats only ASCII, and drops what is not UTF-8.
func TestPaintingsThatTmuxDoesNotCapture(t *testing.T) {
	for output, want := range map[string]string{
		"\x1b(0lq\x1b(Bq\x1b)0\x0ek\x0fk": "┌─q┐k",
		"─\x1b[2b":                        "───",
		"a\xffb\xe6\x97c":                 "a\ufffdb\ufffdc",
	} {
		if got := shown(after(t, []byte(output)).frame()); got != want {
			t.Errorf("%q: got %q, want %q", output, got, want)
		}
	}
}

func TestStyles(t *testing.T) {
	for output, want := range map[string]string{
		"\x1b[1;31ma\x1b[m \x1b[1;31m日 \x1b[m":      "[{1 1 4 bold red}]",
		"\x1b[7ma\x1b[m \x1b[7mb ":                  "[{1 1 1 reverse} {1 3 4 reverse}]",
		"\x1b[1ma\x1b[mb\x1b[1mc":                   "[{1 1 1 bold} {1 3 3 bold}]",
		"\x1b[38;5;212;48;2;1;2;255ma\x1b[0;4;92mb": "[{1 1 1 color-212 on #0102ff} {1 2 2 underline bright-green}]",
		"\x1b[3;1H\x1b[44m\x1b[J":                   "[{3 1 10 on blue} {4 1 10 on blue}]",
		"\x1b[44m\x1b[2J\x1b[m\x1b[2;1H\x1b[J":      "[{1 1 10 on blue}]",
		"\x1b[>4;2ma":                               "[]",
	} {
		if got := fmt.Sprint(after(t, []byte(output)).frame().Spans); got != want {
			t.Errorf("%q: got %s, want %s", output, got, want)
		}
	}
}

func TestResizeKeepsTheRowOfTheCursor(t *testing.T) {
	term := after(t, []byte("1\r\n2\r\n3日\r\n4"))
	term.resize(2, 2)
	term.write([]byte("x"))
	if got, want := shown(term.frame()), "3|4x"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// TestProtocol has version 1 as clients of that version speak it.
func TestProtocol(t *testing.T) {
	const (
		requests = `{"columns":3,"rows":1}
{"output":"G1sxbWEbWzZu"}
{"columns":2,"rows":1,"look":true}
`
		want = `{"protocol":1}
{}
{"replies":"G1sxOzJS"}
{"frame":{"lines":["a "],"spans":[{"row":1,"first":1,"last":1,"style":"bold"}],"cursor":{"row":1,"column":2}}}
`
	)
	var got strings.Builder
	if err := serve(strings.NewReader(requests), &got); err != nil || got.String() != want {
		t.Errorf("got %v and\n%s", err, &got)
	}
	if err := serve(strings.NewReader(`{"look":true}`), &got); err == nil {
		t.Error("a first request without a size is served")
	}
}

func FuzzOutput(f *testing.F) {
	for _, c := range paintings {
		f.Add([]byte(c.output), uint8(3), uint8(2))
	}
	f.Fuzz(func(t *testing.T, output []byte, across, down uint8) {
		term := after(t, output)
		term.resize(2+int(across%20), 1+int(down%8))
		term.write(output)
		term.takeReplies()
		if got := len(term.frame().Lines); got != 1+int(down%8) {
			t.Errorf("got %d rows", got)
		}
	})
}
