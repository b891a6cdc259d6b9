package markdown

import (
	"bytes"
	"regexp"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// This file has what site generators add to Markdown.

// A rule at the top of a page is no front matter, so the first entry must have a key.
var frontMatter = regexp.MustCompile(`^(---|\+\+\+)[ \t]*\n(([ \t]*(#.*)?\n)*["']?[\w.-]+["']?[ \t]*[:=]|---)`)

// withoutFrontMatter returns a page with blanks for its front matter, which Markdown would read as a heading.
func withoutFrontMatter(page []byte) []byte {
	m := frontMatter.FindSubmatch(page)
	if m == nil {
		return page
	}
	end := 0
	for line := range bytes.Lines(page) {
		isClosing := end > 0 && bytes.Equal(bytes.TrimRight(line, " \t\n"), m[1])
		end += len(line)
		if opensConsole(line[:len(line)-1]) {
			break
		}
		if isClosing {
			blanked := bytes.Clone(page)
			for i, b := range page[:end] {
				if b != '\n' {
					blanked[i] = ' '
				}
			}
			return blanked
		}
	}
	return page
}

// An admonition is one of MkDocs' notes or tabs: a line such as `!!! note`, and what is indented under it.
type admonition struct{}

var admonitionOpening = regexp.MustCompile(`^ {0,3}((!!!|\?\?\?\+?) *[\w"]|===[+!]{0,2} +")`)

const admonitionIndent = 4

func (admonition) Trigger() []byte { return []byte("!?=") }

func (admonition) Open(_ ast.Node, reader text.Reader, _ parser.Context) (ast.Node, parser.State) {
	if line, _ := reader.PeekLine(); !admonitionOpening.Match(line) {
		return nil, parser.NoChildren
	}
	reader.AdvanceToEOL()
	return ast.NewBlockquote(), parser.HasChildren // any container will do
}

func (admonition) Continue(_ ast.Node, reader text.Reader, _ parser.Context) parser.State {
	line, _ := reader.PeekLine()
	if util.IsBlank(line) {
		reader.AdvanceToEOL()
		return parser.Continue | parser.HasChildren
	}
	at, padding := util.IndentPosition(line, reader.LineOffset(), admonitionIndent)
	if at < 0 {
		return parser.Close
	}
	reader.AdvanceAndSetPadding(at, padding)
	return parser.Continue | parser.HasChildren
}

func (admonition) Close(ast.Node, text.Reader, parser.Context) {}
func (admonition) CanInterruptParagraph() bool                 { return true }
func (admonition) CanAcceptIndentedLine() bool                 { return false }
