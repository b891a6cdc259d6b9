package tri

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/trigate/trigate/internal/lang/diag"
	"github.com/trigate/trigate/internal/lang/syntax"
	"github.com/trigate/trigate/internal/literal"
	"github.com/trigate/trigate/internal/mutate"
	"github.com/trigate/trigate/internal/runner"
)

// isSourceTest reports whether the file is a source test by its name or place.
func isSourceTest(o *mutate.Source) bool {
	return runner.NamesTest(o.Path) || filepath.Base(filepath.Dir(o.Abs)) == "_test"
}

// InHeader reports whether the byte at offset is part of a .tri file's header.
func (Language) InHeader(o *mutate.Source, offset int) bool {
	plain, skipping := literal.NewScanner(o.Text), literal.NewScanner(o.Text)
	first := plain.Next()
	for first.Kind == literal.Newline {
		first = plain.Next()
	}
	skipping.SkipHeader()
	return first.Kind == literal.HeaderOpen && first.Offset <= offset && offset < skipping.Next().Offset
}

// A collector makes the mutants of a .tri syntax tree.
type collector struct{ *mutate.Collector }

// Collect makes the mutants of a .tri file.
func (Language) Collect(c *mutate.Collector) error {
	b := collector{c}
	file := syntax.Parse(&diag.Source{Name: b.Path, Text: b.Text})
	if len(file.Refusals) > 0 {
		return errors.New(strings.TrimSpace(diag.Report(file.Refusals)))
	}
	b.triStatements(file.Stmts, mutate.Site{})
	for i := range b.Mutants {
		b.keepPlaces(&b.Mutants[i])
	}
	return nil
}

// keepPlaces has m move no later line, and no later column if spaces allow. A
// transcript holds the place of a fault, and would fail if only that moved.
func (b collector) keepPlaces(m *mutate.Mutant) {
	old := b.Text[m.Start:m.End]
	room := utf8.RuneCountInString(old[strings.LastIndexByte(old, '\n')+1:])
	if lines := strings.Count(old, "\n"); lines > 0 {
		m.Text += strings.Repeat("\n", lines)
	} else {
		room -= len(m.Text)
	}
	for ; room < 0 && strings.HasPrefix(b.Text[m.End:], " "); room++ {
		m.End++
	}
	m.Text += strings.Repeat(" ", max(0, room))
}

func (b collector) triStatements(list []syntax.Stmt, at mutate.Site) {
	for _, s := range list {
		at.Anchor = s.Where().Start
		syntax.Inspect(s, func(n syntax.Node) bool { return b.triNode(n, at) })
	}
}

// triNode makes the mutants of n itself, and reports whether to go on inside it.
// What states a claim is left alone: tests, assertions and a source test's main.
func (b collector) triNode(n syntax.Node, at mutate.Site) bool {
	switch n := n.(type) {
	case *syntax.Assert:
		return false
	case *syntax.ExprStmt:
		return !syntax.IsTestCode(n)
	case *syntax.Func:
		if n.Name.Name != "main" || !isSourceTest(b.Source) {
			b.Functions = append(b.Functions, n.Name.Name)
			b.triStatements(n.Body.Stmts, mutate.Site{Function: n.Name.Name, Zeros: triZeros(n.Results)})
		}
		return false
	case *syntax.Block:
		b.triStatements(n.Stmts, at)
		return false
	case *syntax.Binary:
		b.Binary(at, triOperand(n.X), n.Op.Text, n.Op.Start, triOperand(n.Y))
	case *syntax.Assign:
		if len(n.Values) == 1 {
			b.Binary(at, mutate.Operand{}, n.Op.Text, n.Op.Start, triOperand(n.Values[0]))
		}
	case *syntax.If:
		if n.Else == nil {
			b.triReplace(at, mutate.DropGuard, n.Cond.Where().Start, n.Cond.Where().End, "false")
		}
	case *syntax.Return:
		b.triZero(at, n.Values)
	}
	return true
}

func (b collector) triReplace(at mutate.Site, operator string, start, end int, text string) {
	if b.Text[start:end] != text {
		b.Add(at, operator, start, end, text)
	}
}

func (b collector) triZero(at mutate.Site, values []syntax.Expr) {
	isZero := func(e syntax.Expr) bool {
		return slices.Contains(append([]string{"0"}, at.Zeros...), b.Text[e.Where().Start:e.Where().End])
	}
	if len(at.Zeros) > 0 && slices.ContainsFunc(values, func(e syntax.Expr) bool { return !isZero(e) }) {
		b.triReplace(at, mutate.ReturnZero, values[0].Where().Start, values[len(values)-1].Where().End, strings.Join(at.Zeros, ", "))
	}
}

func triOperand(e syntax.Expr) mutate.Operand {
	o := mutate.Operand{Start: e.Where().Start}
	switch e := e.(type) {
	case *syntax.Literal:
		o.Number, o.Text = e.Token.Text, e.Token.Kind == literal.TextToken
	case *syntax.Binary:
		o.Text = e.Op.Text == "+" && (triOperand(e.Y).Text || triOperand(e.X).Text)
	}
	return o
}

func triZeros(results []*syntax.Type) (zeros []string) {
	named := map[string]string{"bool": "false", "text": `""`, "f64": "0.0", "duration": "0s", "chest": "{}", "error": "none"}
	for _, t := range results {
		zero, ok := named[t.Name]
		if t.Rank > 0 {
			zero = "[]"
		} else if !ok {
			zero = "0"
		}
		zeros = append(zeros, zero)
	}
	return zeros
}
