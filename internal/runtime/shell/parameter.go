package shell

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"

	"github.com/trigate/trigate/internal/runtime/shell/glob"
)

// A parameter is what ${...} names, before any operator.
type parameter struct {
	name     string
	index    *subscript
	list     string // "@" or "*" if it is all the elements, and else ""
	indirect bool   // ${!name}, or the keys of a list
	in       setting
}

// operators lists those of ${name OP word}, each with what compiles it.
var operators map[syntax.ParExpOperator]func(*compiler, parameter, *syntax.ParamExp) func(*state) []piece

func init() { // their words contain parameters again
	operators = map[syntax.ParExpOperator]func(*compiler, parameter, *syntax.ParamExp) func(*state) []piece{
		syntax.DefaultUnset: (*compiler).choice, syntax.DefaultUnsetOrNull: (*compiler).choice,
		syntax.AlternateUnset: (*compiler).choice, syntax.AlternateUnsetOrNull: (*compiler).choice,
		syntax.AssignUnset: (*compiler).choice, syntax.AssignUnsetOrNull: (*compiler).choice,
		syntax.ErrorUnset: (*compiler).choice, syntax.ErrorUnsetOrNull: (*compiler).choice,
		syntax.RemSmallPrefix: (*compiler).trim, syntax.RemLargePrefix: (*compiler).trim,
		syntax.RemSmallSuffix: (*compiler).trim, syntax.RemLargeSuffix: (*compiler).trim,
		syntax.UpperFirst: (*compiler).recase, syntax.UpperAll: (*compiler).recase,
		syntax.LowerFirst: (*compiler).recase, syntax.LowerAll: (*compiler).recase,
	}
}

func (c *compiler) parameter(node *syntax.ParamExp, in setting) func(*state) []piece {
	if node.Param == nil {
		c.refuseText(node)
		return nil
	}
	p := parameter{name: node.Param.Value, indirect: node.Excl, in: in}
	if p.name != matchVariable && ownedByBash.MatchString(p.name) {
		c.refuse(node, "`$"+p.name+"`", "")
	}
	if index, _ := node.Index.(*syntax.Word); index != nil && (index.Lit() == "@" || index.Lit() == "*") {
		p.list = index.Lit()
	} else {
		p.index = c.subscript(node.Index)
	}
	if p.name == "@" || p.name == "*" {
		p.list = p.name
	}
	hasOperator := node.Exp != nil || node.Repl != nil || node.Slice != nil
	isOddIndirection := p.indirect && (!isName(p.name) || p.index != nil || p.list != "" && hasOperator)
	isOddSpecial := strings.ContainsAny(p.name, "#?!") && (hasOperator || node.Length)
	switch {
	case node.Names != 0 || isOddIndirection || isOddSpecial || node.Length && hasOperator:
		c.refuseText(node)
	case node.Length:
		return func(st *state) []piece { return []piece{{strconv.Itoa(p.length(st)), in.ofExpansion()}} }
	case node.Slice != nil:
		return c.slice(p, node)
	case node.Repl != nil:
		return c.replace(p, node)
	case node.Exp == nil:
		return func(st *state) []piece { return p.pieces(st, p.required(st)) }
	case operators[node.Exp.Op] != nil:
		return operators[node.Exp.Op](c, p, node)
	default:
		c.refuseText(node)
	}
	return nil
}

// values returns the elements of a list. Any other parameter has one value, or none if it is not set.
func (p parameter) values(st *state) []string {
	if p.name == p.list {
		return st.params
	}
	v := st.lookup(p.name)
	if p.list != "" {
		return p.elements(st, v)
	}
	text, isSet := v.first()
	switch {
	case p.indirect:
		if _, err := strconv.ParseUint(text, 10, 16); err != nil && !isName(text) {
			st.refuse("`${!%s}` where that is %q", p.name, text)
		}
		text, isSet = st.lookup(text).first()
	case p.index != nil:
		text, isSet = st.element(v, p.index.key(st))
	}
	if !isSet {
		return nil
	}
	return []string{text}
}

func (p parameter) elements(st *state, v variable) []string {
	if len(v.table) > 1 {
		st.refuse("all of `%s`, whose order is that of bash's hash table", p.name)
	}
	if !p.indirect {
		return v.elements()
	}
	keys := slices.Collect(maps.Keys(v.table))
	for i := len(keys); i < len(v.elements()); i++ {
		keys = append(keys, strconv.Itoa(i))
	}
	return keys
}

func (st *state) element(v variable, key string) (text string, isSet bool) {
	if v.kind == associative && key != "" {
		text, isSet = v.table[key]
		return text, isSet
	}
	index := st.calculate(key)
	text, isSet = v.at(index)
	if v.kind == associative || index < 0 && (!isSet || v.kind == scalar) {
		st.refuse("the index %q here", key)
	}
	return text, isSet
}

