package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// declarers are the builtins whose arguments are assignments, each with its flags.
var declarers = map[string]string{"export": "", "readonly": "a", "local": "aArx", "declare": "aArxg"}

// A declared name is one argument of such a builtin.
type declared struct {
	name  string
	value *value // nil if it has none
}

func (c *compiler) declaration(clause *syntax.DeclClause, redirections []redirection) action {
	builtin, args := clause.Variant.Value, clause.Args
	allowed, isKnown := declarers[builtin]
	var letters strings.Builder
	for ; len(args) > 0 && args[0].Name == nil && strings.HasPrefix(args[0].Value.Lit(), "-"); args = args[1:] {
		flag := args[0].Value.Lit()
		if flag == "-" || strings.Trim(flag[1:], allowed) != "" {
			c.refuse(args[0], "`"+builtin+" "+flag+"`", "")
		}
		letters.WriteString(strings.TrimPrefix(flag, "-"))
	}
	flags := letters.String()
	hasPrefix := clause.Pos() != clause.Variant.Pos() // a=1 export b
	if !isKnown || len(args) == 0 || hasPrefix || strings.Contains(flags, "a") && strings.Contains(flags, "A") {
		c.refuse(clause, "`"+builtin+"` in this form", "")
	}
	operands := make([]func(*state) []declared, len(args))
	for i, arg := range args {
		operands[i] = c.declared(arg)
	}
	return func(st *state) int {
		defer st.restore(st.streams)
		var names []declared
		for _, expand := range operands {
			names = append(names, expand(st)...)
		}
		if len(names) == 0 {
			st.refuse("`%s` without a name", builtin)
		}
		if !st.redirect(redirections) {
			return st.checked(1)
		}
		for _, d := range names {
			st.declare(builtin, flags, d)
		}
		return 0
	}
}

func (c *compiler) declared(arg *syntax.Assign) func(*state) []declared {
	if arg.Name == nil { // as in export $(cat .env)
		words := c.arguments([]*syntax.Word{arg.Value})
		return func(st *state) (names []declared) {
			for _, field := range st.fields(words...) {
				name, text, hasValue := strings.Cut(field, "=")
				names = append(names, declared{name: name})
				if hasValue {
					names[len(names)-1].value = &value{text: text}
				}
			}
			return names
		}
	}
	hasBraces := arg.Value != nil && c.braces(arg.Value, c.parts(arg.Value.Parts, unquoted)) != nil
	if arg.Index != nil || hasBraces {
		c.refuseText(arg)
	}
	a := c.assignment(arg)
	return func(st *state) []declared {
		if arg.Naked {
			return []declared{{name: a.name}}
		}
		expanded := a.expand(st)
		return []declared{{a.name, &expanded}}
	}
}

func (st *state) declare(builtin, flags string, d declared) {
	has := func(flag string) bool { return strings.Contains(flags, flag) }
	isNoChange := d.value == nil && st.vars[d.name].readOnly && (builtin == "export" || builtin == "readonly")
	if !isNoChange && !st.mayChange(d.name) {
		return
	}
	v, depth := st.vars[d.name], len(st.locals)
	isLocal := builtin == "local" || builtin == "declare" && depth > 0 && !has("g")
	switch {
	case isLocal && depth == 0:
		st.refuse("`local` outside a function")
	case has("g") && v.owner > 0:
		st.refuse("`declare -g` of the local variable `%s`", d.name)
	case isLocal && v.owner < depth:
		// Programs would still get the outer value.
		if v.exported && v.isSet && (d.value == nil || d.value.isArray || d.value.appends || has("a") || has("A")) {
			st.refuse("a local `%s` without a text, where it is exported", d.name)
		}
		st.locals[depth-1][d.name] = v
		v = variable{owner: depth, exported: v.exported}
	}
	switch {
	case has("A") && v.kind != associative && !v.isSet:
		v.kind = associative
	case has("a") && v.kind == scalar && v.isSet && v.owner > 0: // bash may drop its text
		st.refuse("a change of the kind of the local variable `%s`", d.name)
	case has("a") && v.kind == scalar && builtin != "readonly":
		v.kind, v.list = indexed, v.elements()
	case has("A") && v.kind != associative, has("a") && v.kind == associative:
		st.refuse("a change of the kind of `%s`", d.name)
	}
	// Bash would read such a text as the elements.
	if d.value != nil && !d.value.isArray && (v.kind != scalar || has("a")) {
		st.refuse("`%s` of the array `%s` with a text", builtin, d.name)
	}
	st.vars[d.name] = v
	if d.value != nil {
		st.assign(d.name, *d.value)
	}
	v = st.vars[d.name]
	v.exported = v.exported || builtin == "export" || has("x")
	v.readOnly = v.readOnly || builtin == "readonly" || has("r")
	st.vars[d.name] = v
}

func (c *call) unset() error {
	for _, name := range c.args {
		v := c.vars[name]
		exists := v.isSet || v.exported || v.owner > 0 || v.kind != scalar
		if c.has('f') || !c.has('v') && !exists && c.functions[name] != nil {
			delete(c.functions, name)
			continue
		}
		if v.owner > 0 && (v.owner < len(c.locals) || v.exported) { // bash would uncover the outer one
			c.refuse("`unset` of the local variable `%s` here", name)
		}
		if !isName(name) {
			c.refuse("`unset %s`", name)
		}
		if c.mayChange(name) {
			c.vars[name] = variable{owner: v.owner}
		}
	}
	return nil
}
