package shell

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// lastJob is the variable that stands for $!, which the interpreter keeps for jobs of its own.
const lastJob = "_last_job"

// rewrite changes the statements so that the interpreter gives bash's results.
// What it makes must print as shell code again, for eval and source.
func rewrite(file *syntax.File, text string) {
	var loops []*syntax.Stmt
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.BinaryCmd:
			// Without this the last stage changes the shell's variables and directory.
			if node.Op == syntax.Pipe || node.Op == syntax.PipeAll {
				node.Y = subshell(node.Y)
			}
		case *syntax.ParamExp:
			if node.Param != nil && node.Param.Value == "!" {
				node.Param.Value, node.Short = lastJob, false
			}
		case *syntax.Redirect:
			rewriteRedirect(node, text)
		case *syntax.Stmt:
			if losesStatus(node.Cmd) != nil {
				loops = append(loops, node)
			}
		}
		return true
	})
	for _, loop := range loops {
		keepStatus(loop)
	}
}

func rewriteRedirect(r *syntax.Redirect, text string) {
	isDocument := r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc
	switch {
	case r.Op == syntax.RdrClob: // the same, as there is no noclobber
		r.Op = syntax.RdrOut
	case isDocument && r.Hdoc == nil: // the interpreter fails on an empty one
		r.Op, r.Word = syntax.RdrIn, word(&syntax.Lit{Value: "/dev/null"})
	case isDocument:
		quoted := strings.ContainsAny(text[r.Word.Pos().Offset():r.Word.End().Offset()], `'"\`)
		rewriteDocument(r, quoted)
	}
}

// rewriteDocument works around two faults: the interpreter reads backslashes also
// in a quoted here-document, and with <<- it drops leading empty lines and the
// tabs that follow an expansion.
func rewriteDocument(r *syntax.Redirect, quoted bool) {
	for i, part := range r.Hdoc.Parts {
		literal, ok := part.(*syntax.Lit)
		if !ok {
			continue
		}
		if quoted {
			literal.Value = strings.ReplaceAll(literal.Value, `\`, `\\`)
		}
		if r.Op == syntax.DashHdoc {
			lines := strings.Split(literal.Value, "\n")
			for j := range lines {
				if startsLine := i == 0 || j > 0; startsLine {
					lines[j] = strings.TrimLeft(lines[j], "\t")
				}
			}
			literal.Value = strings.Join(lines, "\n")
		}
	}
	r.Op = syntax.Hdoc
}

// losesStatus returns the body of a loop that the interpreter gets wrong when a
// turn fails, or nil. A while loop then ends with 0, and for ((...)) stops early.
func losesStatus(cmd syntax.Command) *[]*syntax.Stmt {
	switch loop := cmd.(type) {
	case *syntax.WhileClause:
		return &loop.Do
	case *syntax.ForClause:
		if _, counts := loop.Loop.(*syntax.CStyleLoop); counts {
			return &loop.Do
		}
	}
	return nil
}

// keepStatus turns a loop into { s=0; while ...; do s=0; ...; s=$?; done; (exit $s); }.
func keepStatus(stmt *syntax.Stmt) {
	name := "_loop_" + strconv.Itoa(int(stmt.Pos().Offset()))
	reset := func() *syntax.Stmt { return assignment(name, &syntax.Lit{Value: "0"}) }
	body := losesStatus(stmt.Cmd)
	*body = append(append([]*syntax.Stmt{reset()}, *body...), assignment(name, parameter("?")))
	exit := &syntax.CallExpr{Args: []*syntax.Word{word(&syntax.Lit{Value: "exit"}), word(parameter(name))}}
	stmt.Cmd = &syntax.Block{Stmts: []*syntax.Stmt{reset(), {Cmd: stmt.Cmd}, subshell(&syntax.Stmt{Cmd: exit})}}
}

func word(part syntax.WordPart) *syntax.Word { return &syntax.Word{Parts: []syntax.WordPart{part}} }

func parameter(name string) *syntax.ParamExp {
	return &syntax.ParamExp{Short: true, Param: &syntax.Lit{Value: name}}
}

func assignment(name string, value syntax.WordPart) *syntax.Stmt {
	assign := &syntax.Assign{Name: &syntax.Lit{Value: name}, Value: word(value)}
	return &syntax.Stmt{Cmd: &syntax.CallExpr{Assigns: []*syntax.Assign{assign}}}
}

func subshell(stmt *syntax.Stmt) *syntax.Stmt {
	return &syntax.Stmt{Position: stmt.Position, Cmd: &syntax.Subshell{Stmts: []*syntax.Stmt{stmt}}}
}
