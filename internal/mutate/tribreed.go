package mutate

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/trigate/trigate/internal/lang/diag"
	"github.com/trigate/trigate/internal/lang/syntax"
	"github.com/trigate/trigate/internal/literal"
	"github.com/trigate/trigate/internal/runner"
)

// isSourceTest reports whether the file is a source test by its name or place.
func (o *original) isSourceTest() bool {
	return runner.NamesTest(o.path) || filepath.Base(filepath.Dir(o.abs)) == "_test"
}

// inHeader reports whether the byte at offset is part of a .tri file's header.
func inHeader(o *original, offset int) bool {
	plain, skipping := literal.NewScanner(o.source), literal.NewScanner(o.source)
	first := plain.Next()
	for first.Kind == literal.Newline {
		first = plain.Next()
	}
	skipping.SkipHeader()
	return first.Kind == literal.HeaderOpen && first.Offset <= offset && offset < skipping.Next().Offset
}

func (b *breeder) breedTri() error {
	file := syntax.Parse(&diag.Source{Name: b.path, Text: b.source})
	if len(file.Refusals) > 0 {
		return errors.New(strings.TrimSpace(diag.Report(file.Refusals)))
	}
	b.triStatements(file.Stmts, site{})
	for i := range b.mutants {
		b.keepPlaces(&b.mutants[i])
	}
	return nil
}

// keepPlaces has m move no later line, and no later column if spaces allow. A
// transcript holds the place of a fault, and would fail if only that moved.
func (b *breeder) keepPlaces(m *Mutant) {
	old := b.source[m.start:m.end]
	room := utf8.RuneCountInString(old[strings.LastIndexByte(old, '\n')+1:])
	if lines := strings.Count(old, "\n"); lines > 0 {
		m.text += strings.Repeat("\n", lines)
	} else {
		room -= len(m.text)
	}
	for ; room < 0 && strings.HasPrefix(b.source[m.end:], " "); room++ {
		m.end++
	}
	m.text += strings.Repeat(" ", max(0, room))
}

func (b *breeder) triStatements(list []syntax.Stmt, at site) {
	for _, s := range list {
		at.anchor = s.Where().Start
		syntax.Inspect(s, func(n syntax.Node) bool { return b.triNode(n, at) })
	}
}

// triNode makes the mutants of n itself, and reports whether to go on inside it.
// What states a claim is left alone: tests, assertions and a source test's main.
func (b *breeder) triNode(n syntax.Node, at site) bool {
	switch n := n.(type) {
	case *syntax.Assert:
		return false
	case *syntax.ExprStmt:
		return !syntax.IsTestCode(n)
	case *syntax.Func:
		if n.Name.Name != "main" || !b.isSourceTest() {
			b.functions = append(b.functions, n.Name.Name)
			b.triStatements(n.Body.Stmts, site{function: n.Name.Name, zeros: triZeros(n.Results)})
		}
		return false
	case *syntax.Block:
		b.triStatements(n.Stmts, at)
		return false
	case *syntax.Binary:
		b.binary(at, triOperand(n.X), n.Op.Text, n.Op.Start, triOperand(n.Y))
	case *syntax.Assign:
		if len(n.Values) == 1 {
			b.binary(at, operand{}, n.Op.Text, n.Op.Start, triOperand(n.Values[0]))
		}
	case *syntax.If:
		if n.Else == nil {
			b.triReplace(at, dropGuard, n.Cond.Where().Start, n.Cond.Where().End, "false")
		}
	case *syntax.Return:
		b.triZero(at, n.Values)
	}
	return true
}

func (b *breeder) triReplace(at site, operator string, start, end int, text string) {
	if b.source[start:end] != text {
		b.add(at, operator, start, end, text)
	}
}

func (b *breeder) triZero(at site, values []syntax.Expr) {
	isZero := func(e syntax.Expr) bool {
		return slices.Contains(append([]string{"0"}, at.zeros...), b.source[e.Where().Start:e.Where().End])
	}
	if len(at.zeros) > 0 && slices.ContainsFunc(values, func(e syntax.Expr) bool { return !isZero(e) }) {
		b.triReplace(at, returnZero, values[0].Where().Start, values[len(values)-1].Where().End, strings.Join(at.zeros, ", "))
	}
}

func triOperand(e syntax.Expr) operand {
	o := operand{start: e.Where().Start}
	switch e := e.(type) {
	case *syntax.Literal:
		o.number, o.text = e.Token.Text, e.Token.Kind == literal.TextToken
	case *syntax.Binary:
		o.text = e.Op.Text == "+" && (triOperand(e.Y).text || triOperand(e.X).text)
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
