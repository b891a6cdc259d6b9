package shell

import (
	"os"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

func (c *compiler) list(stmts []*syntax.Stmt) action {
	actions := make([]action, len(stmts))
	for i, stmt := range stmts {
		actions[i] = c.stmt(stmt)
	}
	return func(st *state) (status int) {
		for _, run := range actions {
			status = run(st)
		}
		return status
	}
}

// body is a list that bash does not allow to be empty.
func (c *compiler) body(of syntax.Node, stmts []*syntax.Stmt) action {
	if len(stmts) == 0 {
		c.refuse(of, "an empty list of commands", "put `:` there")
	}
	return c.list(stmts)
}

func (c *compiler) stmt(stmt *syntax.Stmt) action {
	if stmt.Background {
		c.refuse(stmt, "`&` inside another command", "start the job as a command of its own")
	}
	run := c.redirected(stmt)
	if stmt.Negated {
		if _, defines := stmt.Cmd.(*syntax.FuncDecl); defines || stmt.Cmd == nil {
			c.refuseText(stmt)
		}
		run = negate(run)
	}
	if stmt == c.final {
		run = endCommand(run)
	}
	return func(st *state) int {
		if st.halted() {
			return st.last
		}
		defer st.cleanUp(len(st.cleanups))
		st.last = run(st)
		return st.last
	}
}

// endCommand runs the last statement of a command. Only there is a screen all that is left to print.
func endCommand(run action) action {
	return func(st *state) int {
		defer func() { st.endsCommand = false }()
		st.endsCommand = true
		return run(st)
	}
}

func negate(run action) action {
	run = test(run)
	return func(st *state) int {
		defer func(was bool) { st.negated = was }(st.negated)
		st.negated = true
		status := run(st)
		if kind := st.unwinding.kind; kind != "" && kind != "exit" {
			st.unwinding = unwinding{}
			st.refuse("`%s` after `!`", kind)
		}
		return statusOfTruth(status != 0)
	}
}

// test runs an action whose failure set -e lets pass.
func test(run action) action {
	return func(st *state) int {
		defer func(was bool) { st.tested = was }(st.tested)
		st.tested = true
		return run(st)
	}
}

func (c *compiler) redirected(stmt *syntax.Stmt) action {
	redirections := c.redirections(stmt.Redirs)
	if stmt.Cmd == nil {
		return (&simple{redirections: redirections}).run
	}
	switch cmd := stmt.Cmd.(type) {
	case *syntax.CallExpr:
		return c.simple(cmd, redirections)
	case *syntax.DeclClause:
		return c.declaration(cmd, redirections)
	}
	run := c.compound(stmt.Cmd)
	if len(redirections) == 0 {
		return run
	}
	return func(st *state) int {
		defer st.restore(st.streams)
		if !st.redirect(redirections) {
			return st.checked(1)
		}
		return run(st)
	}
}

func (c *compiler) compound(cmd syntax.Command) action {
	switch cmd := cmd.(type) {
	case *syntax.BinaryCmd:
		return c.binary(cmd)
	case *syntax.Block:
		return c.body(cmd, cmd.Stmts)
	case *syntax.Subshell:
		run := c.body(cmd, cmd.Stmts)
		return func(st *state) int { return st.checked(st.subshell().finish(run)) }
	case *syntax.IfClause:
		return c.ifClause(cmd)
	case *syntax.WhileClause:
		return c.whileClause(cmd)
	case *syntax.ForClause:
		return c.forClause(cmd)
	case *syntax.CaseClause:
		return c.caseClause(cmd)
	case *syntax.FuncDecl:
		return c.function(cmd)
	case *syntax.TestClause:
		isTrue := c.condition(cmd.X)
		return func(st *state) int { return st.checked(statusOfTruth(isTrue(st))) }
	case *syntax.ArithmCmd:
		return calculation(c.arithmetic(cmd.X))
	case *syntax.LetClause:
		return c.let(cmd)
	case *syntax.TimeClause:
		c.refuse(cmd, "`time`", "remove it")
	case *syntax.CoprocClause:
		c.refuse(cmd, "`coproc`", "start a job with `&`")
	default:
		c.refuseText(cmd)
	}
	return nil
}

func (c *compiler) binary(cmd *syntax.BinaryCmd) action {
	// In a && f() { ...; } || b the parser takes || b for a part of the function, so a would decide whether b runs.
	if decl, _ := cmd.Y.Cmd.(*syntax.FuncDecl); decl != nil {
		if _, goesOn := decl.Body.Cmd.(*syntax.BinaryCmd); goesOn {
			c.refuse(decl, "a function between two operators", "write `name() { ...; }` as a command of its own")
		}
	}
	if isPipe(cmd) {
		return pipeline(c.stages(cmd))
	}
	first, second, onSuccess := test(c.stmt(cmd.X)), c.stmt(cmd.Y), cmd.Op == syntax.AndStmt
	return func(st *state) int {
		status := first(st)
		if (status == 0) == onSuccess {
			return second(st)
		}
		return status
	}
}

func isPipe(cmd *syntax.BinaryCmd) bool { return cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll }

// stages returns those of a pipeline, whose tree leans to the left.
func (c *compiler) stages(cmd *syntax.BinaryCmd) []action {
	writer := cmd.X
	inner, _ := writer.Cmd.(*syntax.BinaryCmd)
	if inner != nil {
		writer = inner.Y
	}
	if cmd.Op == syntax.PipeAll { // it stands for 2>&1 after the stage's own redirections
		one := &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: "1"}}}
		merge := &syntax.Redirect{Op: syntax.DplOut, N: &syntax.Lit{Value: "2"}, Word: one}
		writer.Redirs = append(slices.Clip(writer.Redirs), merge)
	}
	if inner != nil {
		return append(c.stages(inner), c.stmt(cmd.Y))
	}
	return []action{c.stmt(cmd.X), c.stmt(cmd.Y)}
}

