package shell

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A call is one builtin or program, with its arguments.
type call struct {
	*state
	name  string
	args  []string        // of a builtin with flags, those after them
	flags map[byte]string // each with its value, if it takes one
}

// A builtin is a command that the shell serves itself.
type builtin struct {
	run func(*call) error
	// flags is "-" and the flags that it allows, each with a colon if it takes a value.
	// If it is empty, the builtin reads all its arguments itself.
	flags string
	// check, if set, refuses arguments. Before the case runs it sees those that need no
	// expansion, and whole says whether they are all.
	check func(args []string, whole bool) error
}

var builtins map[string]builtin

func init() { // these refer to the table themselves, through eval and command
	builtins = map[string]builtin{
		":":         {run: func(*call) error { return nil }},
		"true":      {run: func(*call) error { return nil }},
		"false":     {run: func(c *call) error { return c.status(1) }},
		"echo":      {run: (*call).echo},
		"printf":    {run: (*call).printf, flags: "-v:", check: checkFormat},
		"test":      {run: (*call).test, check: checkTest},
		"[":         {run: (*call).test, check: checkTest},
		"read":      {run: (*call).read, flags: "-ra:d:p:"},
		"mapfile":   {run: (*call).mapfile, flags: "-t"},
		"readarray": {run: (*call).mapfile, flags: "-t"},
		"cd":        {run: (*call).cd, flags: "-LP"},
		"pwd":       {run: (*call).pwd, flags: "-LP"},
		"pushd":     {run: (*call).pushd, flags: "-"},
		"popd":      {run: (*call).popd, flags: "-", check: atMost(0)},
		"dirs":      {run: (*call).dirs, flags: "-", check: atMost(0)},
		"set":       {run: (*call).setOptions, check: checkSet},
		"shopt":     {run: (*call).shopt, flags: "-su", check: checkShopt},
		"unset":     {run: (*call).unset, flags: "-fv"},
		"shift":     {run: (*call).shift, flags: "-", check: atMost(1)},
		"getopts":   {run: (*call).nextOption, flags: "-"},
		"break":     {run: (*call).leaveLoop, flags: "-", check: atMost(1)},
		"continue":  {run: (*call).leaveLoop, flags: "-", check: atMost(1)},
		"return":    {run: (*call).leave, check: atMost(1)},
		"exit":      {run: (*call).leave, check: atMost(1)},
		"eval":      {run: (*call).eval, flags: "-", check: checkCode},
		"source":    {run: (*call).source, flags: "-"},
		".":         {run: (*call).source, flags: "-"},
		"exec":      {run: (*call).exec, flags: "-", check: checkExec},
		"command":   {run: (*call).command, flags: "-v"},
		"builtin":   {run: (*call).command, flags: "-"},
		"type":      {run: (*call).describe, flags: "-pPt"},
		"hash":      {run: (*call).hash, flags: "-r"},
		"await":     {run: (*call).await},
		"kill":      {run: (*call).kill},
		"wait":      {run: (*call).wait},
		"term":      {run: (*call).term},
	}
}

// otherBuiltins are the rest of bash's. The first line's are syntax here, so only their plain names work.
var otherBuiltins = strings.Fields(`declare export local readonly let
	alias bg bind caller compgen complete compopt disown enable fc fg help history jobs logout
	suspend times trap typeset ulimit umask unalias time`)

// IsBuiltin reports whether the shell itself would answer to a name.
func IsBuiltin(name string) bool {
	return builtins[name].run != nil || slices.Contains(otherBuiltins, name)
}

func refusal(format string, args ...any) error {
	return errors.New(unsupported(fmt.Sprintf(format, args...), ""))
}

// foresee returns the refusal that the first words of a command make certain, or nil.
func foresee(words []string, whole bool) error {
	c := &call{name: words[0], args: words[1:]}
	if err := c.admit(whole); err != nil {
		return err
	}
	if runsAnother := c.name == "builtin" || c.name == "command" && !c.has('v'); runsAnother && len(c.args) > 0 {
		return foresee(c.args, whole)
	}
	return nil
}

// admit reads a builtin's flags, and refuses what the table does not allow.
func (c *call) admit(whole bool) error {
	if slices.Contains(otherBuiltins, c.name) {
		return refusal("`%s`", c.name)
	}
	b := builtins[c.name]
	if b.flags != "" {
		if err := c.readFlags(b.flags[1:], whole); err != nil {
			return err
		}
	}
	if b.check == nil {
		return nil
	}
	if err := b.check(c.args, whole); err != nil {
		return fmt.Errorf("%s: %w", c.name, err)
	}
	return nil
}

func (c *call) readFlags(allowed string, whole bool) error {
	c.flags = map[byte]string{}
	for len(c.args) > 0 && len(c.args[0]) > 1 && c.args[0][0] == '-' {
		arg := c.args[0]
		c.args = c.args[1:]
		if arg == "--" {
			break
		}
		for rest := arg[1:]; rest != ""; {
			flag := rest[0]
			if flag == ':' || strings.IndexByte(allowed, flag) < 0 {
				return refusal("`%s %s`", c.name, arg)
			}
			c.flags[flag], rest = "", rest[1:]
			switch takesValue := strings.Contains(allowed, string(flag)+":"); {
			case takesValue && rest != "":
				c.flags[flag], rest = rest, ""
			case takesValue && len(c.args) > 0:
				c.flags[flag], c.args = c.args[0], c.args[1:]
			case takesValue && whole:
				return refusal("`%s %s` without a value", c.name, arg)
			}
		}
	}
	// Each of these builtins' flags excludes the others.
	if len(c.flags) > 1 && c.name != "read" {
		return refusal("the flags `-%s` of `%s` together", slices.Sorted(maps.Keys(c.flags)), c.name)
	}
	return nil
}

func (c *call) has(flag byte) bool {
	_, has := c.flags[flag]
	return has
}

func atMost(count int) func([]string, bool) error {
	return func(args []string, _ bool) error {
		if len(args) > count {
			return refusal("the argument `%s` here", args[count])
		}
		return nil
	}
}

// invoke runs a builtin or a program.
func (st *state) invoke(args []string) error {
	c := &call{state: st, name: args[0], args: args[1:]}
	// A killed job's next program is still looked for, so that a missing one fails however soon the case ends.
	if !IsBuiltin(c.name) {
		return c.program()
	}
	if st.obeyKill() {
		return nil
	}
	if err := c.admit(true); err != nil {
		return err
	}
	return builtins[c.name].run(c)
}

// complain ends a builtin as bash does for a fault that a case may well expect.
func (c *call) complain(exit int, format string, args ...any) error {
	c.warn("%s: %s", c.name, fmt.Sprintf(format, args...))
	return c.status(exit)
}

// failf ends the case for a fault in how a builtin was used.
func (c *call) failf(format string, args ...any) error {
	return c.fail(fmt.Errorf("%s: %w", c.name, fmt.Errorf(format, args...)))
}

// fail ends the case, and returns the first reason for that.
func (s *Shell) fail(err error) error {
	s.cancel(err)
	return context.Cause(s.ctx)
}
