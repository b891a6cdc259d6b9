package printf

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A Dialect is one of bash's ways to read backslashes.
type Dialect struct {
	octal  *regexp.Regexp
	quotes bool // \", \' and \? lose their backslash
	stops  bool // \c ends the output
}

// The dialects.
var (
	Echo    = Dialect{octal: regexp.MustCompile(`^0[0-7]{0,3}`), stops: true}
	Literal = Dialect{octal: regexp.MustCompile(`^[0-7]{1,3}`), quotes: true} // of $'...' and of a format
	operand = Dialect{octal: regexp.MustCompile(`^(0[0-7]{0,3}|[0-7]{1,3})`), stops: true}
)

var hexadecimal = regexp.MustCompile(`^(x[[:xdigit:]]{1,2}|u[[:xdigit:]]{1,4}|U[[:xdigit:]]{1,8})`)

// Unescape replaces the escapes in text, and reports whether \c has ended it.
func (d Dialect) Unescape(text string) (_ string, stopped bool, _ error) {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, `\`)
		out.WriteString(before)
		if !found || d.stops && strings.HasPrefix(after, "c") {
			return out.String(), found, nil
		}
		value, size, err := d.escape(after)
		if err != nil {
			return "", false, err
		}
		out.WriteString(value)
		text = after[size:]
	}
}

// escape returns what a backslash before text stands for, and how much of text that takes.
func (d Dialect) escape(text string) (value string, size int, _ error) {
	if text == "" {
		return `\`, 0, nil
	}
	if i := strings.IndexByte(`abeEfnrtv\`, text[0]); i >= 0 {
		return "\a\b\x1b\x1b\f\n\r\t\v\\"[i : i+1], 1, nil
	}
	if d.quotes && strings.IndexByte(`"'?`, text[0]) >= 0 {
		return text[:1], 1, nil
	}
	if digits := d.octal.FindString(text); digits != "" {
		n, _ := strconv.ParseUint(digits, 8, 16) // the pattern has checked it
		return string([]byte{byte(n)}), len(digits), nil
	}
	if code := hexadecimal.FindString(text); code != "" {
		n, _ := strconv.ParseUint(code[1:], 16, 32)
		if code[0] == 'x' {
			return string([]byte{byte(n)}), len(code), nil
		}
		if !utf8.ValidRune(rune(n)) {
			return "", 0, fmt.Errorf("the escape `\\%s`", code)
		}
		return string(rune(n)), len(code), nil
	}
	if text[0] == 'c' || strings.HasPrefix(text, "x{") {
		return "", 0, fmt.Errorf("the escape `\\%.2s`", text)
	}
	return `\`, 0, nil
}
