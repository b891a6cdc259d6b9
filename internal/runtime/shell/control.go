package shell

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
)

// count returns a builtin's one argument, which is a number.
func (c *call) count(otherwise int) int {
	if len(c.args) == 0 {
		return otherwise
	}
	n, err := strconv.Atoi(c.args[0])
	if err != nil {
		c.refuse("`%s %s`", c.name, c.args[0])
	}
	return n
}

// leaveLoop is break and continue.
func (c *call) leaveLoop() error {
	levels := c.count(1)
	if c.loops == 0 || levels < 1 {
		return refusal("this `%s`, which is not in the body of a loop", c.name)
	}
	c.unwinding = unwinding{kind: c.name, levels: min(levels, c.loops)}
	return nil
}

// leave is return and exit.
func (c *call) leave() error {
	if c.name == "return" && !c.canReturn {
		return refusal("`return` outside a function")
	}
	status := c.count(c.last)
	if len(c.args) > 0 {
		status &= 0xff
	}
	c.unwinding = unwinding{kind: c.name, status: status}
	return c.status(status)
}

func (c *call) shift() error {
	n := c.count(1)
	if n < 0 || n > len(c.params) {
		return c.status(1)
	}
	c.params = c.params[n:]
	return nil
}

func checkCode(args []string, whole bool) error {
	if !whole {
		return nil
	}
	_, err := parse(strings.Join(args, " "), false)
	return err
}

func (c *call) eval() error {
	text := strings.Join(c.args, " ")
	if strings.HasSuffix(text, `\`) { // the parser would join it to a line that is not there
		return refusal("`eval` of a text that ends in a backslash")
	}
	code, err := parse(text, false)
	if err != nil {
		return c.failf("%w", err)
	}
	return c.status(c.nested(code.run))
}

// run runs the statements. Bash parses each line only when it gets there.
func (cmd *Command) run(st *state) (status int) {
	defer func(was bool) { st.parsesGroups = was }(st.parsesGroups)
	for _, s := range cmd.statements {
		if s.startsLine {
			st.parsesGroups = st.ExtGlob
		}
		if s.job != "" && !st.halted() {
			st.startJob(s)
			status = 0
		} else {
			status = s.run(st)
		}
	}
	return status
}

func (c *call) source() error {
	if len(c.args) == 0 {
		return c.complain(2, "filename argument required")
	}
	name := c.args[0]
	if namesOwnProcess(name) {
		return refusal("`%s %s`", c.name, name)
	}
	text, err := os.ReadFile(c.sourcePath(name))
	if err != nil {
		return c.failf("%w", err)
	}
	code, err := parse(string(text), false)
	var invalid *SyntaxError
	if errors.As(err, &invalid) {
		return c.failf("%s:%d: %w", name, invalid.Line, err)
	}
	if own := c.args[1:]; len(own) > 0 {
		outer, wasSet := c.params, c.paramsSet
		c.params, c.paramsSet = own, false
		defer func() {
			if c.paramsSet { // bash keeps them or not, depending on where it is
				c.refuse("`set` of arguments in a file that `%s` has given some", c.name)
			}
			c.params, c.paramsSet = outer, wasSet
		}()
	}
	return c.status(c.returnable(code.run))
}

// sourcePath looks for a bare name on PATH first.
func (c *call) sourcePath(name string) string {
	if isBareName(name) {
		for _, path := range c.candidates(name) {
			if info, err := os.Stat(c.path(path)); err == nil && info.Mode().IsRegular() {
				return c.path(path)
			}
		}
	}
	return c.path(name)
}

func checkExec(args []string, whole bool) error {
	if whole && len(args) == 0 {
		return refusal("`exec` without arguments")
	}
	return nil
}

func (c *call) exec() error {
	c.name, c.args = c.args[0], c.args[1:]
	return c.status(c.exit(c.exitOf(c.program())))
}

// command is command and builtin, which pass over functions.
func (c *call) command() error {
	switch {
	case len(c.args) == 0:
		return nil
	case c.has('v'):
		return c.describe()
	case c.name == "builtin" && !IsBuiltin(c.args[0]):
		return c.complain(1, "%s: not a shell builtin", c.args[0])
	case slices.Contains([]string{"eval", "source", "."}, c.args[0]): // set -e has other rules there
		return refusal("`%s %s`", c.name, c.args[0])
	}
	return c.invoke(c.args)
}

var keywords = strings.Fields(`! [[ ]] { } case coproc do done elif else esac fi for function if in select then
	time until while`)

// classify says what a name runs, in the words of type -t, or returns "".
func (c *call) classify(name string) (kind, path string) {
	switch anyKind := !c.has('P'); {
	case anyKind && slices.Contains(keywords, name):
		return "keyword", ""
	case anyKind && c.functions[name] != nil:
		return "function", ""
	case anyKind && IsBuiltin(name):
		return "builtin", ""
	}
	path, err := c.search(name)
	if err != nil {
		return "", ""
	}
	return "file", path
}

// describe is type, and command -v.
func (c *call) describe() error {
	var text strings.Builder
	missing := 0
	for _, name := range c.args {
		switch kind, path := c.classify(name); {
		case kind == "":
			missing++
			if len(c.flags) == 0 {
				c.warn("type: %s: not found", name)
			}
		case c.has('t'):
			fmt.Fprintln(&text, kind)
		case len(c.flags) > 0 && kind == "file":
			fmt.Fprintln(&text, path)
		case c.has('v'):
			fmt.Fprintln(&text, name)
		case len(c.flags) > 0:
			continue // -p prints only files
		case kind == "file":
			fmt.Fprintln(&text, name, "is", path)
		case kind == "function":
			return refusal("`type` of a function, without `-t`")
		default:
			fmt.Fprintln(&text, name, "is a shell", kind)
		}
	}
	if err := c.print(text.String()); err != nil {
		return err
	}
	oneIsEnough := c.has('v') && missing < len(c.args)
	return c.status(statusOfTruth(missing == 0 || oneIsEnough))
}

// hash only says whether programs exist, since the shell looks for each one afresh.
func (c *call) hash() (err error) {
	if len(c.args) == 0 && !c.has('r') {
		return refusal("`hash` without arguments")
	}
	for _, name := range c.args {
		if kind, _ := c.classify(name); isBareName(name) && (kind == "" || kind == "keyword") {
			err = c.complain(1, "%s: not found", name)
		}
	}
	return err
}
