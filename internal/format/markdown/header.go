package markdown

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

var (
	headerOpening = regexp.MustCompile(`^\s*<!--[\s\pZ]*#[ \t]*\{`)
	// What a reader takes for a header: a comment, in any spelling, that starts with #{ or has a key after one.
	headerLike = regexp.MustCompile(`(<![-–—]+|\{/\*)[\s\pZ]*#[ \t]*\{|<!--([^-]|-[^-])*?#\{\s*\w+[ \t]*=`)
	codeSpan   = regexp.MustCompile("(?s)``.+?``|`[^`]+`")
)

// html finds the headers in a block of HTML, which goes on to the next empty line unless it is one comment.
func (s *scanner) html(node *ast.HTMLBlock) {
	lines := slices.Clone(node.Lines().Sliced(0, node.Lines().Len()))
	if node.HasClosure() {
		lines = append(lines, node.ClosureLine)
	}
	if node.HTMLBlockType == ast.HTMLBlockType1 { // <pre> and its like show their text
		return
	}
	for rest := lines; len(rest) > 0; {
		if !bytes.Contains(rest[0].Value(s.clean), []byte("<!--")) {
			s.checkNoHeader(rest[:1])
			rest = rest[1:]
			continue
		}
		end := slices.IndexFunc(rest, func(line text.Segment) bool {
			return bytes.Contains(line.Value(s.clean), []byte("-->"))
		})
		comment := rest
		if end >= 0 {
			comment = rest[:end+1]
		}
		isFirst := len(rest) == len(lines)
		rest = rest[len(comment):]
		if whole := s.unindented(comment); headerOpening.MatchString(whole) {
			s.passed = s.passed || !isFirst
			s.add(node, item{part: part{header: &Header{Line: s.lineAt(comment[0].Start), Text: whole}}})
			s.items[len(s.items)-1].adjacent = s.items[len(s.items)-1].adjacent && isFirst
			if len(rest) > 0 { // so no block is directly below it
				s.last = nil
			}
		} else {
			s.checkNoHeader(comment)
		}
		// A block that an open comment swallowed by mistake must not count as commented out.
		if end >= 0 && node.HTMLBlockType == ast.HTMLBlockType2 {
			s.commentOut(comment)
		}
	}
}

func (s *scanner) commentOut(lines []text.Segment) {
	for _, line := range lines {
		n := s.lineAt(line.Start)
		s.claimed[n] = true
		if opensConsole(s.line(n)) {
			s.skipped++
		}
	}
}

// unindented blanks the margin of some lines. Cutting it would shift the columns of a header's errors.
func (s *scanner) unindented(lines []text.Segment) string {
	var whole strings.Builder
	for _, line := range lines {
		whole.WriteString(strings.Repeat(" ", utf8.RuneCountInString(s.before(line.Start))))
		whole.Write(s.clean[line.Start:line.Stop])
	}
	return whole.String()
}

// checkNoHeader refuses what is meant as a header in some lines of text, where none can stand.
func (s *scanner) checkNoHeader(lines []text.Segment) {
	if len(lines) == 0 {
		return
	}
	start := lines[0].Start
	written := s.clean[start:max(start, lines[len(lines)-1].Stop)]
	if !bytes.Contains(written, []byte("{")) {
		return
	}
	written = codeSpan.ReplaceAllFunc(written, func(span []byte) []byte { return bytes.Repeat([]byte(" "), len(span)) })
	if at := headerLike.FindIndex(written); at != nil {
		s.fault = cmp.Or(s.fault, s.errorf(s.lineAt(start+at[0]), "this looks like a header, but would have no effect: "+
			"write <!-- #{ key = value } --> on a line of its own, without an indent, or put an example in backquotes"))
	}
}

// indented looks at an indented block, which is an example unless it stands where a header would.
func (s *scanner) indented(node *ast.CodeBlock) {
	_, belowHeading := node.PreviousSibling().(*ast.Heading)
	_, aboveFence := node.NextSibling().(*ast.FencedCodeBlock)
	if belowHeading || aboveFence || !s.passed {
		s.checkNoHeader(node.Lines().Sliced(0, 1))
	}
}
