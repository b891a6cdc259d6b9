package shell

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"
)

// A call is one simple command on its way through the exec handler.
type call struct {
	*Shell
	*scope
	interp.HandlerContext
	ctx  context.Context
	name string
	args []string
}

// ownBuiltins are the commands that this package serves in place of the interpreter.
var ownBuiltins map[string]func(*call) error

func init() { // these refer to the map themselves, through eval and source
	ownBuiltins = map[string]func(*call) error{
		"echo": (*call).echo, "printf": (*call).printf, "test": (*call).test, "[": (*call).test,
		"await": (*call).await, "kill": (*call).kill, "wait": (*call).wait, "term": (*call).term,
		"eval": (*call).eval, "source": (*call).source, ".": (*call).source,
	}
}

// IsBuiltin reports whether the shell itself would answer to a name.
func IsBuiltin(name string) bool { return ownBuiltins[name] != nil || interp.IsBuiltin(name) }

// No program's name has a NUL, so these marks cannot be mistaken for one.
const (
	ownMark    = "\x00builtin"
	sourceMark = "\x00source:" // a path that stands for the text after it
)

// trustedFlags lists the interpreter's builtins that work as bash's do, each with the flags that do.
var trustedFlags = map[string]string{
	":": anyFlag, "true": anyFlag, "false": anyFlag, "exit": anyFlag, "return": anyFlag, "getopts": anyFlag,
	"break": "", "continue": "", "shift": "", "cd": "", "dirs": "", "pushd": "", "popd": "", "hash": "r",
	"pwd": "LP", "type": "pPt", "unset": "fv", "read": "ra", "mapfile": "t", "readarray": "t",
	"exec": "", "command": "v", "builtin": "", "set": "aefuo", "shopt": "su",
}

const anyFlag = "*"

var trustedOptions = []string{
	"allexport", "errexit", "noglob", "nounset", "pipefail", // set -o
	"dotglob", "extglob", "globstar", "nocaseglob", "nullglob", // shopt
}

// call sees each simple command first. It hands our own builtins to the exec
// handler, and refuses those of the interpreter that would go wrong.
func (s *Shell) call(ctx context.Context, args []string) ([]string, error) {
	// A killed job's next program is still looked for, so that a missing one fails however soon the case ends.
	if job := scopeOf(ctx).job; job != nil && job.killedWith() != 0 && IsBuiltin(args[0]) {
		return []string{"exit", strconv.Itoa(job.killedWith())}, nil
	}
	// The interpreter would call the builtin after these without asking here again.
	for len(args) > 1 && (args[0] == "command" || args[0] == "builtin") && IsBuiltin(args[1]) {
		args = args[1:]
	}
	if ownBuiltins[args[0]] != nil {
		return append([]string{ownMark}, args...), nil
	}
	if !interp.IsBuiltin(args[0]) {
		return args, nil
	}
	if what := untrusted(args[0], args[1:]); what != "" {
		return nil, s.fail(errors.New(unsupported(what, "")))
	}
	return args, nil
}

// untrusted names what is wrong with a call of one of the interpreter's builtins, or returns "".
func untrusted(name string, args []string) string {
	flags, trusted := trustedFlags[name]
	switch {
	case !trusted:
		return "`" + name + "`"
	case flags == anyFlag:
		return ""
	case len(args) == 0 && (name == "exec" || name == "set" || name == "shopt"):
		return "`" + name + "` without arguments"
	}
	for i, arg := range args {
		isOption := name == "shopt" || name == "set" && i > 0 && strings.HasSuffix(args[i-1], "o")
		isFlag := len(arg) > 1 && (arg[0] == '-' || arg[0] == '+')
		switch {
		case arg == "--" && name == "set":
			return ""
		case isFlag && strings.Trim(arg[1:], flags) != "":
			return "`" + name + " " + arg + "`"
		case !isFlag && isOption && !slices.Contains(trustedOptions, arg):
			return "the option `" + arg + "`"
		case !isFlag && !isOption:
			return "" // the rest are operands
		}
	}
	return ""
}

// exec runs a program, a Func or one of our own builtins.
func (s *Shell) exec(ctx context.Context, args []string) error {
	c := &call{Shell: s, scope: scopeOf(ctx), HandlerContext: interp.HandlerCtx(ctx), ctx: ctx}
	if args[0] == ownMark {
		c.name, c.args = args[1], args[2:]
		return ownBuiltins[c.name](c)
	}
	c.name, c.args = args[0], args[1:]
	return c.program()
}

// complain ends a builtin as bash does for a fault that a case may well expect.
func (c *call) complain(exit int, format string, args ...any) error {
	fmt.Fprintf(c.outlet(c.Stderr), "%s: %s\n", c.name, fmt.Sprintf(format, args...))
	return c.status(exit)
}

// failf ends the case for a fault in how a builtin was used.
func (c *call) failf(format string, args ...any) error {
	return c.fail(fmt.Errorf("%s: %w", c.name, fmt.Errorf(format, args...)))
}

var comparisons = []string{"-eq", "-ne", "-lt", "-le", "-gt", "-ge"}

// test is the interpreter's, which by itself takes any text for the number 0.
func (c *call) test() error {
	for i, arg := range c.args {
		isOperand := i > 0 && (c.args[i-1] == "=" || c.args[i-1] == "!=" || c.args[i-1] == "==")
		if isOperand || i+1 == len(c.args) || c.args[i+1] == "]" {
			continue
		}
		if arg == "-N" || arg == "-t" && c.mode.Terminal != nil {
			return c.fail(errors.New(unsupported("`test "+arg+"` here", "")))
		}
		if i == 0 || !slices.Contains(comparisons, arg) {
			continue
		}
		for _, operand := range []string{c.args[i-1], c.args[i+1]} {
			if _, err := strconv.ParseInt(strings.TrimSpace(operand), 10, 64); err != nil {
				return c.complain(2, "%s: integer expression expected", operand)
			}
		}
	}
	return c.Builtin(c.ctx, append([]string{c.name}, c.args...))
}

func (c *call) eval() error {
	code, err := c.prepare(strings.Join(c.args, " "))
	if err != nil {
		return err
	}
	return c.Builtin(c.ctx, []string{"eval", code})
}

func (c *call) source() error {
	if len(c.args) == 0 {
		return c.complain(2, "filename argument required")
	}
	text, err := os.ReadFile(resolve(c.Dir, c.args[0]))
	if err != nil {
		return c.failf("%w", err)
	}
	code, err := c.prepare(string(text))
	if err != nil {
		return err
	}
	return c.Builtin(c.ctx, append([]string{"source", sourceMark + code}, c.args[1:]...))
}

// prepare checks and rewrites code that turns up while the case runs, like that of any command.
func (c *call) prepare(text string) (string, error) {
	cmd, err := parse(text, false)
	if err != nil {
		return "", c.failf("%w", err)
	}
	if cmd.hasFIFOs {
		c.hasFIFOs.Store(true)
	}
	var code strings.Builder
	if err := syntax.NewPrinter().Print(&code, &syntax.File{Stmts: cmd.stmts}); err != nil {
		return "", c.failf("%w", err)
	}
	return code.String(), nil
}