// required is values, where set -u objects to a parameter that is not set.
func (p parameter) required(st *state) []string {
	values := p.values(st)
	if len(values) == 0 && p.list == "" && st.noUnset {
		st.abandon(p.name, "unbound variable")
	}
	return values
}

// abandon ends the command for a parameter that it needs.
func (st *state) abandon(name, message string) {
	if st.redirecting { // bash would end only a program that the redirection is for
		st.refuse("a redirection that needs `%s`, which is not set", name)
	}
	if !st.halted() {
		st.warn("%s: %s", name, message)
		st.exit(1)
	}
}

func (p parameter) length(st *state) int {
	if p.list == "" && p.index == nil {
		return utf8.RuneCountInString(strings.Join(p.required(st), ""))
	}
	if p.name == p.list {
		return len(st.params)
	}
	v := st.lookup(p.name)
	if st.noUnset && (!v.isSet || v.kind == scalar) {
		st.refuse("the length of `%s`, which is no array, under `set -u`", p.name)
	}
	if p.index != nil {
		return utf8.RuneCountInString(strings.Join(p.values(st), ""))
	}
	return len(v.elements())
}

func (p parameter) pieces(st *state, values []string) (pieces []piece) {
	kind := p.in.ofExpansion()
	if p.list == "" {
		return []piece{{strings.Join(values, ""), kind}}
	}
	separators := st.separators()
	if isPlain := p.in == inQuotes || separators == whiteSpace; !isPlain {
		st.refuse("all the elements of `%s` without quotes while IFS is changed", p.name)
	}
	switch {
	case p.list == "*" && kind == quoted:
		return []piece{{strings.Join(values, firstCharacter(separators)), quoted}}
	case len(values) == 0:
		return []piece{{kind: noElements}}
	}
	for _, text := range values {
		pieces = append(pieces, piece{" ", gap}, piece{text, kind})
	}
	return pieces[1:]
}

// In "${x:-"$a"b}" bash removes the inner quotes first, and then finds $ab.
var nameAcrossQuotes = regexp.MustCompile(`\$(\w+"+\w|"+.)`)

