package shell

import (
	"errors"
	"io"
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/expand"
)

var (
	echoFlags = regexp.MustCompile(`^-[neE]+$`)
	// The escapes and formats that the interpreter's printf gets right. For any
	// other, the program printf runs.
	plainEscapes = regexp.MustCompile(`^([^\\]|\\([abefnrtv\\]|x[[:xdigit:]]{2}))*$`)
	plainFormat  = regexp.MustCompile(`^([^\\%]|\\([abefnrtv\\"]|x[[:xdigit:]]{2}|` +
		`[0-3][0-7]{2}|0($|[^\d\\%]))|%(%|s|-?\d*d))*$`)
	conversion = regexp.MustCompile(`%-?\d*[%sd]`)
	decimal    = regexp.MustCompile(`^(0|-?[1-9]\d{0,8})$`)
)

func (c *call) echo() error {
	args, newline, escapes := c.args, "\n", false
	for ; len(args) > 0 && strings.HasPrefix(args[0], "-") && echoFlags.MatchString(args[0]); args = args[1:] {
		for _, flag := range args[0][1:] {
			if flag == 'n' {
				newline = ""
			} else {
				escapes = flag == 'e'
			}
		}
	}
	text := strings.Join(args, " ")
	if escapes && !plainEscapes.MatchString(text) {
		c.name, c.args = "printf", []string{"%b", text + newline}
		return c.program()
	}
	if escapes {
		text, _, _ = expand.Format(&expand.Config{}, text, nil) // without arguments it cannot fail
	}
	return c.print(text + newline)
}

func (c *call) printf() error {
	if len(c.args) > 0 && c.args[0] == "-v" {
		return c.fail(errors.New(unsupported("`printf -v`", "write name=$(printf ...)")))
	}
	if len(c.args) == 0 || !isPlainPrintf(c.args[0], c.args[1:]) {
		return c.program()
	}
	var text strings.Builder
	for args := c.args[1:]; ; {
		piece, used, err := expand.Format(&expand.Config{}, c.args[0], args)
		if err != nil {
			return c.failf("%w", err)
		}
		text.WriteString(piece)
		args = args[used:]
		if used == 0 || len(args) == 0 {
			return c.print(text.String())
		}
	}
}

func isPlainPrintf(format string, args []string) bool {
	if strings.HasPrefix(format, "-") || !plainFormat.MatchString(format) {
		return false
	}
	var wantsNumber []bool
	for _, verb := range conversion.FindAllString(format, -1) {
		if verb != "%%" {
			wantsNumber = append(wantsNumber, strings.HasSuffix(verb, "d"))
		}
	}
	for i, arg := range args {
		if len(wantsNumber) > 0 && wantsNumber[i%len(wantsNumber)] && !decimal.MatchString(arg) {
			return false
		}
	}
	return true
}

// print writes a builtin's output. Where SIGPIPE would end a real shell, it ends this stage of the pipeline.
func (c *call) print(text string) error {
	out := c.outlet(c.Stdout)
	_, err := io.WriteString(out, text)
	switch {
	case out.broken.Load():
		return c.Builtin(c.ctx, []string{"exit", "0"})
	case err != nil:
		return c.complain(1, "%v", err)
	}
	return nil
}
