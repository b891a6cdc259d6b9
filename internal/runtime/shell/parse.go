package shell

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

// A Command is one command of a case, parsed. It may have several statements.
type Command struct {
	text     string
	stmts    []*syntax.Stmt
	hasFIFOs bool // it has a process substitution
}

// A SyntaxError is a command that does not parse, or that the shell cannot run as bash would.
type SyntaxError struct {
	Line int // within the command, from 1
	Msg  string
}

func (e *SyntaxError) Error() string { return e.Msg }

func unsupported(what, instead string) string {
	if instead == "" {
		instead = "put it in `sh -c '...'`"
	}
	return fmt.Sprintf("the shell of console cases does not support %s; %s", what, instead)
}

// A parser has buffers that are larger than most commands.
var parsers = sync.Pool{New: func() any { return syntax.NewParser() }}

// Parse reads a command. An error is a *SyntaxError.
func Parse(text string) (*Command, error) { return parse(text, true) }

// parse reads a command, or the text of an eval or a source, which cannot start a job.
func parse(text string, mayStartJobs bool) (*Command, error) {
	parser := parsers.Get().(*syntax.Parser)
	defer parsers.Put(parser)
	file, err := parser.Parse(strings.NewReader(text+"\n"), "")
	var invalid syntax.ParseError
	if errors.As(err, &invalid) {
		msg := "the command does not parse: " + invalid.Text
		if invalid.Incomplete {
			msg += "; continue it on a line that starts with `> `"
		}
		return nil, &SyntaxError{Line: min(int(invalid.Pos.Line()), strings.Count(text, "\n")+1), Msg: msg}
	}
	if err != nil {
		return nil, &SyntaxError{Line: 1, Msg: "the command does not parse: " + err.Error()}
	}
	c := checker{cmd: &Command{text: text, stmts: file.Stmts}, mayStartJobs: mayStartJobs}
	syntax.Walk(file, c.check)
	if c.err != nil {
		return nil, c.err
	}
	rewrite(file, text)
	return c.cmd, nil
}

// A checker finds the first piece of syntax that the interpreter would get wrong.
type checker struct {
	cmd          *Command
	mayStartJobs bool
	err          error
}

func (c *checker) refuse(node syntax.Node, what, instead string) {
	if c.err == nil {
		c.err = &SyntaxError{Line: int(node.Pos().Line()), Msg: unsupported(what, instead)}
	}
}

func (c *checker) check(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.Stmt:
		c.stmt(node)
	case *syntax.Redirect:
		c.redirect(node)
	case *syntax.ParamExp:
		c.parameter(node)
	case *syntax.ProcSubst:
		c.cmd.hasFIFOs = true
	case *syntax.CmdSubst:
		c.noOutputSubstitution(node)
	case *syntax.BinaryCmd:
		if node.Op == syntax.Pipe || node.Op == syntax.PipeAll {
			c.noOutputSubstitution(node.X)
		}
	case *syntax.ArithmExp, *syntax.ArithmCmd, *syntax.LetClause, *syntax.CStyleLoop:
		c.arithmetic(node)
	case *syntax.DeclClause:
		c.declaration(node)
	case *syntax.FuncDecl:
		if _, ours := ownBuiltins[node.Name.Value]; ours {
			c.refuse(node, "a function named `"+node.Name.Value+"`", "choose another name")
		}
	case *syntax.CaseItem:
		if node.Op != syntax.Break {
			c.refuse(node, "`"+node.Op.String()+"`", "")
		}
		c.noEarlyJump(node.Stmts)
	case *syntax.IfClause:
		c.noEarlyJump(node.Then)
	case *syntax.Block:
		c.noEarlyJump(node.Stmts)
	case *syntax.ForClause:
		if node.Select {
			c.refuse(node, "`select`", "")
		}
	case *syntax.TimeClause:
		c.refuse(node, "`time`", "remove it")
	case *syntax.CoprocClause:
		c.refuse(node, "`coproc`", "start a job with `&`")
	case *syntax.UnaryTest:
		if node.Op == syntax.TsModif || node.Op == syntax.TsFdTerm {
			c.refuse(node, "the test `"+node.Op.String()+"` in `[[ ]]`", "")
		}
	}
	return c.err == nil
}

func (c *checker) stmt(stmt *syntax.Stmt) {
	if !stmt.Background {
		return
	}
	if !c.mayStartJobs || !slices.Contains(c.cmd.stmts, stmt) {
		c.refuse(stmt, "`&` inside another command", "start the job as a command of its own")
	}
	if subst := find(stmt, func(*syntax.ProcSubst) bool { return true }); subst != nil {
		c.refuse(subst, "a process substitution in a job", "use a file")
	}
}

