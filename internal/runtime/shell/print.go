package shell

import (
	"io"
	"strings"

	"github.com/trigate/trigate/internal/runtime/shell/printf"
)

func isEchoFlag(arg string) bool {
	return len(arg) > 1 && arg[0] == '-' && strings.Trim(arg[1:], "neE") == ""
}

func (c *call) echo() error {
	args, newline, escapes := c.args, "\n", false
	for ; len(args) > 0 && isEchoFlag(args[0]); args = args[1:] {
		for _, flag := range args[0][1:] {
			if flag == 'n' {
				newline = ""
			} else {
				escapes = flag == 'e'
			}
		}
	}
	text := strings.Join(args, " ") + newline
	if !escapes {
		return c.print(text)
	}
	text, _, err := printf.Echo.Unescape(text)
	if err != nil {
		return refusal("%v", err)
	}
	return c.print(text)
}

func checkFormat(args []string, _ bool) error {
	if len(args) == 0 {
		return nil
	}
	if _, err := printf.Sprintf(args[0], args[1:]); err != nil {
		return refusal("%v", err)
	}
	return nil
}

func (c *call) printf() error {
	if len(c.args) == 0 {
		return c.complain(2, "a format is missing")
	}
	text, err := printf.Sprintf(c.args[0], c.args[1:])
	if err != nil {
		return refusal("%v", err)
	}
	if !c.has('v') {
		return c.print(text)
	}
	text, _, _ = strings.Cut(text, "\x00")
	c.set(c.flags['v'], text)
	return nil
}

// print writes a builtin's output. Where SIGPIPE would end a real shell, it ends this stage of the pipeline.
func (c *call) print(text string) error {
	if text == "" {
		return nil
	}
	out := c.outlet(c.Stdout)
	_, err := io.WriteString(out, text)
	switch {
	case out.broken.Load():
		c.exit(0)
	case err != nil:
		return c.complain(1, "%v", err)
	}
	return nil
}
