package golang

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/mutate"
)

func (v visitor) zero(s *ast.ReturnStmt) {
	if len(v.at.Zeros) > 0 && slices.ContainsFunc(s.Results, func(e ast.Expr) bool { return !v.isZero(e) }) {
		v.returnInstead(mutate.ReturnZero, s, "return "+strings.Join(v.at.Zeros, ", "))
	}
}

func (v visitor) nilError(s *ast.ReturnStmt) {
	if !v.returnsError || len(s.Results) != len(v.at.Zeros) {
		return
	}
	if last := s.Results[len(s.Results)-1]; v.text(last) != "nil" {
		v.returnInstead(mutate.ReturnNilError, s, v.Text[v.start(s):v.start(last)]+"nil")
	}
}

func (v visitor) returnInstead(operator string, s *ast.ReturnStmt, text string) {
	m := v.replace(operator, s, text)
	m.Text += "; " + v.text(s) // never runs, but keeps its names in use
	if strings.Contains(text, "\n") {
		m.Text += lineDirective(v.Source, m.End)
	}
}

func returnsError(fn *ast.FuncType) bool {
	return fn.Results.NumFields() > 0 && types.ExprString(fn.Results.List[len(fn.Results.List)-1].Type) == "error"
}

// isZero reports whether e is plainly the zero value of a result.
func (v visitor) isZero(e ast.Expr) bool {
	if empty, ok := e.(*ast.CompositeLit); ok && len(empty.Elts) == 0 && empty.Type != nil {
		return slices.Contains(v.at.Zeros, "*new("+types.ExprString(empty.Type)+")")
	}
	return slices.Contains(v.zeroNames, types.ExprString(e))
}

// zeroNames returns the spellings of zero, with the file's constants that are one.
func zeroNames(file *ast.File) []string {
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

func zeros(fn *ast.FuncType) (values []string) {
	if fn.Results == nil {
		return nil
	}
	for _, field := range fn.Results.List {
		values = append(values, slices.Repeat([]string{zeroOf(field.Type)}, max(1, len(field.Names)))...)
	}
	return values
}

// zeroOf spells the zero value of a type, of which only the syntax is known.
func zeroOf(t ast.Expr) string {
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
