// Package expect reads the expectations that a case file has in its own comments,
// by the rules of the key expect, and checks a case's output against them.
package expect

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/trigate/trigate/internal/lang/literal"
	"github.com/trigate/trigate/transcript"
)

// A Stream is stdout or stderr.
type Stream string

// The streams.
const (
	Stdout Stream = "stdout"
	Stderr Stream = "stderr"
)

// A Rule says which comments are expectations, and of what.
type Rule struct {
	Pattern *regexp.Regexp // is matched against each line
	Text    string         // a template for the expected lines, with {file} and {line}
	In      Stream         // "" if the rule expects only a status
	Partial bool           // the stream may have other lines too
	Exit    int
	HasExit bool

	Path string // of the header that has the rule
	Pos  literal.Pos
}

// A Source is a case file.
type Source struct {
	Name        string // stands for {file}
	Text        []byte
	First, Last int // the lines of its header, which are not searched
}

// lines calls yield with each line outside the header, without its end, until it returns false.
func (s *Source) lines(yield func(number int, line []byte) bool) {
	number := 0
	for line := range bytes.Lines(bytes.TrimPrefix(s.Text, []byte(literal.BOM))) {
		number++
		inHeader := s.First <= number && number <= s.Last
		if !inHeader && !yield(number, bytes.TrimSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte("\r"))) {
			return
		}
	}
}

// Matches reports whether the rule matches anywhere in src.
func (r *Rule) Matches(src *Source) bool {
	for _, line := range src.lines {
		if r.Pattern.Match(line) {
			return true
		}
	}
	return false
}

// A Want is what the comments of one file expect.
type Want struct {
	streams []wantStream
	exits   []wantExit
}

type wantStream struct {
	name    Stream
	lines   []wantLine
	partial bool
}

type wantLine struct {
	text   string
	number int // of the comment's line
}

type wantExit struct{ status, number int }

// Read returns what the rules find in src.
func Read(rules []*Rule, src *Source) *Want {
	w := new(Want)
	lines := map[Stream][]wantLine{}
	matched := map[*Rule]bool{}
	for number, line := range src.lines {
		for _, m := range matches(rules, line) {
			matched[m.rule] = true
			if m.rule.HasExit {
				w.exits = append(w.exits, wantExit{m.rule.Exit, number})
			}
			text := m.rule.Pattern.Expand(nil, []byte(fill(m.rule.Text, src.Name, number)), line, m.groups)
			for part := range strings.SplitSeq(string(text), "\n") {
				lines[m.rule.In] = append(lines[m.rule.In], wantLine{part, number})
			}
		}
	}
	for _, name := range []Stream{Stderr, Stdout} {
		own := slices.DeleteFunc(slices.Clone(rules), func(r *Rule) bool { return r.In != name })
		if len(own) == 0 {
			continue
		}
		// A partial rule loosens only the files in which it matches, unless no rule is exact.
		partial := slices.ContainsFunc(own, func(r *Rule) bool { return r.Partial && matched[r] }) ||
			!slices.ContainsFunc(own, func(r *Rule) bool { return !r.Partial })
		w.streams = append(w.streams, wantStream{name, lines[name], partial})
	}
	return w
}

type match struct {
	rule   *Rule
	groups []int
}

// matches returns those of all rules in a line, from left to right.
func matches(rules []*Rule, line []byte) (all []match) {
	for _, rule := range rules {
		for _, groups := range rule.Pattern.FindAllSubmatchIndex(line, -1) {
			all = append(all, match{rule, groups})
		}
	}
	slices.SortStableFunc(all, func(a, b match) int { return cmp.Compare(a.groups[0], b.groups[0]) })
	return all
}

// fill replaces {file} and {line} in a template before its groups are, so that a
// comment which contains those words keeps them.
func fill(template, file string, line int) string {
	if !strings.Contains(template, "{file}") && !strings.Contains(template, "{line}") {
		return template
	}
	return strings.NewReplacer(
		"$$", "$$", "${file}", "${file}", "${line}", "${line}", // a dollar sign, and groups of those names
		"{file}", strings.ReplaceAll(file, "$", "$$"), "{line}", strconv.Itoa(line),
	).Replace(template)
}

// Declares reports whether a comment expects that status.
func (w *Want) Declares(status int) bool {
	return slices.ContainsFunc(w.exits, func(e wantExit) bool { return e.status == status })
}

// A Miss is an expectation that the output does not meet.
type Miss struct {
	Line int // of the comment; 0 if there is none for what the program wrote
	Msg  string
}

// Check returns the first miss in each stream, and in the status. The streams of
// several runs are read one after the other, and the status is that of the last.
// If the streams were sorted, so are the expected lines.
func (w *Want) Check(runs []transcript.Run, sorted bool) (misses []Miss) {
	for _, e := range w.exits {
		if got := runs[len(runs)-1].Exit; got != e.status {
			msg := fmt.Sprintf("exit=%d, but this line expects exit=%d", got, e.status)
			misses = append(misses, Miss{e.number, msg})
			break
		}
	}
	for _, s := range w.streams {
		var got []string
		for _, run := range runs {
			text := run.Stdout
			if s.name == Stderr {
				text = run.Stderr
			}
			for line := range strings.Lines(text) {
				got = append(got, strings.TrimSuffix(line, "\n"))
			}
		}
		if sorted {
			slices.Sort(got)
			byText := func(a, b wantLine) int { return strings.Compare(a.text, b.text) }
			s.lines = slices.SortedStableFunc(slices.Values(s.lines), byText)
		}
		if miss, missed := s.check(got); missed {
			misses = append(misses, miss)
		}
	}
	return misses
}

func (s *wantStream) check(got []string) (Miss, bool) {
	next := 0
	for _, want := range s.lines {
		at := slices.Index(got[next:], want.text)
		if isInPlace := at == 0 || at > 0 && s.partial; !isInPlace {
			return Miss{want.number, s.explain(want.text, got, next)}, true
		}
		next += at + 1
	}
	if s.partial || next == len(got) {
		return Miss{}, false
	}
	return Miss{0, fmt.Sprintf("line %d of %s is %.500q, which no comment expects", next+1, s.name, got[next])}, true
}

// explain says why an expected line is not found among those from got[next] on.
func (s *wantStream) explain(want string, got []string, next int) string {
	start := fmt.Sprintf("this line expects %.500q", want)
	switch {
	case s.partial && slices.Contains(got, want):
		return fmt.Sprintf("%s, which %s does not have after its line %d", start, s.name, next)
	case s.partial || next == len(got):
		return fmt.Sprintf("%s, which is missing from %s", start, s.name)
	}
	return fmt.Sprintf("%s, but line %d of %s is %.500q", start, next+1, s.name, got[next])
}