func pipeline(stages []action) action {
	return func(st *state) int {
		statuses := make([]int, len(stages))
		var running sync.WaitGroup
		var input *os.File
		for i, stage := range stages {
			sub, ends := st.subshell(), []*os.File{input}
			if input != nil {
				sub.Stdin = input
			}
			if i < len(stages)-1 {
				readEnd, writeEnd, err := os.Pipe()
				if err != nil {
					st.stop(err) // so no stage runs
				}
				input, sub.Stdout, ends = readEnd, writeEnd, append(ends, writeEnd)
			}
			running.Go(func() {
				statuses[i] = sub.finish(stage)
				for _, end := range ends {
					_ = end.Close() // the first stage's is nil
				}
			})
		}
		running.Wait()
		for _, status := range slices.Backward(statuses) {
			if status != 0 || !st.pipeFail {
				return st.checked(status)
			}
		}
		return 0
	}
}

func (c *compiler) ifClause(clause *syntax.IfClause) action {
	if clause == nil {
		return func(*state) int { return 0 }
	}
	if isElse := !clause.ThenPos.IsValid(); isElse {
		return c.body(clause, clause.Then)
	}
	condition, then, otherwise := test(c.body(clause, clause.Cond)), c.body(clause, clause.Then), c.ifClause(clause.Else)
	return func(st *state) int {
		if condition(st) == 0 {
			return then(st)
		}
		return otherwise(st)
	}
}

// loop runs the body for as long as advance says that there is another turn.
func (st *state) loop(advance func() bool, body action) (status int) {
	outer := st.loops
	defer func() { st.loops = outer }()
	for !st.halted() && !st.obeyKill() {
		st.loops = 0 // a break in a condition is refused
		if !advance() {
			break
		}
		st.loops = outer + 1
		status = body(st)
		jump := &st.unwinding
		if jump.kind != "break" && jump.kind != "continue" {
			continue
		}
		status = 0
		jump.levels--
		if jump.levels > 0 {
			break
		}
		isBreak := jump.kind == "break"
		*jump = unwinding{}
		if isBreak {
			break
		}
	}
	return status
}

