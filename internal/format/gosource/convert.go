package gosource

import (
	"fmt"
	"go/ast"
	"go/constant"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A conversion stands for a function between a literal and Inline. The function itself cannot
// be called, so only those are followed whose work is done here again. That apply is right is
// checked against the running test, and that invert is right against apply.
type conversion struct {
	apply func(argument string) (result string, ok bool)
	// invert proposes an argument that gives the result, in the style of the old one.
	invert func(old, result string) string
}

const heredocPath = "github.com/MakeNowJust/heredoc"

// conversionOf returns what a call does to its first argument.
func (t *tracer) conversionOf(call *ast.CallExpr) (c conversion, known bool) {
	if len(call.Args) == 0 || call.Ellipsis.IsValid() {
		return c, false
	}
	var others []any // as fmt takes them
	for _, argument := range call.Args[1:] {
		value := t.constantOf(argument)
		if value == nil || (value.Kind() != constant.String && value.Kind() != constant.Int) {
			return c, false
		}
		others = append(others, constant.Val(value))
	}
	switch name := t.foreign(call.Fun); name {
	case heredocPath + ".Doc", heredocPath + ".D":
		return indented(heredoc), true
	case heredocPath + ".Docf", heredocPath + ".Df":
		return indented(heredoc).then(formatted(others)), true
	case "github.com/lithammer/dedent.Dedent":
		return indented(dedent), true
	case "fmt.Sprintf":
		return formatted(others), true
	case "strings.TrimSpace":
		return trimmed(strings.TrimSpace), true
	default:
		trim := trimmers[name]
		if trim == nil || len(others) != 1 {
			return c, false
		}
		return trimmed(func(text string) string { return trim(text, fmt.Sprint(others[0])) }), true
	}
}

var trimmers = map[string]func(text, cut string) string{
	"strings.Trim": strings.Trim, "strings.TrimLeft": strings.TrimLeft, "strings.TrimRight": strings.TrimRight,
	"strings.TrimPrefix": strings.TrimPrefix, "strings.TrimSuffix": strings.TrimSuffix,
}

// constantOf returns the one value that an expression can have, or nil.
func (t *tracer) constantOf(e ast.Expr) constant.Value {
	if value := t.info.Types[e].Value; value != nil {
		return value
	}
	settings := t.settings[t.objectOf(e)]
	if _, isParameter := t.parameters[t.objectOf(e)]; len(settings) != 1 || isParameter || !is[*ast.Ident](e) {
		return nil
	}
	return t.info.Types[settings[0].value].Value
}

// then returns the conversion that is c, followed by next.
func (c conversion) then(next conversion) conversion {
	return conversion{
		apply: func(argument string) (string, bool) {
			between, ok := c.apply(argument)
			if !ok {
				return "", false
			}
			return next.apply(between)
		},
		invert: func(old, result string) string {
			between, _ := c.apply(old)
			return c.invert(old, next.invert(between, result))
		},
	}
}

var unchanged = conversion{
	apply:  func(argument string) (string, bool) { return argument, true },
	invert: func(_, result string) string { return result },
}

// withoutFirstByte is text[1:], by which a raw literal starts on a line of its own.
var withoutFirstByte = conversion{
	apply:  func(argument string) (string, bool) { return argument[min(1, len(argument)):], argument != "" },
	invert: func(old, result string) string { return old[:min(1, len(old))] + result },
}

func trimmed(trim func(string) string) conversion {
	return conversion{
		apply: func(argument string) (string, bool) { return trim(argument), true },
		invert: func(old, result string) string {
			before, after, _ := strings.Cut(old, trim(old))
			if trim(old) == "" {
				before, after = after, ""
			}
			return before + result + after
		},
	}
}

var verb = regexp.MustCompile(`%%|%(\[\d+\])?[svd]`)

// formatted is fmt.Sprintf with these arguments.
func formatted(arguments []any) conversion { // as fmt takes them
	apply := func(format string) (string, bool) {
		text := fmt.Sprintf(format, arguments...)
		// go vet, which go test runs, fails a call that has no use for its arguments.
		return text, !strings.Contains(text, "%!") && (len(arguments) == 0 || len(verbsOf(format)) > 0)
	}
	invert := func(old, result string) string {
		result = strings.ReplaceAll(result, "%", "%%")
		verbs := verbsOf(old)
		if strings.Contains(old, "%[") { // each argument wherever it occurs
			var pairs []string
			for _, v := range verbs {
				if text := fmt.Sprintf(v, arguments...); text != "" {
					pairs = append(pairs, strings.ReplaceAll(text, "%", "%%"), v)
				}
			}
			return strings.NewReplacer(pairs...).Replace(result)
		}
		var format strings.Builder
		for i, v := range verbs[:min(len(verbs), len(arguments))] {
			before, after, _ := strings.Cut(result, strings.ReplaceAll(fmt.Sprintf(v, arguments[i]), "%", "%%"))
			format.WriteString(before + v)
			result = after
		}
		return format.String() + result
	}
	return conversion{apply, invert}
}

func verbsOf(format string) []string {
	return slices.DeleteFunc(verb.FindAllString(format, -1), func(v string) bool { return v == "%%" })
}

// indented is a function that takes away the indentation that the lines have in common.
func indented(remove func(lines []string) []string) conversion {
	apply := func(argument string) (string, bool) {
		lines := strings.Split(argument, "\n")
		// The versions of heredoc disagree on whether other white space is indentation.
		isUnclear := func(line string) bool {
			return strings.TrimLeft(line, " \t") != strings.TrimLeftFunc(line, unicode.IsSpace)
		}
		return strings.Join(remove(lines), "\n"), !slices.ContainsFunc(lines, isUnclear)
	}
	invert := func(old, result string) string {
		written := strings.Split(old, "\n")
		was := remove(slices.Clone(written))
		opening := "\n"[:len(written)-len(was)] // heredoc drops a first line that is empty
		written = written[len(opening):]
		margin := marginOf(written, was)
		lines := strings.Split(result, "\n")
		last := len(lines) - 1
		for i, line := range lines {
			// A line that stays keeps its spelling, so that the difference is small.
			if k := slices.Index(was[:len(was)-1], line); k >= 0 && i < last {
				lines[i], was[k] = written[k], "\n"
			} else if line != "" && (i > 0 || opening != "") {
				lines[i] = margin + line
			}
		}
		if lines[last] == "" && last > 0 && was[len(was)-1] == "" {
			lines[last] = written[len(written)-1] // before the closing quote
		}
		return opening + strings.Join(lines, "\n")
	}
	return conversion{apply, invert}
}

// marginOf returns what was taken from the start of the lines.
func marginOf(written, left []string) string {
	for i, line := range slices.Backward(left) {
		if strings.TrimSpace(line) != "" {
			return strings.TrimSuffix(written[i], line)
		}
	}
	return written[len(written)-1] + "\t"
}

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

// heredoc counts a space and a tab alike, and leaves a first line that has text as it is.
func heredoc(lines []string) []string {
	body := lines[1:]
	if lines[0] == "" && len(body) > 0 {
		lines = body
	}
	width := math.MaxInt
	for _, line := range body {
		if indent := indentOf(line); indent != line {
			width = min(width, len(indent))
		}
	}
	for i, line := range body {
		if len(line) >= width {
			body[i] = line[width:]
		} else if i == len(body)-1 {
			body[i] = ""
		}
	}
	return lines
}

// dedent empties the lines that are blank, and takes from the others the least indentation,
// if each of them starts with that.
func dedent(lines []string) []string {
	var indents []string
	for i, line := range lines {
		if indent := indentOf(line); indent == line {
			lines[i] = ""
		} else {
			indents = append(indents, indent)
		}
	}
	if len(indents) == 0 {
		return lines
	}
	margin := indents[0]
	for _, indent := range indents {
		if strings.HasPrefix(margin, indent) {
			margin = indent
		} else if !strings.HasPrefix(indent, margin) {
			return lines
		}
	}
	for i, line := range lines {
		lines[i] = strings.TrimPrefix(line, margin)
	}
	return lines
}
