package golang

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/version"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"github.com/trigate/trigate/internal/mutate"
	"github.com/trigate/trigate/internal/sys/disk"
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
		return nil, explainSyntax(s, tree, err)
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

// explainSyntax blames this program's parser for an error, if the file is for a newer Go.
func explainSyntax(s *mutate.Source, tree *ast.File, err error) error {
	wanted := tree.GoVersion // from a build constraint
	text, _ := os.ReadFile(filepath.Join(disk.Above(filepath.Dir(s.Abs), "go.mod"), "go.mod"))
	if line := goLine.FindSubmatch(text); wanted == "" && line != nil {
		wanted = "go" + string(line[1])
	}
	ours := version.Lang(runtime.Version())
	if ours == "" || version.Compare(version.Lang(wanted), ours) <= 0 {
		return err
	}
	const format = "%s is for %s, and this tri, which %s has built, cannot read it: build tri with %[2]s or later (%[4]w)"
	return fmt.Errorf(format, s.Path, version.Lang(wanted), ours, err)
}

var goLine = regexp.MustCompile(`(?m)^\s*go\s+(\S+)`)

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