func (c *compiler) whileClause(clause *syntax.WhileClause) action {
	condition, body := test(c.body(clause, clause.Cond)), c.body(clause, clause.Do)
	return func(st *state) int {
		return st.loop(func() bool { return (condition(st) == 0) != clause.Until }, body)
	}
}

func (c *compiler) forClause(clause *syntax.ForClause) action {
	if clause.Select {
		c.refuse(clause, "`select`", "")
	}
	body := c.body(clause, clause.Do)
	switch loop := clause.Loop.(type) {
	case *syntax.WordIter:
		name, items := c.variableName(loop.Name), c.arguments(loop.Items)
		return func(st *state) int {
			values := st.params
			if loop.InPos.IsValid() {
				values = st.fields(items...)
			}
			return st.loop(func() bool {
				if len(values) == 0 {
					return false
				}
				st.set(name, values[0])
				values = values[1:]
				return true
			}, body)
		}
	case *syntax.CStyleLoop:
		first, condition, step := c.arithmetic(loop.Init), c.arithmetic(loop.Cond), c.arithmetic(loop.Post)
		return func(st *state) int {
			next := first
			return st.loop(func() bool {
				next(st)
				next = step
				return loop.Cond == nil || condition(st) != 0
			}, body)
		}
	}
	c.refuseText(clause)
	return nil
}

func (c *compiler) caseClause(clause *syntax.CaseClause) action {
	type arm struct {
		patterns []word
		run      action
	}
	subject := c.word(clause.Word)
	arms := make([]arm, len(clause.Items))
	for i, item := range clause.Items {
		if item.Op != syntax.Break {
			c.refuse(item, "`"+item.Op.String()+"`", "")
		}
		for _, pattern := range item.Patterns {
			arms[i].patterns = append(arms[i].patterns, c.word(pattern))
		}
		arms[i].run = c.list(item.Stmts)
	}
	return func(st *state) int {
		text := st.text(subject)
		for _, arm := range arms {
			if slices.ContainsFunc(arm.patterns, func(w word) bool { return st.pattern(w).Matches(text) }) {
				return arm.run(st)
			}
		}
		return 0
	}
}

func (c *compiler) function(decl *syntax.FuncDecl) action {
	if decl.Name == nil {
		c.refuseText(decl)
		return nil
	}
	name := decl.Name.Value
	// Calls of builtins are checked before it is known which functions there are.
	isSyntax := slices.Contains(otherBuiltins, name) || name == "command_not_found_handle"
	if isSyntax || strings.ContainsAny(name, `\/=$*?[{~`) {
		c.refuse(decl, "a function named `"+name+"`", "choose another name")
	}
	switch decl.Body.Cmd.(type) {
	case *syntax.Block, *syntax.Subshell, *syntax.IfClause, *syntax.ForClause, *syntax.WhileClause,
		*syntax.CaseClause, *syntax.TestClause, *syntax.ArithmCmd:
	default:
		return c.functionBeforeOperator(decl)
	}
	body := c.stmt(decl.Body)
	return func(st *state) int {
		if st.allExport { // bash would export it
			st.refuse("defining the function `%s` under `set -a`", name)
		}
		st.functions[name] = body
		return 0
	}
}

// functionBeforeOperator reads f() { ...; } && g, in which the parser may take all for the body.
func (c *compiler) functionBeforeOperator(decl *syntax.FuncDecl) action {
	outer, _ := decl.Body.Cmd.(*syntax.BinaryCmd)
	if outer == nil || isPipe(outer) {
		c.refuse(decl, "a function in this form", "write `name() { ...; }` as a command of its own")
		return nil
	}
	alone := *decl
	alone.Body = outer.X
	return c.binary(&syntax.BinaryCmd{Op: outer.Op, X: &syntax.Stmt{Position: decl.Pos(), Cmd: &alone}, Y: outer.Y})
}