// find returns the first node of type N below root that is wanted, or nil.
func find[N syntax.Node](root syntax.Node, wanted func(N) bool) (found syntax.Node) {
	syntax.Walk(root, func(node syntax.Node) bool {
		if n, ok := node.(N); ok && found == nil && wanted(n) {
			found = n
		}
		return found == nil
	})
	return found
}

// The interpreter sends what >(...) prints to the command's stdout, past any pipe or substitution.
func (c *checker) noOutputSubstitution(node syntax.Node) {
	if subst := find(node, func(p *syntax.ProcSubst) bool { return p.Op == syntax.CmdOut }); subst != nil {
		c.refuse(subst, "`>(...)` before a pipe or inside `$(...)`", "use a file")
	}
}

// After break or continue the interpreter still runs the rest of an inner list.
func (c *checker) noEarlyJump(stmts []*syntax.Stmt) {
	for _, stmt := range stmts[:max(len(stmts)-1, 0)] {
		syntax.Walk(stmt, func(node syntax.Node) bool {
			switch node := node.(type) {
			case *syntax.ForClause, *syntax.WhileClause:
				return false
			case *syntax.CallExpr:
				if len(node.Args) > 0 && (node.Args[0].Lit() == "break" || node.Args[0].Lit() == "continue") {
					c.refuse(node, "`"+node.Args[0].Lit()+"` before the end of an inner list",
						"move what follows into an `else`")
				}
			}
			return true
		})
	}
}

func (c *checker) redirect(r *syntax.Redirect) {
	var number string
	if r.N != nil {
		number = r.N.Value
	}
	isInput, isOutput := number == "" || number == "0", number == "" || number == "1" || number == "2"
	var ok bool
	switch target := r.Word.Lit(); r.Op {
	case syntax.RdrIn, syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc:
		ok = isInput
	case syntax.RdrOut, syntax.AppOut, syntax.RdrAll, syntax.AppAll, syntax.RdrClob:
		ok = isOutput
	case syntax.DplOut:
		ok = isOutput && (target == "1" || target == "2")
	}
	if !ok {
		c.refuse(r, "the redirection `"+c.cmd.text[r.Pos().Offset():r.Word.End().Offset()]+"`", "")
	}
}

// In bash these say something about the shell. Here they would be empty, or be about the test's own process.
var shellVariable = regexp.MustCompile(`^([$_-]|PPID|PIPESTATUS|BASHPID|BASHOPTS|` +
	`BASH_(SOURCE|VERSION|VERSINFO|LINENO|COMMAND|SUBSHELL)|` +
	`FUNCNAME|LINENO|SECONDS|EPOCHSECONDS|EPOCHREALTIME|OSTYPE|HOSTTYPE|MACHTYPE|SHELLOPTS)$`)

func (c *checker) parameter(p *syntax.ParamExp) {
	if p.Param != nil && shellVariable.MatchString(p.Param.Value) {
		c.refuse(p, "`$"+p.Param.Value+"`", "")
	}
	if p.Exp != nil && p.Exp.Op == syntax.OtherParamOps {
		c.refuse(p, "`${name@...}`", "")
	}
	if p.Repl != nil && p.Repl.Orig != nil && len(p.Repl.Orig.Parts) > 0 {
		if first, ok := p.Repl.Orig.Parts[0].(*syntax.Lit); ok && strings.IndexAny(first.Value, "#%") == 0 {
			c.refuse(p, "`${name/"+first.Value[:1]+"...}`", "")
		}
	}
}

var otherBase = regexp.MustCompile(`^(0\w|\d+#)`)

func (c *checker) arithmetic(node syntax.Node) {
	if number := find(node, func(w *syntax.Word) bool { return otherBase.MatchString(w.Lit()) }); number != nil {
		c.refuse(number, "a number that is not decimal", "")
	}
}

func (c *checker) declaration(d *syntax.DeclClause) {
	if len(d.Args) == 0 || d.Variant.Value == "typeset" {
		c.refuse(d, "`"+d.Variant.Value+"` in this form", "")
	}
	known := []string{"-a", "-A", "-r", "-x", "-g"}
	for _, arg := range d.Args {
		if arg.Name != nil || arg.Value == nil {
			continue
		}
		if flag := arg.Value.Lit(); strings.IndexAny(flag, "-+") == 0 && !slices.Contains(known, flag) {
			c.refuse(arg, "`"+d.Variant.Value+" "+flag+"`", "")
		}
	}
}
