// Package printf formats text as bash's printf does, and reads bash's backslash escapes.
// An error names a form that the shell must refuse.
package printf

import (
	"cmp"
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

var (
	conversion = regexp.MustCompile(`^%([-+ 0#]*)(\*|\d{0,6})(\.(?:\*|\d{0,6}))?l{0,2}([sbcdiuxXoeEfgG])`)
	integer    = regexp.MustCompile(`^[-+]?(0[0-7]*|[1-9]\d*|0[xX][[:xdigit:]]+)$`)
	fraction   = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?$`)
)

type printer struct {
	out     strings.Builder
	args    []string
	stopped bool
	err     error
}

// Sprintf applies the format as often as it takes to use all the arguments.
func Sprintf(format string, args []string) (string, error) {
	p := &printer{args: args}
	for {
		left := len(p.args)
		for rest := format; rest != "" && !p.stopped && p.err == nil; {
			rest = rest[p.piece(rest):]
		}
		if len(p.args) == 0 || len(p.args) == left {
			return p.out.String(), p.err
		}
	}
}

// piece prints the start of a format, and returns how much of it that was.
func (p *printer) piece(format string) int {
	switch {
	case format[0] == '\\':
		value, size, err := Literal.escape(format[1:])
		p.out.WriteString(value)
		p.err = err
		return 1 + size
	case format[0] != '%':
		p.out.WriteByte(format[0])
		return 1
	case strings.HasPrefix(format, "%%"):
		p.out.WriteByte('%')
		return 2
	}
	m := conversion.FindStringSubmatch(format)
	if m == nil || strings.Contains(m[1], "#") && !strings.ContainsAny(m[4], "xXo") {
		p.err = fmt.Errorf("the format `%.8s` of `printf`", format)
		return len(format)
	}
	s := spec{flags: m[1], width: p.size(m[2]), precision: -1, verb: m[4][0]}
	if s.width < 0 {
		s.flags, s.width = s.flags+"-", -s.width
	}
	if m[3] != "" {
		s.precision = p.size(m[3][1:])
	}
	p.convert(s)
	return len(m[0])
}

// A spec is one conversion. A negative precision is none.
type spec struct {
	flags            string
	width, precision int
	verb             byte
}

func (s spec) has(flag string) bool { return strings.Contains(s.flags, flag) }

func (p *printer) next() (arg string) {
	if len(p.args) > 0 {
		arg, p.args = p.args[0], p.args[1:]
	}
	return arg
}

// size reads a width or a precision.
func (p *printer) size(text string) int {
	if text != "*" {
		n, _ := strconv.Atoi(text) // none is 0
		return n
	}
	const most = 1 << 20
	n := p.integer()
	if n > most || n < -most {
		p.err = fmt.Errorf("the width %d in `printf`", n)
		return 0
	}
	return int(n)
}

func (p *printer) integer() int64 {
	arg := cmp.Or(p.next(), "0")
	if len(arg) > 1 && (arg[0] == '\'' || arg[0] == '"') {
		return int64([]rune(arg[1:])[0])
	}
	digits := strings.TrimLeft(arg, " \t")
	n, err := strconv.ParseInt(digits, 0, 64)
	if err != nil || !integer.MatchString(digits) {
		p.err = fmt.Errorf("%q as an integer in `printf`", arg)
	}
	return n
}

func (p *printer) convert(s spec) {
	switch s.verb {
	case 's', 'b':
		text := p.next()
		if s.verb == 'b' && p.err == nil {
			text, p.stopped, p.err = operand.Unescape(text)
		}
		if s.precision >= 0 {
			text = text[:min(s.precision, len(text))]
		}
		p.pad(s, "", text, false)
	case 'c':
		p.pad(s, "", (p.next() + "\x00")[:1], false)
	case 'e', 'E', 'f', 'g', 'G':
		p.convertFraction(s)
	default:
		p.convertInteger(s)
	}
}

func (s spec) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case s.has("+"):
		return "+"
	case s.has(" "):
		return " "
	}
	return ""
}

func (p *printer) convertInteger(s spec) {
	n := p.integer()
	var prefix, digits string
	switch s.verb {
	case 'd', 'i':
		prefix, digits = s.sign(n < 0), strings.TrimPrefix(strconv.FormatInt(n, 10), "-")
	case 'u':
		digits = strconv.FormatUint(uint64(n), 10)
	default:
		digits = fmt.Sprintf("%"+string(s.verb), uint64(n))
	}
	if n == 0 && s.precision == 0 {
		digits = ""
	}
	digits = strings.Repeat("0", max(s.precision-len(digits), 0)) + digits
	if s.has("#") && s.verb == 'o' && !strings.HasPrefix(digits, "0") {
		prefix = "0"
	}
	if s.has("#") && s.verb != 'o' && n != 0 {
		prefix = "0" + string(s.verb)
	}
	p.pad(s, prefix, digits, s.has("0") && s.precision < 0)
}

// longDouble is the number of bits with which bash reads a fraction on x86. It decides how 2.675 is rounded.
const longDouble = 64

func (p *printer) convertFraction(s spec) {
	arg := strings.TrimLeft(cmp.Or(p.next(), "0"), " \t")
	if !fraction.MatchString(arg) {
		p.err = fmt.Errorf("%q as a number in `printf`", arg)
		return
	}
	exact, _ := new(big.Rat).SetString(strings.TrimLeft(arg, "+-")) // the pattern has checked it
	if s.precision < 0 {
		s.precision = 6
	}
	digits := new(big.Float).SetPrec(longDouble).SetRat(exact).Text(s.verb, s.precision)
	p.pad(s, s.sign(arg[0] == '-'), digits, s.has("0"))
}

// pad fills the width, which counts bytes.
func (p *printer) pad(s spec, prefix, text string, withZeros bool) {
	missing := max(s.width-len(prefix)-len(text), 0)
	switch {
	case s.has("-"):
		p.out.WriteString(prefix + text + strings.Repeat(" ", missing))
	case withZeros:
		p.out.WriteString(prefix + strings.Repeat("0", missing) + text)
	default:
		p.out.WriteString(strings.Repeat(" ", missing) + prefix + text)
	}
}
