package shell

import (
	"maps"
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// A simple command is words, with assignments and redirections.
type simple struct {
	assignments  []assignment
	words        []word
	redirections []redirection
}

func (c *compiler) simple(call *syntax.CallExpr, redirections []redirection) action {
	cmd := &simple{words: c.arguments(call.Args), redirections: redirections}
	for _, assign := range call.Assigns {
		if len(call.Args) > 0 && (assign.Array != nil || assign.Index != nil) {
			c.refuseText(assign)
		}
		cmd.assignments = append(cmd.assignments, c.assignment(assign))
	}
	// What the words show before any expansion is checked now, and all of them when the command runs.
	var known []string
	for _, w := range cmd.words {
		text, isConstant := w.constant()
		if !isConstant || len(known) == 1 && !IsBuiltin(known[0]) {
			break
		}
		known = append(known, text)
	}
	if len(known) > 0 {
		if err := foresee(known, len(known) == len(cmd.words)); err != nil && c.err == nil {
			c.err = &SyntaxError{Line: int(call.Args[0].Pos().Line()), Msg: err.Error()}
		}
	}
	return cmd.run
}

func (cmd *simple) run(st *state) int {
	defer st.restore(st.streams)
	st.substituted = false
	args := st.fields(cmd.words...)
	if len(args) == 0 {
		for _, a := range cmd.assignments {
			st.assign(a.name, a.expand(st))
		}
		if !st.redirect(cmd.redirections) {
			return st.checked(1)
		}
		if st.substituted {
			return st.checked(st.last)
		}
		return 0
	}
	// Each assignment sees those before it, but no redirection sees any.
	own := st.temporaries(cmd.assignments)
	st.swap(own)
	if !st.redirect(cmd.redirections) {
		return st.checked(1)
	}
	st.swap(own)
	defer st.swap(own)
	if body := st.functions[args[0]]; body != nil {
		return st.checked(st.callFunction(body, args[1:]))
	}
	return st.checked(st.exitOf(st.invoke(args)))
}

// temporaries makes the assignments that stand before a command, and returns what they hide.
func (st *state) temporaries(assignments []assignment) map[string]variable {
	if len(assignments) == 0 {
		return nil
	}
	hidden := map[string]variable{}
	for _, a := range assignments {
		value := a.expand(st)
		v := st.vars[a.name]
		if _, again := hidden[a.name]; !again {
			hidden[a.name] = v
		}
		if v.kind != scalar {
			st.refuse("an assignment to the array `%s` before a command", a.name)
		}
		v.temporary = false
		st.vars[a.name] = v
		st.assign(a.name, value)
		v = st.vars[a.name]
		v.exported, v.temporary = true, true
		st.vars[a.name] = v
	}
	return hidden
}

// swap exchanges some variables with the shell's.
func (st *state) swap(others map[string]variable) {
	for name, v := range others {
		others[name], st.vars[name] = st.vars[name], v
	}
}

func (st *state) callFunction(body action, args []string) int {
	params, loops := st.params, st.loops
	st.params, st.loops, st.locals = args, 0, append(st.locals, map[string]variable{})
	defer func() {
		innermost := len(st.locals) - 1
		maps.Copy(st.vars, st.locals[innermost])
		st.params, st.loops, st.locals = params, loops, slices.Clip(st.locals[:innermost])
	}()
	return st.returnable(body)
}

// returnable runs the body of a function or a sourced file.
func (st *state) returnable(body action) int {
	defer func(was bool) { st.canReturn = was }(st.canReturn)
	st.canReturn = true
	status := st.nested(body)
	if st.unwinding.kind == "return" {
		status, st.unwinding = st.unwinding.status, unwinding{}
	}
	return status
}

// maxDepth keeps endless recursion from overflowing the stack of the test's process.
const maxDepth = 1000

func (st *state) nested(body action) int {
	st.depth++
	defer func() { st.depth-- }()
	if st.depth > maxDepth {
		st.refuse("calls that are nested more than %d deep", maxDepth)
	}
	return body(st)
}
