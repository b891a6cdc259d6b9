package golang

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/mutate"
)

// isQuiet reports whether n is code that hardly any test should pin, so that its
// survivors would only hide those that matter.
func isQuiet(n, parent ast.Node) bool {
	if s, ok := n.(*ast.ExprStmt); ok {
		return logsDebug(s)
	}
	switch parent := parent.(type) {
	case *ast.CallExpr:
		e, _ := n.(ast.Expr)
		isPanicText := types.ExprString(parent.Fun) == "panic" && isText(e)
		return isPanicText || isErrorText(n, parent) || isCapacity(n, parent) || isBitSize(n, parent)
	case *ast.IfStmt:
		return n == parent.Cond && onlyLogs(parent)
	}
	return false
}

// onlyLogs reports whether all that s decides is whether to log at debug level.
func onlyLogs(s *ast.IfStmt) bool {
	doesMore := slices.ContainsFunc(s.Body.List, func(s ast.Stmt) bool { return !logsDebug(s) })
	return s.Else == nil && len(s.Body.List) > 0 && !doesMore
}

var (
	debugName = regexp.MustCompile(`^([dD]ebug(f|w|ln|Context|Ctx)?|[lL]ogDebugf?|[dD]ebugLogf?|[tT]race(f|ln))$`)
	logName   = regexp.MustCompile(`(?i)log`)
)

// logsDebug reports whether s is a call such as log.Debugf(...), log.Debug().Msg(...),
// klog.V(2).Info(...) or slog.Log(ctx, slog.LevelDebug, ...).
func logsDebug(s ast.Stmt) bool {
	alone, ok := s.(*ast.ExprStmt)
	if !ok {
		return false
	}
	var names []string
	hasText, hasLevel := false, false
	for e := alone.X; e != nil; {
		switch link := e.(type) {
		case *ast.CallExpr:
			hasText = hasText || slices.ContainsFunc(link.Args, isText)
			hasLevel = hasLevel || slices.ContainsFunc(link.Args, isDebugLevel)
			e = link.Fun
		case *ast.SelectorExpr:
			names, e = append(names, link.Sel.Name), link.X
		case *ast.Ident:
			names, e = append(names, link.Name), nil
		default:
			e = nil
		}
	}
	if len(names) == 0 {
		return false
	}
	// The first of several names is a variable or a package, such as runtime/debug.
	methods := names[:max(1, len(names)-1)]
	isLogger := slices.ContainsFunc(names, logName.MatchString)
	isVerbose := slices.Contains(methods, "V") || slices.Contains(methods, "Trace")
	switch {
	case slices.ContainsFunc(methods, debugName.MatchString):
		return isLogger || hasText // and so not vm.Debug(true)
	case isVerbose:
		return isLogger
	}
	return hasLevel && strings.HasPrefix(names[0], "Log")
}

func isDebugLevel(e ast.Expr) bool {
	name, ok := e.(*ast.SelectorExpr)
	return ok && (name.Sel.Name == "LevelDebug" || name.Sel.Name == "DebugLevel")
}

// isText reports whether n is plainly a message: a string, a sum with one, or a call that formats one.
func isText(n ast.Expr) bool {
	switch n := n.(type) {
	case *ast.BasicLit:
		return n.Kind == token.STRING
	case *ast.BinaryExpr:
		return isText(n.X) || isText(n.Y)
	case *ast.CallExpr:
		name := types.ExprString(n.Fun)
		return strings.HasPrefix(name, "fmt.") || name == "errors.New"
	}
	return false
}

// isErrorText reports whether n is only the wording of the error that call makes. Other mutants ask whether
// the error is returned. A format with %w also decides what errors.Is finds.
func isErrorText(n ast.Node, call *ast.CallExpr) bool {
	name := types.ExprString(call.Fun)
	text, ok := n.(*ast.BasicLit)
	makesError := name == "errors.New" || name == "fmt.Errorf"
	return ok && makesError && n == call.Args[0] && !strings.Contains(text.Value, "%w")
}

var takesBitSize = regexp.MustCompile(`^strconv\.(Parse(Int|Uint|Float)|(Format|Append)Float)$`)

// isBitSize reports whether n is the 64 that ends a call of strconv. With 65 each call fails, or none differs.
func isBitSize(n ast.Node, call *ast.CallExpr) bool {
	size, ok := n.(*ast.BasicLit)
	return ok && size.Value == "64" && n == call.Args[len(call.Args)-1] &&
		takesBitSize.MatchString(types.ExprString(call.Fun))
}

// isCapacity reports whether n is an argument of call that only speed depends on.
func isCapacity(n ast.Node, call *ast.CallExpr) bool {
	if len(call.Args) < 2 || n != call.Args[len(call.Args)-1] {
		return false
	}
	switch types.ExprString(call.Fun) {
	case "make":
		return len(call.Args) == 3 || is[*ast.MapType](call.Args[0])
	case "slices.Grow":
		return true
	}
	return false
}

// growsBuffer reports whether the last of path is in a call of Grow on a strings.Builder or a bytes.Buffer.
func (p *checkedPackage) growsBuffer(path []ast.Node) bool {
	return slices.ContainsFunc(path, func(n ast.Node) bool {
		if s, ok := n.(*ast.ExprStmt); ok {
			n = s.X
		}
		call, ok := n.(*ast.CallExpr)
		if !ok {
			return false
		}
		method, ok := call.Fun.(*ast.SelectorExpr)
		if !ok || method.Sel.Name != "Grow" || p.info.TypeOf(method.X) == nil {
			return false
		}
		receiver := strings.TrimPrefix(p.info.TypeOf(method.X).String(), "*")
		return receiver == "strings.Builder" || receiver == "bytes.Buffer"
	})
}

// movesClamp reports whether m only changes what if a < b { a = b } does when a equals b.
func movesClamp(m *mutate.Mutant, path []ast.Node) bool {
	test, _ := path[len(path)-1].(*ast.BinaryExpr)
	if m.Operator != mutate.FlipComparison || test == nil {
		return false
	}
	isOrdering := strings.ContainsAny(test.Op.String(), "<>")
	clamp, _ := path[len(path)-2].(*ast.IfStmt)
	if !isOrdering || m.Text[0] != test.Op.String()[0] || clamp == nil || clamp.Else != nil || len(clamp.Body.List) != 1 {
		return false
	}
	set, _ := clamp.Body.List[0].(*ast.AssignStmt)
	if set == nil || set.Tok != token.ASSIGN || len(set.Lhs) != 1 || !isPlain(test.X) || !isPlain(test.Y) {
		return false
	}
	x, y := types.ExprString(test.X), types.ExprString(test.Y)
	to, from := types.ExprString(set.Lhs[0]), types.ExprString(set.Rhs[0])
	return to == x && from == y || to == y && from == x
}

// isPlain reports whether e gives the same each time, and assigning to it adds no key to a map.
func isPlain(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.Ident, *ast.BasicLit:
		return true
	case *ast.SelectorExpr:
		return isPlain(e.X)
	case *ast.CallExpr:
		return types.ExprString(e.Fun) == "len" && isPlain(e.Args[0])
	}
	return false
}
