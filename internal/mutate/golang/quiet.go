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
	text, ok := n.(*ast.BasicLit)
	return ok && makesError(call) && n == call.Args[0] && !strings.Contains(text.Value, "%w")
}

func makesError(call *ast.CallExpr) bool {
	name := types.ExprString(call.Fun)
	return name == "errors.New" || name == "fmt.Errorf"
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
		return ok && method.Sel.Name == "Grow" && p.isBuffer(method.X)
	})
}

// isBuffer reports whether e is a strings.Builder or a bytes.Buffer.
func (p *checkedPackage) isBuffer(e ast.Expr) bool {
	typ := types.Unalias(p.info.TypeOf(e))
	if pointer, ok := typ.(*types.Pointer); ok {
		typ = types.Unalias(pointer.Elem())
	}
	name := types.TypeString(typ, nil)
	return name == "strings.Builder" || name == "bytes.Buffer"
}

var (
	sentinelName = regexp.MustCompile(`^[eE]rr[A-Z]|^[A-Z].*Error$`)
	countsBytes  = regexp.MustCompile(`(?i)(^|\.)(read|write|copy)[^.]*$`)
)

// changesFiller reports whether m changes the 0 or "" that is returned beside an error, which by Go's
// convention means nothing. The count of a read or a write does, and so may a false or a -1.
func (p *checkedPackage) changesFiller(m *mutate.Mutant, path []ast.Node) bool {
	filler, _ := path[len(path)-1].(*ast.BasicLit)
	if m.Operator != mutate.ChangeLiteral || filler == nil {
		return false
	}
	s, _ := path[len(path)-2].(*ast.ReturnStmt)
	isFiller := filler.Value == `""` || filler.Value == "0" && !countsBytes.MatchString(m.Function)
	if s == nil || !isFiller {
		return false
	}
	switch last := s.Results[len(s.Results)-1].(type) {
	case *ast.CallExpr:
		return makesError(last)
	case *ast.Ident:
		// Either the return is all that if err != nil does, or the error is one of the package's own.
		guard, _ := path[len(path)-4].(*ast.IfStmt)
		isChecked := guard != nil && slices.Equal(guard.Body.List, []ast.Stmt{s}) &&
			types.ExprString(guard.Cond) == last.Name+" != nil"
		isSentinel := sentinelName.MatchString(last.Name) && p.types.Scope().Lookup(last.Name) != nil
		return (isChecked || isSentinel) && p.isError(last)
	}
	return false
}

func (p *checkedPackage) isError(e ast.Expr) bool {
	return p.info.TypeOf(e) == types.Universe.Lookup("error").Type()
}
