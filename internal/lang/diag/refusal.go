package diag

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/trigate/trigate/internal/lang/literal"
)

// MaxRefusals is how many refusals a report shows.
const MaxRefusals = 20

// A Source is the text of one file, with the name that diagnostics give it.
type Source struct {
	Name, Text string

	split sync.Once
	lines []string
}

func (s *Source) line(n int32) string {
	s.split.Do(func() { s.lines = strings.Split(strings.TrimPrefix(s.Text, literal.BOM), "\n") })
	if n < 1 || int(n) > len(s.lines) {
		return ""
	}
	return strings.ReplaceAll(s.lines[n-1], "\r", "")
}

// A Refusal is a reason not to run a program.
type Refusal struct {
	Source *Source
	Pos    literal.Pos
	Size   int // how many bytes to underline; 0 for the token at Pos
	Code   Code
	Msg    string
}

// Report returns the text that a refused program leaves on standard error: the
// refusals by file and place, then their number.
func Report(refusals []Refusal) string {
	sorted := slices.SortedStableFunc(slices.Values(refusals), func(a, b Refusal) int {
		return cmp.Or(cmp.Compare(a.Source.Name, b.Source.Name), cmp.Compare(a.Pos.Line, b.Pos.Line), cmp.Compare(a.Pos.Col, b.Pos.Col))
	})
	var b strings.Builder
	var files []string
	for _, r := range sorted[:min(len(sorted), MaxRefusals)] {
		fmt.Fprintf(&b, "%s:%s: refused [%s] %s\n", r.Source.Name, r.Pos, r.Code, r.Msg)
		r.quote(&b)
		b.WriteString(r.Code.HelpLine() + "\n")
		files = append(files, r.Source.Name)
	}
	count := Counted(len(sorted), "refusal")
	if len(sorted) > MaxRefusals {
		count = "more than " + Counted(MaxRefusals, "refusal")
	}
	fmt.Fprintf(&b, "tricli: falseStart: compile\ntricli: %s in %s\n", count, strings.Join(slices.Compact(files), ", "))
	return b.String()
}

// List is Report without its last two lines, which only count the refusals.
func List(refusals []Refusal) string {
	report := Report(refusals)
	return report[:strings.LastIndex(report, "tricli: falseStart")]
}

// quote writes the refused line, or a window on a long one, and underlines the place.
func (r *Refusal) quote(b *strings.Builder) {
	const window = 100 // characters on each side
	line := []rune(r.Source.line(r.Pos.Line))
	col := min(int(r.Pos.Col)-1, len(line))
	before, after := string(line[max(0, col-window):col]), string(line[col:min(len(line), col+window)])
	size := r.Size
	if size == 0 {
		size = len(literal.NewScanner(after).Next().Text)
	}
	carets := max(1, utf8.RuneCountInString(strings.TrimSpace(after[:min(size, len(after))])))
	if col > window {
		before = "..." + before
	}
	if col+window < len(line) {
		after += "..."
	}
	number := strconv.Itoa(int(r.Pos.Line))
	fmt.Fprintln(b, strings.TrimRight(number+" | "+strings.Map(visible, before+after), " \t"))
	fmt.Fprintf(b, "%*s | %s%s\n", len(number), "", strings.Map(blank, before), strings.Repeat("^", carets))
}

// visible keeps a file's control characters from the terminal.
func visible(r rune) rune {
	if r == '\t' || unicode.IsGraphic(r) {
		return r
	}
	return utf8.RuneError
}

// blank keeps tabs, so that the carets line up at any tab width.
func blank(r rune) rune {
	if r == '\t' {
		return r
	}
	return ' '
}

// Counted returns n and the noun, in the plural unless n is 1.
func Counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
