package markdown

import (
	"bytes"
	"cmp"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// A role is what a fenced block is for.
type role int

const (
	prose role = iota
	console
	shown // console skip
	oneFile
	archive
)

// A fence is a fenced block, without the margin of the lists and quotes around it.
type fence struct {
	line int // of its opening
	role role
	file string // the PATH of file=PATH
	body []string

	node *ast.FencedCodeBlock
}

func (f *fence) text() string {
	if len(f.body) == 0 {
		return ""
	}
	return strings.Join(f.body, "\n") + "\n"
}

func (f *fence) startsWithPrompt() bool {
	return strings.HasPrefix(strings.TrimLeft(f.text(), " \t\n"), prompt+" ")
}

// An item is a part whose block, if it is one, has yet to be read.
type item struct {
	part
	fence *fence
}

// findings are what a scan of the Markdown gives.
type findings struct {
	items   []item
	runs    bool // there is a console block to run
	leads   bool // only comments stand before the first item
	skipped int
}

// blockParser reads the block structure alone: nothing inline matters here.
var blockParser = func() parser.Parser {
	parsers := parser.DefaultBlockParsers()
	for i, p := range parsers {
		if fences := parser.NewFencedCodeBlockParser(); p.Value == fences {
			parsers[i].Value = closeMarker{fences}
		}
	}
	const first = 1 // no other block starts as one does
	parsers = append(parsers, util.Prioritized(admonition{}, first))
	return parser.NewParser(parser.WithBlockParsers(parsers...))
}()

// A closeMarker marks each block that has a closing fence. CommonMark also ends
// one silently with its list item, its quote or the file.
type closeMarker struct{ parser.BlockParser }

const closedAttribute = "closed"

func (m closeMarker) Continue(node ast.Node, reader text.Reader, pc parser.Context) parser.State {
	state := m.BlockParser.Continue(node, reader, pc)
	if state&parser.Close != 0 {
		node.SetAttributeString(closedAttribute, true)
	}
	return state
}

// consoleNames are the languages that sites show as a terminal.
const consoleNames = "console|shell-session|sh-session|shellsession"

var (
	// What a reader takes for the opening of a console block, wherever it stands.
	consoleOpening = regexp.MustCompile("(?i)^[\\s\\pZ\\x{FEFF}>*+.)\\d-]*(?:```+|~~~+)[\\s\\pZ{.]*" +
		"(?:" + consoleNames + ")\\b([^`]*)$")
	consoleName   = regexp.MustCompile(`^(?:` + consoleNames + `)\b`)
	fileAttribute = regexp.MustCompile(`(?:^|\s)file=(?:"([^"]*)"|(\S*))`)
	// Site generators have attributes of their own, such as title="Usage".
	foreignAttribute = regexp.MustCompile(`[\w-]+=(?:"[^"]*"|\S*)`)
)

type scanner struct {
	*source
	findings
	last    ast.Node // of the latest item
	passed  bool     // something other than a comment has been seen
	claimed []bool   // for each line, whether a fence or a comment accounts for it
	fault   error    // the first one that matters only in a file with commands
}

func scan(src *source) (*findings, error) {
	s := &scanner{source: src, claimed: make([]bool, len(src.starts)+1)}
	root := blockParser.Parse(text.NewReader(withoutFrontMatter(src.clean)))
	err := ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering || node == root {
			return ast.WalkContinue, nil
		}
		return ast.WalkContinue, s.visit(node)
	})
	if err != nil {
		return nil, err
	}
	if s.runs && s.fault != nil {
		return nil, s.fault
	}
	for n := 1; n <= s.lineCount(); n++ {
		if !s.claimed[n] && opensConsole(s.line(n)) {
			return nil, s.errorf(n, "Markdown reads this console block as text, so it would not run: check its indent, "+
				"put an empty line between it and any HTML, or mark it `console skip`")
		}
	}
	return &s.findings, nil
}

// opensConsole reports whether a line looks like the start of a console block that is meant to run.
func opensConsole(line []byte) bool {
	if !bytes.Contains(line, []byte("```")) && !bytes.Contains(line, []byte("~~~")) {
		return false
	}
	m := consoleOpening.FindSubmatch(line)
	return m != nil && !bytes.EqualFold(bytes.TrimSpace(m[1]), []byte("skip"))
}