// operand compiles the word after an operator.
func (c *compiler) operand(p parameter, w *syntax.Word, in setting) word {
	if w == nil {
		return nil
	}
	// Bash reads these in ways that depend on what stands around the parameter.
	text := c.text(w)
	hasList := starList.MatchString(text) || atList.MatchString(text)
	hasProcess := strings.Contains(text, "<(") || strings.Contains(text, ">(")
	isOddInDocument := p.in == inDocument && strings.ContainsAny(text, `'\`)
	isOddInQuotes := p.in != unquoted && strings.Contains(text, "$'") && in != unquoted
	joinsName := in != unquoted && nameAcrossQuotes.MatchString(text)
	parts := c.parts(w.Parts, in)
	if hasList || hasProcess || isOddInDocument || isOddInQuotes || joinsName || slices.ContainsFunc(parts, hasInnerTilde) {
		c.refuse(w, "`"+text+"` inside `${...}`", "")
	}
	return c.tildes(w, parts, false)
}

// choice compiles the operators that choose between the parameter and a word.
func (c *compiler) choice(p parameter, node *syntax.ParamExp) func(*state) []piece {
	op, nullCounts := strings.CutPrefix(node.Exp.Op.String(), ":")
	in := unquoted
	if p.in != unquoted {
		in = inQuotedDefault
	}
	other := c.operand(p, node.Exp.Word, in)
	if op == "=" && (!isName(p.name) || p.index != nil || p.indirect) || p.list != "" && op != "-" {
		c.refuseText(node)
	}
	return func(st *state) []piece {
		values := p.values(st)
		if p.list != "" && nullCounts && len(values) > 0 && strings.Join(values, "") == "" {
			st.refuse("a default for a list of empty elements")
		}
		isMissing := len(values) == 0 || nullCounts && strings.Join(values, "") == ""
		switch {
		case op == "+" && isMissing:
			return nil
		case op != "+" && !isMissing:
			return p.pieces(st, values)
		case op == "?":
			st.abandon(p.name, cmp.Or(st.text(other), "parameter null or not set"))
			return nil
		case op == "=":
			st.set(p.name, st.text(other))
			return p.pieces(st, p.values(st))
		}
		pieces := st.pieces(other)
		for i := range pieces {
			if pieces[i].kind == bare {
				pieces[i].kind = loose
			}
		}
		return pieces
	}
}

// each returns the expansion that changes each value. prepare expands the operator's words.
func (p parameter) each(prepare func(*state) func(string) string) func(*state) []piece {
	return func(st *state) []piece {
		values := slices.Clone(p.required(st))
		if len(values) > 0 {
			change := prepare(st)
			for i, text := range values {
				if !st.halted() { // prepare may have refused what change cannot do
					values[i] = change(text)
				}
			}
		}
		return p.pieces(st, values)
	}
}

func (c *compiler) trim(p parameter, node *syntax.ParamExp) func(*state) []piece {
	w, op := c.operand(p, node.Exp.Word, unquoted), node.Exp.Op.String()
	isLongest := len(op) == 2
	return p.each(func(st *state) func(string) string {
		pattern := st.pattern(w)
		if op[0] == '%' {
			return func(text string) string { return text[:suffixStart(pattern, text, isLongest)] }
		}
		return func(text string) string {
			ends := pattern.Prefixes(text)
			if len(ends) == 0 {
				return text
			}
			if isLongest {
				return text[ends[len(ends)-1]:]
			}
			return text[ends[0]:]
		}
	})
}

// suffixStart returns where the shortest or the longest suffix that matches starts, or else the text's end.
func suffixStart(pattern glob.Pattern, text string, isLongest bool) int {
	starts := glob.Boundaries(text, 0)
	if !isLongest {
		slices.Reverse(starts)
	}
	for _, start := range starts {
		if pattern.Matches(text[start:]) {
			return start
		}
	}
	return len(text)
}

func (c *compiler) recase(p parameter, node *syntax.ParamExp) func(*state) []piece {
	if node.Exp.Word != nil {
		c.refuseText(node)
	}
	op, change := node.Exp.Op.String(), strings.ToUpper
	if op[0] == ',' {
		change = strings.ToLower
	}
	return p.each(func(st *state) func(string) string {
		return func(text string) string {
			st.needsText(text)
			start := text
			if len(op) == 1 {
				start = firstCharacter(text)
			}
			return change(start) + text[len(start):]
		}
	})
}

func (st *state) needsText(text string) {
	if !utf8.ValidString(text) {
		st.refuse("this operator on a value that is not UTF-8")
	}
}

func (c *compiler) replace(p parameter, node *syntax.ParamExp) func(*state) []piece {
	from, to := c.operand(p, node.Repl.Orig, unquoted), c.operand(p, node.Repl.With, unquoted)
	if len(from) == 0 { // in ${x///} the third slash is the pattern
		c.refuseText(node)
	}
	return p.each(func(st *state) func(string) string {
		text, anchor := st.join(st.pieces(from), glob.Quote), ""
		if !node.Repl.All && strings.IndexAny(text, "#%") == 0 {
			anchor, text = text[:1], text[1:]
		}
		pattern, pieces := st.compile(text), st.pieces(to)
		// Since bash 5.2 an & stands for the match.
		if slices.ContainsFunc(pieces, func(p piece) bool { return p.kind != quoted && strings.ContainsAny(p.text, `&\`) }) {
			st.refuse("an `&` or a backslash without quotes in a replacement")
		}
		if !pattern.ReplacesAsInBash() {
			st.refuse("the pattern `%s` in a replacement", text)
		}
		with := st.join(pieces, nil)
		return func(text string) string { return replaced(text, pattern, with, anchor, node.Repl.All) }
	})
}

func replaced(text string, pattern glob.Pattern, with, anchor string, all bool) string {
	if anchor == "%" {
		start := suffixStart(pattern, text, true)
		if !pattern.Matches(text[start:]) {
			return text
		}
		return text[:start] + with
	}
	if len(pattern) == 0 && anchor == "" {
		return text
	}
	var done strings.Builder
	for {
		ends := pattern.Prefixes(text)
		if len(ends) > 0 {
			done.WriteString(with)
			text = text[ends[len(ends)-1]:]
		}
		if text == "" || anchor == "#" || len(ends) > 0 && !all {
			return done.String() + text
		}
		if len(ends) == 0 {
			first := firstCharacter(text)
			done.WriteString(first)
			text = text[len(first):]
		}
	}
}

func (c *compiler) slice(p parameter, node *syntax.ParamExp) func(*state) []piece {
	offset, length := c.arithmetic(node.Slice.Offset), c.arithmetic(node.Slice.Length)
	if strings.HasSuffix(c.text(node), ":}") {
		c.refuseText(node)
	}
	return func(st *state) []piece {
		values := p.required(st)
		if p.list == "" {
			if len(values) == 0 {
				return nil
			}
			values = strings.Split(values[0], "")
		} else if p.name != p.list && st.vars[p.name].kind != indexed && len(values) > 0 {
			st.refuse("a slice of `%s[%s]`, which is no indexed array", p.name, p.list)
		}
		size, start := int64(len(values)), offset(st)
		if p.name == p.list && (start == 0 || start == -size-1) {
			st.refuse("`$0`")
		}
		if start < 0 {
			start += size
		} else if p.name == p.list {
			start--
		}
		if start < 0 || start > size {
			return p.pieces(st, nil)
		}
		count := size - start
		if node.Slice.Length != nil {
			wanted := length(st)
			if wanted < 0 && (p.list != "" || count+wanted < 0) {
				st.refuse("the length %d in this slice of `%s`", wanted, p.name)
				return nil
			}
			if wanted < 0 {
				wanted += count
			}
			count = min(count, wanted)
		}
		return p.pieces(st, values[start:start+count])
	}
}
