package shell

import (
	"maps"
	"math/rand/v2"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A variable's list and table are never changed, only replaced, so subshells share them.
// The zero variable is one that does not exist.
type variable struct {
	kind  variableKind
	text  string
	list  []string // it has no holes
	table map[string]string

	isSet, exported, readOnly bool
	temporary                 bool // it is assigned before a command, for that command alone
	owner                     int  // how deep the function is that made it local, or 0
}

type variableKind uint8

const (
	scalar variableKind = iota
	indexed
	associative
)

func isName(text string) bool { return syntax.ValidName(text) }

// With these bash tells about itself, or is told how to behave.
var (
	ownedByBash = regexp.MustCompile(`^([$_0-]|PPID|PIPESTATUS|BASH(PID|OPTS|_[A-Z0-9_]+)?|FUNCNAME|FUNCNEST|LINENO|` +
		`SECONDS|EPOCHSECONDS|EPOCHREALTIME|SHELLOPTS|SHLVL|DIRSTACK|GROUPS|HISTCMD|SRANDOM|` +
		`GLOBIGNORE|GLOBSORT|EXECIGNORE|POSIXLY_CORRECT|TMOUT|OPTERR|COMP_WORDBREAKS)$`)
	// Bash gives these a value where the environment has none.
	defaultedByBash = []string{"SHELL", "TERM", "PS4", "OSTYPE", "HOSTTYPE", "MACHTYPE"}
	// These can be read, and not assigned.
	computed = map[string]func() int{
		"RANDOM": func() int { return rand.N(1 << 15) }, "UID": os.Getuid, "EUID": os.Geteuid,
	}
)

const matchVariable = "BASH_REMATCH"

// isAssignable reports whether a name is that of an ordinary variable. Bash sets _ after each
// command, so scripts assign to it what they want to drop.
func isAssignable(name string) bool {
	return name == "_" || isName(name) && computed[name] == nil && !ownedByBash.MatchString(name)
}

func (c *compiler) variableName(name *syntax.Lit) string {
	if !isAssignable(name.Value) {
		c.refuse(name, "an assignment to `"+name.Value+"`", "choose another name")
	}
	return name.Value
}

func initialVariables(cfg Config) map[string]variable {
	vars := make(map[string]variable, len(cfg.Env)+3)
	for _, entry := range cfg.Env {
		name, value, found := strings.Cut(entry, "=")
		if runtime.GOOS == "windows" { // where Path is PATH
			name = strings.ToUpper(name)
		}
		if found && name != "" {
			vars[name] = variable{text: value, isSet: true, exported: true}
		}
	}
	vars["PWD"] = variable{text: cfg.Dir, isSet: true, exported: true}
	vars["OLDPWD"] = variable{exported: true}
	vars["IFS"] = variable{text: whiteSpace, isSet: true}
	vars["OPTIND"] = variable{text: "1", isSet: true}
	return vars
}

// lookup returns a variable or a parameter other than $@ and $*.
func (st *state) lookup(name string) variable {
	text := func(value string) variable { return variable{text: value, isSet: true} }
	v := st.vars[name]
	switch {
	case name == "?":
		return text(strconv.Itoa(st.last))
	case name == "#":
		return text(strconv.Itoa(len(st.params)))
	case name == "!":
		return variable{text: st.lastJob, isSet: st.lastJob != ""}
	case name != matchVariable && ownedByBash.MatchString(name), !v.isSet && slices.Contains(defaultedByBash, name):
		st.refuse("`$%s`", name)
	case computed[name] != nil:
		return text(strconv.Itoa(computed[name]()))
	case name == "HOSTNAME" && !v.isSet:
		host, _ := os.Hostname() // as in bash, it may be empty
		return text(host)
	}
	if n, err := strconv.Atoi(name); err == nil && 0 < n && n <= len(st.params) {
		return text(st.params[n-1])
	}
	return v
}

// first returns what $name is, which of an array is its element 0.
func (v variable) first() (string, bool) {
	if v.kind == associative {
		text, isSet := v.table["0"]
		return text, isSet
	}
	return v.at(0)
}

// at returns an element. A negative index counts from the end.
func (v variable) at(index int64) (string, bool) {
	list := v.elements()
	if index < 0 {
		index += int64(len(list))
	}
	if index < 0 || index >= int64(len(list)) {
		return "", false
	}
	return list[index], true
}

func (v variable) elements() []string {
	switch {
	case v.kind == associative:
		return slices.Collect(maps.Values(v.table))
	case v.kind == scalar && v.isSet:
		return []string{v.text}
	}
	return v.list
}

func (st *state) get(name string) string {
	text, _ := st.lookup(name).first()
	return text
}

func (st *state) set(name, text string) { st.assign(name, value{text: text}) }

// mayChange refuses the changes whose effect in bash depends on more than the variable.
func (st *state) mayChange(name string) bool {
	switch v := st.vars[name]; {
	case !isAssignable(name):
		st.refuse("an assignment to `%s`", name)
	case v.readOnly:
		st.refuse("a change to `%s`, which is read-only", name)
	case v.temporary:
		st.refuse("a change to `%s` by the command that it is assigned for", name)
	case st.redirecting:
		st.refuse("an assignment inside a redirection")
	}
	return !st.halted()
}

// An assignment is name=value in any of its forms.
type assignment struct {
	name   string
	expand func(*state) value
}

// A value is the right side of an assignment, expanded.
type value struct {
	text    string
	appends bool
	index   *subscript // of name[index]=text
	isArray bool
	list    []string
	keys    []string // one for each of list, in ([key]=text)
}

func (c *compiler) assignment(node *syntax.Assign) assignment {
	var text word
	if node.Value != nil {
		text = c.tildes(node, c.parts(node.Value.Parts, unquoted), true)
	}
	fixed := value{appends: node.Append, index: c.subscript(node.Index), isArray: node.Array != nil}
	var elements func(*state) (keys, list []string)
	if fixed.isArray {
		elements = c.array(node)
	}
	return assignment{name: c.variableName(node.Name), expand: func(st *state) value {
		v := fixed
		v.text = st.text(text)
		if v.isArray {
			v.keys, v.list = elements(st)
		}
		return v
	}}
}

// array compiles (a b c), or ([key]=a [other]=b).
func (c *compiler) array(node *syntax.Assign) func(*state) (keys, list []string) {
	var subscripts []*subscript
	var words []word
	for _, element := range node.Array.Elems {
		if element.Index != nil {
			subscripts, words = append(subscripts, c.subscript(element.Index)), append(words, c.word(element.Value))
		} else {
			c.word(element.Value) // for its refusals
			words = append(words, c.arguments([]*syntax.Word{element.Value})...)
		}
	}
	// Bash has other rules for ~ and $@ in a value with a key.
	isOdd := len(subscripts) != len(words) || strings.Contains(c.text(node), "~") || atList.MatchString(c.text(node))
	if node.Index != nil || subscripts != nil && isOdd {
		c.refuseText(node)
	}
	return func(st *state) (keys, list []string) {
		if subscripts == nil {
			return nil, st.fields(words...)
		}
		for i, s := range subscripts {
			keys, list = append(keys, s.key(st)), append(list, st.text(words[i]))
		}
		return keys, list
	}
}

func (st *state) assign(name string, to value) {
	if !st.mayChange(name) {
		return
	}
	v := st.vars[name]
	switch {
	case v.kind == associative:
		v.table = st.assignTable(name, v.table, to)
	case to.keys != nil:
		st.refuse("`[index]=` in an array that `declare -A` has not made")
	case to.isArray:
		if to.appends {
			to.list = slices.Concat(v.elements(), to.list)
		}
		v.kind, v.list = indexed, to.list
	case to.index != nil || v.kind == indexed:
		v.kind, v.list = indexed, st.assignElement(name, v.elements(), to)
	case to.appends:
		v.text += to.text
	default:
		v.text = to.text
	}
	if int64(len(v.text)) > st.cfg.OutputLimit {
		st.stop(st.overflow())
	}
	if name == "OPTIND" {
		st.getopts = optionCursor{}
	}
	v.isSet, v.exported = true, v.exported || st.allExport
	st.vars[name] = v
}

func (st *state) assignElement(name string, old []string, to value) []string {
	var index int64
	if to.index != nil {
		index = st.calculate(to.index.key(st))
	}
	if index < 0 {
		index += int64(len(old))
	}
	if index < 0 || index > int64(len(old)) {
		st.refuse("a hole in the array `%s`", name)
		return old
	}
	list := append(slices.Clone(old), "")[:max(int64(len(old)), index+1)]
	if to.appends {
		to.text = list[index] + to.text
	}
	list[index] = to.text
	return list
}

func (st *state) assignTable(name string, old map[string]string, to value) map[string]string {
	table := map[string]string{}
	if to.appends || !to.isArray {
		maps.Copy(table, old)
	}
	if to.index != nil {
		to.keys = []string{to.index.key(st)}
		if to.appends {
			to.text = table[to.keys[0]] + to.text
		}
		to.list = []string{to.text}
	} else if !to.isArray || len(to.keys) != len(to.list) {
		st.refuse("an assignment to `%s` without a key", name)
	}
	for i, key := range to.keys {
		if key == "" {
			st.refuse("an empty key of `%s`", name)
		}
		table[key] = to.list[i]
	}
	return table
}

// exported returns the variables that a program gets, in order, since env must print the same twice.
func (st *state) exported() []string {
	list := make([]string, 0, len(st.vars))
	for name, v := range st.vars {
		if v.exported && v.isSet && v.kind == scalar {
			list = append(list, name+"="+v.text)
		}
	}
	slices.Sort(list)
	return list
}
