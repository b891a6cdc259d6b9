package golang

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"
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
		return isPanicText || isCapacity(n, parent)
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
