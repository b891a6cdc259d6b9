package golang

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"github.com/trigate/trigate/internal/mutate"
)

// Collect makes the mutants of a Go file.
func (Language) Collect(c *mutate.Collector) error {
	x, err := parse(token.NewFileSet(), c.Source)
	if err == nil {
		ast.Walk(visitor{Collector: c, syntax: x, zeroNames: zeroNames(x.tree), at: mutate.Site{Anchor: mutate.NoAnchor}}, x.tree)
	}
	return err
}

// A visitor makes the mutants of a Go syntax tree. Each is written so that it
// leaves no variable or import unused, and no line moves.
type visitor struct {
	*mutate.Collector
	*syntax
	zeroNames []string

	// The rest says where the walk is. Each node's children get a copy.
	at           mutate.Site
	parent       ast.Node
	returnsError bool // the innermost function's last result is an error
	inConstant   bool
}

func (v visitor) Visit(n ast.Node) ast.Visitor {
	if isQuiet(n, v.parent) {
		return nil
	}
	if isListed(n, v.parent) {
		v.at.Anchor = v.start(n)
	}
	switch n := n.(type) {
	case *ast.ImportSpec, *ast.TypeSpec, *ast.FuncType, *ast.InterfaceType, *ast.ArrayType, *ast.StructType:
		return nil
	case *ast.FuncDecl:
		v.at.Function, v.at.Zeros, v.returnsError = functionName(n), zeros(n.Type), returnsError(n.Type)
		v.Functions = append(v.Functions, v.at.Function)
	case *ast.FuncLit:
		v.at.Zeros, v.returnsError, v.at.Table = zeros(n.Type), returnsError(n.Type), 0
	case *ast.CompositeLit:
		if v.at.Table == 0 && (is[*ast.ArrayType](n.Type) || is[*ast.MapType](n.Type)) {
			v.at.Table = v.end(n)
		}
	case *ast.GenDecl:
		v.inConstant = n.Tok == token.CONST
	case *ast.ValueSpec:
		if v.inConstant || v.at.Anchor == mutate.NoAnchor {
			v.at.Table = v.end(n)
		}
		if v.inConstant {
			v.constant(n)
			return nil
		}
	case ast.Expr:
		v.expression(n)
	case ast.Stmt:
		v.statement(n)
	}
	v.parent = n
	return v
}

// replace makes the mutant in which text stands for n.
func (v visitor) replace(operator string, n ast.Node, text string) *mutate.Mutant {
	return v.Add(v.at, operator, v.start(n), v.end(n), text)
}

func (v visitor) expression(e ast.Expr) {
	switch e := e.(type) {
	case *ast.BinaryExpr:
		v.Binary(v.at, v.operand(e.X), e.Op.String(), v.offset(e.OpPos), v.operand(e.Y))
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			v.dropNot(e)
		}
	case *ast.BasicLit, *ast.Ident:
		if !v.inConstant {
			v.literal(e)
		}
	}
}

func (v visitor) dropNot(e *ast.UnaryExpr) {
	start, text := v.start(e), ""
	if before := v.Text[start-1]; 'a' <= before && before <= 'z' {
		text = " " // or the operand would join a keyword, as in return!ok
	}
	v.Add(v.at, mutate.DropNot, start, start+1, text)
}

func (v visitor) statement(s ast.Stmt) {
	switch s := s.(type) {
	case *ast.AssignStmt:
		v.Binary(v.at, mutate.Operand{}, s.Tok.String(), v.offset(s.TokPos), v.operand(s.Rhs[0]))
		if s.Tok != token.DEFINE && !onlyUsesNames(s) {
			v.remove(s)
		}
	case *ast.ExprStmt, *ast.SendStmt, *ast.GoStmt, *ast.DeferStmt:
		v.remove(s)
	case *ast.IncDecStmt:
		v.step(s)
	case *ast.BranchStmt:
		if other := mutate.Swap(s.Tok.String(), "break", "continue"); other != "" {
			v.Add(v.at, mutate.SwapBranch, v.start(s), v.start(s)+len(s.Tok.String()), other)
		}
	case *ast.IfStmt:
		if onlyLogs(s) {
			return
		}
		never := mutate.ForceCondition
		if s.Else == nil {
			never = mutate.DropGuard
		}
		v.force(never, s.Cond, "false &&")
		v.force(mutate.ForceCondition, s.Cond, "true ||")
	case *ast.ForStmt:
		// A loop that is forced to go on never ends, whatever the tests are like.
		v.force(mutate.ForceCondition, s.Cond, "false &&")
	case *ast.SwitchStmt:
		if s.Tag == nil {
			v.forceCases(s)
		}
	case *ast.ReturnStmt:
		v.zero(s)
		v.nilError(s)
	}
}

// onlyUsesNames reports whether s is like _ = x, which does nothing.
func onlyUsesNames(s *ast.AssignStmt) bool {
	return len(s.Lhs) == 1 && is[*ast.Ident](s.Rhs[0]) && types.ExprString(s.Lhs[0]) == "_"
}

func (v visitor) remove(s ast.Stmt) {
	if is[*ast.LabeledStmt](v.parent) || isListed(s, v.parent) {
		v.replace(mutate.RemoveStatement, s, "").Text = "if false { " + v.text(s) + " }"
	}
}

// force decides a condition in advance. It stays, to keep its names in use.
func (v visitor) force(operator string, cond ast.Expr, decision string) {
	if cond != nil {
		v.replace(operator, cond, decision+" ("+v.text(cond)+")")
	}
}

func (v visitor) forceCases(s *ast.SwitchStmt) {
	for _, clause := range s.Body.List {
		for _, cond := range clause.(*ast.CaseClause).List {
			v.force(mutate.ForceCondition, cond, "false &&")
			v.force(mutate.ForceCondition, cond, "true ||")
		}
	}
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

func (v visitor) operand(e ast.Expr) mutate.Operand {
	o := mutate.Operand{Start: v.offset(e.Pos())}
	switch e := e.(type) {
	case *ast.BasicLit:
		o.Number, o.Text = e.Value, e.Kind == token.STRING
	case *ast.BinaryExpr:
		o.Text = e.Op == token.ADD && (v.operand(e.Y).Text || v.operand(e.X).Text)
	}
	return o
}

func (v visitor) step(s *ast.IncDecStmt) {
	// Without its step a loop never ends, whatever the tests are like.
	if loop, ok := v.parent.(*ast.ForStmt); ok && loop.Post == s {
		return
	}
	start, op := v.offset(s.TokPos), s.Tok.String()
	v.Add(v.at, mutate.SwapArithmetic, start, start+len(op), mutate.Swap(op, "++", "--"))
	v.Add(v.at, mutate.DropStep, start, start+len(op), " += 0")
}

// functionName returns NAME, or TYPE.NAME for a method.
func functionName(fn *ast.FuncDecl) string {
	if fn.Recv == nil || len(fn.Recv.List) == 0 {
		return fn.Name.Name
	}
	receiver, _, _ := strings.Cut(types.ExprString(fn.Recv.List[0].Type), "[")
	return strings.Trim(receiver, "(*)") + "." + fn.Name.Name
}
