package golang

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"strings"

	"github.com/trigate/trigate/internal/mutate"
)

// A syntax is a parsed file, with the means to find its nodes in the text.
type syntax struct {
	source *mutate.Source
	tree   *ast.File
	// The parser drops the CRs of a raw string, and may then end it too early.
	trueEnds map[token.Pos]int
}

func parse(files *token.FileSet, s *mutate.Source) (*syntax, error) {
	tree, err := parser.ParseFile(files, s.Path, s.Text, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	x := &syntax{source: s, tree: tree, trueEnds: map[token.Pos]int{}}
	for n := range ast.Preorder(tree) {
		if raw, ok := n.(*ast.BasicLit); ok && raw.Value[0] == '`' {
			inside := x.start(raw) + 1
			x.trueEnds[raw.End()] = inside + strings.IndexByte(s.Text[inside:], '`') + 1
		}
	}
	return x, nil
}

func (x *syntax) offset(pos token.Pos) int { return int(pos - x.tree.FileStart) }
func (x *syntax) start(n ast.Node) int     { return x.offset(n.Pos()) }
func (x *syntax) text(n ast.Node) string   { return x.source.Text[x.start(n):x.end(n)] }

func (x *syntax) end(n ast.Node) int {
	if end, ok := x.trueEnds[n.End()]; ok {
		return end
	}
	return x.offset(n.End())
}

// is reports whether n is a node of the kind N.
func is[N ast.Node](n ast.Node) bool {
	_, ok := n.(N)
	return ok
}

// enclosing returns the nodes that contain m's change, from its top-level
// declaration inwards.
func (x *syntax) enclosing(m *mutate.Mutant) (path []ast.Node) {
	ast.Inspect(x.tree, func(n ast.Node) bool {
		contains := n != nil && x.start(n) <= m.Start && m.End <= x.end(n)
		if contains {
			path = append(path, n)
		}
		return contains
	})
	return path[1:]
}

// lineDirective returns a comment after which the compiler counts on from the place
// of offset. Without a column, it would take the empty file name at its word.
func lineDirective(s *mutate.Source, offset int) string {
	line := s.LineAt(offset)
	start, _ := s.Line(line)
	return fmt.Sprintf("/*line :%d:%d*/", line, offset-start+1)
}