func (s *scanner) visit(node ast.Node) (err error) {
	switch node := node.(type) {
	case *ast.HTMLBlock:
		s.html(node)
		if node.HTMLBlockType == ast.HTMLBlockType2 {
			return nil
		}
	case *ast.Paragraph, *ast.TextBlock:
		s.checkNoHeader(node.Lines().Sliced(0, node.Lines().Len()))
	case *ast.CodeBlock:
		s.indented(node)
	case *ast.FencedCodeBlock:
		err = s.fence(node)
	case *ast.Heading:
		s.checkNoHeader(node.Lines().Sliced(0, node.Lines().Len()))
		// One inside a list or a quote does not divide the document.
		if node.Parent().Kind() == ast.KindDocument {
			s.heading(node)
		}
	}
	s.passed = true
	return err
}

func (s *scanner) add(node ast.Node, it item) {
	if s.items == nil {
		s.leads = !s.passed && it.header != nil
	}
	it.adjacent = s.last != nil && node.PreviousSibling() == s.last
	s.items, s.last = append(s.items, it), node
}

func (s *scanner) heading(node *ast.Heading) {
	h := &heading{line: s.lineAt(node.Pos()), level: node.Level}
	if node.Lines().Len() > 0 { // an underlined heading starts at its text
		h.line = s.lineAt(node.Lines().At(0).Start)
	}
	h.text = strings.Join(strings.Fields(string(node.Lines().Value(s.clean))), " ")
	s.add(node, item{part: part{heading: h}})
}

func (s *scanner) fence(node *ast.FencedCodeBlock) error {
	f := &fence{node: node, line: s.lineAt(node.Pos())}
	for i := range node.Lines().Len() {
		segment := node.Lines().At(i)
		f.body = append(f.body, strings.TrimSuffix(string(segment.Value(s.clean)), "\n"))
	}
	for n := f.line; n <= f.line+len(f.body); n++ {
		s.claimed[n] = true
	}
	if err := s.classify(f); err != nil {
		return err
	}
	if err := s.checkClosed(f); err != nil {
		return err
	}
	switch f.role {
	case prose:
		if f.startsWithPrompt() {
			s.skipped++
		}
	case shown:
		s.skipped++
	default:
		s.runs = s.runs || f.role == console
		s.add(node, item{fence: f})
	}
	return nil
}

// classify reads the words after the opening fence.
func (s *scanner) classify(f *fence) error {
	var info string
	if f.node.Info != nil {
		info = string(f.node.Info.Value(s.clean))
	}
	if info == "console" { // by far the most common
		f.role = console
		return nil
	}
	named := fileAttribute.FindStringSubmatch(info)
	words := strings.ToLower(strings.Join(strings.Fields(foreignAttribute.ReplaceAllString(info, "")), " "))
	words = consoleName.ReplaceAllString(words, "console")
	switch {
	case words == "console" && named == nil:
		f.role = console
	case words == "console skip":
		f.role = shown
	case opensConsole(s.line(f.line)):
		return s.errorf(f.line, "found %q after the fence, want `console`, or `console skip` for a block that is only shown", info)
	case named != nil:
		f.role, f.file = oneFile, named[1]+named[2]
	case words == "txtar files":
		f.role = archive
	}
	return nil
}

// checkClosed finds a missing closing fence, also where a later block's has taken its place.
func (s *scanner) checkClosed(f *fence) error {
	opening := s.line(f.line)
	opening = opening[bytes.IndexAny(opening, "`~"):]
	marks := string(opening[:len(opening)-len(bytes.TrimLeft(opening, string(opening[:1])))])
	_, closed := f.node.AttributeString(closedAttribute)

	var err error
	if !closed {
		err = s.errorf(f.line, "this block is never closed: end it with a line %s", marks)
	}
	hidesCommands := f.role == console
	for i, line := range f.body {
		// A shorter or another fence inside a closed block is an example of Markdown.
		swallowed := strings.HasPrefix(strings.TrimLeft(line, " "), marks)
		if swallowed && err == nil {
			err = s.errorf(f.line, "this block is not closed before the next one opens on line %d: end it with a line %s, "+
				"or give it a longer fence", f.line+1+i, marks)
		}
		hidesCommands = hidesCommands || (swallowed || !closed) && opensConsole([]byte(line))
	}
	if hidesCommands {
		return err
	}
	s.fault = cmp.Or(s.fault, err)
	return nil
}
