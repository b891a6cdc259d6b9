package syntax

import (
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/lang/literal"
)

// Inspect calls visit for n and, if that returns true, for each statement and
// expression inside it, in source order. The names that a function, a loop, a
// chest or a Select has beside its expressions are not visited.
func Inspect(n Node, visit func(Node) bool) {
	if visit(n) {
		children(n, func(child Node) { Inspect(child, visit) })
	}
}

func children(n Node, visit func(Node)) {
	switch n := n.(type) {
	case *Paren:
		visit(n.X)
	case *Unary:
		visit(n.X)
	case *Binary:
		each(visit, n.X, n.Y)
	case *Call:
		visit(n.Fun)
		each(visit, n.Args...)
	case *Index:
		each(visit, n.X, n.Index)
	case *Select:
		visit(n.X)
	case *Array:
		each(visit, n.Elems...)
	case *Chest:
		for _, f := range n.Fields {
			visit(f.Value)
		}
	case *Fn:
		visit(n.Body)
	case Stmt:
		stmtChildren(n, visit)
	}
}

func stmtChildren(s Stmt, visit func(Node)) {
	switch s := s.(type) {
	case *Func:
		visit(s.Body)
	case *Block:
		each(visit, s.Stmts...)
	case *Assign:
		for _, t := range s.Targets {
			visit(t.X)
		}
		each(visit, s.Values...)
	case *ExprStmt:
		visit(s.X)
	case *If:
		each[Node](visit, s.Cond, s.Then, s.Else)
	case *While:
		each[Node](visit, s.Cond, s.Body)
	case *Repeat:
		each[Node](visit, s.Count, s.From, s.Body)
	case *Foreach:
		each[Node](visit, s.In, s.Body)
	case *Return:
		each(visit, s.Values...)
	case *Assert:
		each(visit, s.Cond, s.Name)
	}
}

func each[N Node](visit func(Node), nodes ...N) {
	for _, n := range nodes {
		if Node(n) != nil { // an else, a counter or an assert's name may be absent
			visit(n)
		}
	}
}

// CodeLines returns, in order, the lines that coverage counts: those on which a
// statement starts, outside test blocks and fixtures.
func (f *File) CodeLines() []int {
	var lines []int
	for _, s := range f.Stmts {
		Inspect(s, func(n Node) bool {
			if IsTestCode(n) {
				return false
			}
			switch n.(type) {
			// These run no code of their own, so a line with only their start does not
			// count.
			case *Func, *Block:
			case Stmt:
				lines = append(lines, int(n.Where().Pos.Line))
			}
			return true
		})
	}
	return slices.Compact(lines)
}

// IsTestCode reports whether n is a statement that declares a test block or a fixture.
func IsTestCode(n Node) bool {
	s, ok := n.(*ExprStmt)
	if !ok {
		return false
	}
	call, ok := s.X.(*Call)
	if !ok || len(call.Args) == 0 {
		return false
	}
	name, named := call.Fun.(*Ident)
	_, hasBody := call.Args[len(call.Args)-1].(*Fn)
	// The body of an assert_fault is ordinary code, which may stand in a module.
	return named && hasBody && name.Name != "assert_fault"
}

// HasBlocks reports whether src calls test(...). It only scans, so it also
// answers for a source that does not parse.
func HasBlocks(src string) bool {
	if !strings.Contains(src, "test") { // most files, which are thus not scanned
		return false
	}
	s := literal.NewScanner(src)
	s.SkipHeader()
	for startsStmt, candidate := true, false; ; {
		t := s.Next()
		if t.Kind == literal.EOF || candidate && t.Is("(") {
			return t.Kind != literal.EOF
		}
		// Only at the start of a statement: x.test(1) and print(test(1)) are other things.
		candidate = startsStmt && t.Text == "test"
		startsStmt = t.Kind == literal.Newline || t.Is(";") || t.Is("{")
	}
}
