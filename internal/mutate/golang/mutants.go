package golang

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/mutate"
)

func parseGo(o *mutate.Source) (*ast.File, error) {
	return parser.ParseFile(token.NewFileSet(), o.Path, o.Text, parser.SkipObjectResolution)
}

// Collect makes the mutants of a Go file.
func (Language) Collect(b *mutate.Collector) error {
	file, err := parseGo(b.Source)
	if err == nil {
		ast.Walk(goVisitor{Collector: b, base: file.FileStart, zeroNames: goZeroNames(file), at: mutate.Site{Anchor: mutate.NoAnchor}}, file)
	}
	return err
}

// A goVisitor makes the mutants of a Go syntax tree. Each is written so that it
// leaves no variable or import unused, and no line moves.
type goVisitor struct {
	*mutate.Collector
	base      token.Pos
	zeroNames []string
	at        mutate.Site
	parent    ast.Node
}

func (v goVisitor) offset(pos token.Pos) int { return int(pos - v.base) }

func (v goVisitor) Visit(n ast.Node) ast.Visitor {
	if isListed(n, v.parent) {
		v.at.Anchor = v.offset(n.Pos())
	}
	switch n := n.(type) {
	case *ast.TypeSpec, *ast.FuncType, *ast.InterfaceType, *ast.ArrayType:
		return nil
	case *ast.FuncDecl:
		v.at.Function, v.at.Zeros = goFunctionName(n), goZeros(n.Type)
		v.Functions = append(v.Functions, v.at.Function)
	case *ast.FuncLit:
		v.at.Zeros = goZeros(n.Type)
	case *ast.BinaryExpr:
		v.Binary(v.at, v.operand(n.X), n.Op.String(), v.offset(n.OpPos), v.operand(n.Y))
	case *ast.AssignStmt:
		v.Binary(v.at, mutate.Operand{}, n.Tok.String(), v.offset(n.TokPos), v.operand(n.Rhs[0]))
	case *ast.IncDecStmt:
		v.step(n)
	case *ast.IfStmt:
		v.guard(n)
	case *ast.ReturnStmt:
		v.zero(n)
	}
	v.parent = n
	return v
}

// isListed reports whether n is a statement before which another could stand,
// and would then run whenever n does. A goto would jump over one before a label.
func isListed(n, parent ast.Node) bool {
	switch n.(type) {
	case *ast.CaseClause, *ast.CommClause, *ast.LabeledStmt:
		return false
	case ast.Stmt:
		switch parent := parent.(type) {
		case *ast.BlockStmt, *ast.CaseClause:
			return true
		case *ast.CommClause:
			return n != parent.Comm
		}
	}
	return false
}

func (v goVisitor) operand(e ast.Expr) mutate.Operand {
	o := mutate.Operand{Start: v.offset(e.Pos())}
	switch e := e.(type) {
	case *ast.BasicLit:
		o.Number, o.Text = e.Value, e.Kind == token.STRING
	case *ast.BinaryExpr:
		o.Text = e.Op == token.ADD && (v.operand(e.Y).Text || v.operand(e.X).Text)
	}
	return o
}

func (v goVisitor) step(s *ast.IncDecStmt) {
	// Without its step a loop never ends, whatever the tests are like.
	if loop, ok := v.parent.(*ast.ForStmt); ok && loop.Post == s {
		return
	}
	start, op := v.offset(s.TokPos), s.Tok.String()
	v.Add(v.at, mutate.SwapArithmetic, start, start+len(op), mutate.Swap(op, "++", "--"))
	v.Add(v.at, mutate.DropStep, start, start+len(op), " += 0")
}

func (v goVisitor) guard(s *ast.IfStmt) {
	if s.Else == nil {
		start := v.offset(s.Cond.Pos())
		cond := strings.TrimRight(v.Text[start:v.offset(s.Body.Lbrace)], " \t")
		v.Add(v.at, mutate.DropGuard, start, start+len(cond), "false && ("+cond+")")
	}
}

func (v goVisitor) zero(s *ast.ReturnStmt) {
	if len(v.at.Zeros) == 0 || !slices.ContainsFunc(s.Results, func(e ast.Expr) bool { return !v.isZero(e) }) {
		return
	}
	start, end := v.offset(s.Pos()), v.offset(s.End())
	m := v.Add(v.at, mutate.ReturnZero, start, end, "return "+strings.Join(v.at.Zeros, ", "))
	m.Text += "; " + v.Text[start:end] // never runs, but keeps its names in use
}

// isZero reports whether e is plainly the zero value of a result.
func (v goVisitor) isZero(e ast.Expr) bool {
	if empty, ok := e.(*ast.CompositeLit); ok && len(empty.Elts) == 0 && empty.Type != nil {
		return slices.Contains(v.at.Zeros, "*new("+types.ExprString(empty.Type)+")")
	}
	return slices.Contains(v.zeroNames, types.ExprString(e))
}

// goZeroNames returns the spellings of zero, with the file's constants that are one.
func goZeroNames(file *ast.File) []string {
	names := []string{"0", "0.0", `""`, "false", "nil"}
	for _, decl := range file.Decls {
		group, ok := decl.(*ast.GenDecl)
		if !ok || group.Tok != token.CONST {
			continue
		}
		for i, spec := range group.Specs {
			if constant := spec.(*ast.ValueSpec); len(constant.Values) > 0 {
				if value := types.ExprString(constant.Values[0]); slices.Contains(names, value) || i == 0 && value == "iota" {
					names = append(names, constant.Names[0].Name)
				}
			}
		}
	}
	return names
}

func goZeros(fn *ast.FuncType) (zeros []string) {
	if fn.Results == nil {
		return nil
	}
	for _, field := range fn.Results.List {
		zeros = append(zeros, slices.Repeat([]string{goZero(field.Type)}, max(1, len(field.Names)))...)
	}
	return zeros
}

// goZero spells the zero value of a type, of which only the syntax is known.
func goZero(t ast.Expr) string {
	name := types.ExprString(t)
	switch t := t.(type) {
	case *ast.StarExpr, *ast.MapType, *ast.FuncType, *ast.ChanType, *ast.InterfaceType:
		return "nil"
	case *ast.ArrayType:
		if t.Len == nil {
			return "nil"
		}
	}
	predeclared, ok := types.Universe.Lookup(name).(*types.TypeName)
	if !ok {
		return "*new(" + name + ")"
	}
	switch basic, _ := predeclared.Type().(*types.Basic); {
	case basic == nil:
		return "nil"
	case basic.Kind() == types.String:
		return `""`
	case basic.Kind() == types.Bool:
		return "false"
	default:
		return "0"
	}
}

// goFunctionName returns NAME, or TYPE.NAME for a method.
func goFunctionName(fn *ast.FuncDecl) string {
	if fn.Recv == nil || len(fn.Recv.List) == 0 {
		return fn.Name.Name
	}
	receiver, _, _ := strings.Cut(types.ExprString(fn.Recv.List[0].Type), "[")
	return strings.Trim(receiver, "(*)") + "." + fn.Name.Name
}
