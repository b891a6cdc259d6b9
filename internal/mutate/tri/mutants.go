package tri

import (
	"errors"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/format/sourcetest"
	"github.com/trigate/trigate/internal/lang/diag"
	"github.com/trigate/trigate/internal/lang/literal"
	"github.com/trigate/trigate/internal/lang/syntax"
	"github.com/trigate/trigate/internal/mutate"
)

// isSourceTest reports whether the file is a source test by its name or place.
func isSourceTest(o *mutate.Source) bool {
	return sourcetest.RoleOf(o.Path) == runner.SelfJudged || filepath.Base(filepath.Dir(o.Abs)) == "_test"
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
func (Language) Collect(all *mutate.Collector) error {
	c := collector{all}
	file := syntax.Parse(&diag.Source{Name: c.Path, Text: c.Text})
	if len(file.Refusals) > 0 {
		return errors.New(strings.TrimSpace(diag.Report(file.Refusals)))
	}
	c.statements(file.Stmts, mutate.Site{})
	for _, m := range c.Mutants {
		c.keepPlaces(m)
	}
	return nil
}

// keepPlaces has m move no later line, and no later column if spaces allow. A
// transcript contains the place of a fault, and would fail if only that moved.
func (c collector) keepPlaces(m *mutate.Mutant) {
	old := c.Text[m.Start:m.End]
	room := utf8.RuneCountInString(old[strings.LastIndexByte(old, '\n')+1:])
	newlines := strings.Repeat("\n", strings.Count(old, "\n"))
	switch {
	case newlines == "":
		room -= len(m.Text)
	case m.Operator == mutate.ChangeLiteral: // a bare newline would end the statement
		m.Text = "(" + m.Text + newlines + ")"
		room--
	default:
		m.Text += newlines
	}
	for ; room < 0 && strings.HasPrefix(c.Text[m.End:], " "); room++ {
		m.End++
	}
	m.Text += strings.Repeat(" ", max(0, room))
}

func (c collector) statements(list []syntax.Stmt, at mutate.Site) {
	for _, s := range list {
		at.Anchor, at.Table = s.Where().Start, 0
		syntax.Inspect(s, func(n syntax.Node) bool { return c.node(n, at) })
	}
}

// node makes the mutants of n itself, and reports whether to go on inside it.
// What states a claim is left alone: tests, assertions and a source test's main.
func (c collector) node(n syntax.Node, at mutate.Site) bool {
	switch n := n.(type) {
	case *syntax.Assert:
		return false
	case *syntax.ExprStmt:
		if syntax.IsTestCode(n) {
			return false
		}
		c.replace(at, mutate.RemoveStatement, n, "")
	case *syntax.Func:
		if n.Name.Name != "main" || !isSourceTest(c.Source) {
			c.Functions = append(c.Functions, n.Name.Name)
			c.statements(n.Body.Stmts, mutate.Site{Function: n.Name.Name, Zeros: zeroValues(n.Results)})
		}
		return false
	case *syntax.Block:
		c.statements(n.Stmts, at)
		return false
	case *syntax.Array, *syntax.Chest:
		if at.Table == 0 {
			at.Table = n.Where().End
			syntax.Inspect(n, func(inner syntax.Node) bool { return c.node(inner, at) })
			return false
		}
	case *syntax.Binary:
		c.Binary(at, operand(n.X), n.Op.Text, n.Op.Start, operand(n.Y))
	case *syntax.Assign:
		if len(n.Values) == 1 {
			c.Binary(at, mutate.Operand{}, n.Op.Text, n.Op.Start, operand(n.Values[0]))
		}
		if !slices.ContainsFunc(n.Targets, func(t syntax.Target) bool { return t.Type != nil }) {
			c.replace(at, mutate.RemoveStatement, n, "")
		}
	case *syntax.If:
		never := mutate.ForceCondition
		if n.Else == nil {
			never = mutate.DropGuard
		}
		c.replace(at, never, n.Cond, "false")
		c.replace(at, mutate.ForceCondition, n.Cond, "true")
	case *syntax.While:
		c.replace(at, mutate.ForceCondition, n.Cond, "false")
	case *syntax.Branch:
		c.replace(at, mutate.SwapBranch, n, mutate.Swap(n.Word, "break", "continue"))
	case *syntax.Unary:
		if n.Op.Text == "!" {
			c.replace(at, mutate.DropNot, n.Op, "")
		}
	case *syntax.Literal:
		if other := changedLiteral(n.Token); other != "" {
			c.replace(at, mutate.ChangeLiteral, n, other)
		}
	case *syntax.Return:
		c.zero(at, n.Values)
		if last := len(n.Values) - 1; last >= 0 && last == len(at.Zeros)-1 && at.Zeros[last] == "none" {
			c.replace(at, mutate.ReturnNilError, n.Values[last], "none")
		}
	}
	return true
}

// changedLiteral returns another literal of the same kind, or "".
func changedLiteral(t literal.Token) string {
	switch t.Kind {
	case literal.TextToken:
		return mutate.ChangedText(len(t.Text) == len(`""`))
	case literal.IntToken:
		return mutate.ChangedInteger(t.Bits, t.Text)
	case literal.FloatToken:
		return mutate.ChangedFloat(math.Float64frombits(t.Bits))
	case literal.DurationToken:
		if t.Bits == 0 {
			return "1s"
		}
		return "0s"
	}
	return mutate.Swap(t.Text, "true", "false")
}

func (c collector) replace(at mutate.Site, operator string, n syntax.Node, text string) {
	c.replaceSpan(at, operator, n.Where().Start, n.Where().End, text)
}

func (c collector) replaceSpan(at mutate.Site, operator string, start, end int, text string) {
	if c.Text[start:end] != text {
		c.Add(at, operator, start, end, text)
	}
}

func (c collector) zero(at mutate.Site, values []syntax.Expr) {
	isZero := func(e syntax.Expr) bool {
		return slices.Contains(append([]string{"0"}, at.Zeros...), c.Text[e.Where().Start:e.Where().End])
	}
	if len(at.Zeros) > 0 && slices.ContainsFunc(values, func(e syntax.Expr) bool { return !isZero(e) }) {
		c.replaceSpan(at, mutate.ReturnZero, values[0].Where().Start, values[len(values)-1].Where().End, strings.Join(at.Zeros, ", "))
	}
}

func operand(e syntax.Expr) mutate.Operand {
	o := mutate.Operand{Start: e.Where().Start}
	switch e := e.(type) {
	case *syntax.Literal:
		o.Number, o.Text = e.Token.Text, e.Token.Kind == literal.TextToken
	case *syntax.Binary:
		o.Text = e.Op.Text == "+" && (operand(e.Y).Text || operand(e.X).Text)
	}
	return o
}

func zeroValues(results []*syntax.Type) (zeros []string) {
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
