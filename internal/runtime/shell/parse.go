package shell

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

// A Command is one command of a case, ready to run. It may have several statements.
type Command struct{ statements []statement }

// A statement is one of a command's own, which alone can start a job.
type statement struct {
	run        action
	job        string // its text, if it ends in &
	startsLine bool
}

// An action runs a piece of a command, and returns its status.
type action func(*state) int

// A SyntaxError is a command that does not parse, or that the shell does not know to run as bash would.
type SyntaxError struct {
	Line int // within the command, from 1
	Msg  string
}

func (e *SyntaxError) Error() string { return e.Msg }

func unsupported(what, instead string) string {
	if instead == "" {
		instead = "put it in `bash -c '...'`"
	}
	return fmt.Sprintf("the shell of console cases does not support %s; %s", what, instead)
}

// A parser has buffers that are larger than most commands.
var parsers = sync.Pool{New: func() any { return syntax.NewParser(syntax.KeepComments(true)) }}

// Parse reads a command. An error is a *SyntaxError.
func Parse(text string) (*Command, error) { return parse(text, true) }

// parse reads a command, or the text of an eval or a source, which cannot start a job.
func parse(text string, mayStartJobs bool) (*Command, error) {
	// The parser drops these, or takes them for white space.
	if at := strings.IndexAny(text, "\r\x00"); at >= 0 {
		what := fmt.Sprintf("the character %q in a command", text[at])
		return nil, &SyntaxError{Line: strings.Count(text[:at], "\n") + 1, Msg: unsupported(what, "remove it")}
	}
	c := &compiler{source: text + "\n"}
	parser := parsers.Get().(*syntax.Parser)
	defer parsers.Put(parser)
	file, err := parser.Parse(strings.NewReader(c.source), "")
	if err != nil {
		return nil, unparsed(text, err)
	}
	if strings.Contains(text, "#") {
		syntax.Walk(file, c.checkComment)
	}
	if mayStartJobs && len(file.Stmts) > 0 {
		c.final = finalOf(file.Stmts[len(file.Stmts)-1])
	}
	cmd := new(Command)
	for i, stmt := range file.Stmts {
		var job string
		if stmt.Background && mayStartJobs {
			job, stmt.Background = c.text(stmt), false
		}
		startsLine := i == 0 || file.Stmts[i-1].End().Line() < stmt.Pos().Line()
		cmd.statements = append(cmd.statements, statement{run: c.stmt(stmt), job: job, startsLine: startsLine})
	}
	if c.err != nil {
		return nil, c.err
	}
	return cmd, nil
}

// finalOf returns the part of a statement after its last &&, || or |.
func finalOf(stmt *syntax.Stmt) *syntax.Stmt {
	if list, isList := stmt.Cmd.(*syntax.BinaryCmd); isList {
		return finalOf(list.Y)
	}
	return stmt
}

func unparsed(text string, err error) error {
	failure := &SyntaxError{Line: 1, Msg: "the command does not parse: " + err.Error()}
	var invalid syntax.ParseError
	if errors.As(err, &invalid) {
		failure.Line = max(1, min(int(invalid.Pos.Line()), strings.Count(text, "\n")+1))
		failure.Msg = "the command does not parse: " + invalid.Text
		if invalid.Incomplete {
			failure.Msg += "; continue it on a line that starts with `> `"
		}
	}
	return failure
}

// A compiler turns syntax into actions. It is the list of what the shell allows: each
// of its switches names the forms that it translates, and refuses any other.
type compiler struct {
	source string
	final  *syntax.Stmt // the one that ends a case's command, or nil
	err    *SyntaxError // the first refusal; what is compiled after it never runs
}

func (c *compiler) refuse(node syntax.Node, what, instead string) {
	if c.err == nil {
		c.err = &SyntaxError{Line: max(1, int(node.Pos().Line())), Msg: unsupported(what, instead)}
	}
}

// refuseText refuses a node by the start of its own text.
func (c *compiler) refuseText(node syntax.Node) {
	firstLine, _, _ := strings.Cut(c.text(node), "\n")
	c.refuse(node, fmt.Sprintf("`%.60s`", firstLine), "")
}

func (c *compiler) text(node syntax.Node) string { return c.between(node.Pos(), node.End()) }

func (c *compiler) between(from, to syntax.Pos) string {
	end := min(int(to.Offset()), len(c.source))
	return c.source[min(int(from.Offset()), end):end]
}

// checkComment refuses the comments that the parser starts or ends elsewhere than bash.
func (c *compiler) checkComment(node syntax.Node) bool {
	comment, isComment := node.(*syntax.Comment)
	if !isComment {
		return true
	}
	before, after := c.source[:comment.Hash.Offset()], c.source[comment.Hash.Offset():]
	if before != "" && !strings.ContainsAny(before[len(before)-1:], " \t\n;&|(") || strings.HasSuffix(before, "\\\n") {
		c.refuse(comment, "a `#` directly after this", "quote it, or put a space before a comment")
	}
	if line, _, _ := strings.Cut(after, "\n"); strings.HasSuffix(line, `\`) {
		c.refuse(comment, "a comment that ends in a backslash", "remove the backslash")
	}
	return true
}
