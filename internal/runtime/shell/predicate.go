package shell

import (
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
)

// unaryTests, binaryTests and numberTests are the operators of test, [ and [[.
var unaryTests = map[string]func(*state, string) bool{
	"-z": func(_ *state, text string) bool { return text == "" },
	"-n": func(_ *state, text string) bool { return text != "" },
	"-e": fileTest(os.Stat, func(fs.FileInfo) bool { return true }),
	"-f": fileTest(os.Stat, func(info fs.FileInfo) bool { return info.Mode().IsRegular() }),
	"-s": fileTest(os.Stat, func(info fs.FileInfo) bool { return info.Size() > 0 }),
	"-b": fileTest(os.Stat, func(info fs.FileInfo) bool { return info.Mode().Type() == fs.ModeDevice }),
	"-O": fileTest(os.Stat, isOwnedByUser), "-G": fileTest(os.Stat, isOwnedByGroup),
	"-d": modeTest(os.Stat, fs.ModeDir), "-p": modeTest(os.Stat, fs.ModeNamedPipe), "-S": modeTest(os.Stat, fs.ModeSocket),
	"-c": modeTest(os.Stat, fs.ModeCharDevice), "-k": modeTest(os.Stat, fs.ModeSticky),
	"-u": modeTest(os.Stat, fs.ModeSetuid), "-g": modeTest(os.Stat, fs.ModeSetgid),
	"-L": modeTest(os.Lstat, fs.ModeSymlink), "-h": modeTest(os.Lstat, fs.ModeSymlink),
	"-r": accessTest(mayRead), "-w": accessTest(mayWrite), "-x": accessTest(mayExecute),
	"-v": func(st *state, name string) bool {
		if !isName(name) {
			st.refuse("`-v %s`", name)
		}
		_, isSet := st.lookup(name).first()
		return isSet
	},
	"-t": func(st *state, _ string) bool {
		if st.mode.Terminal != nil { // only programs get it
			st.refuse("`test -t` in a block with a terminal")
		}
		return false
	},
}

var binaryTests = map[string]func(st *state, x, y string) bool{
	"=":   func(_ *state, x, y string) bool { return x == y },
	"==":  func(_ *state, x, y string) bool { return x == y },
	"!=":  func(_ *state, x, y string) bool { return x != y },
	"<":   func(_ *state, x, y string) bool { return x < y },
	">":   func(_ *state, x, y string) bool { return x > y },
	"-nt": (*state).isNewer,
	"-ot": func(st *state, x, y string) bool { return st.isNewer(y, x) },
	"-ef": func(st *state, x, y string) bool {
		first, second := st.stat(os.Stat, x), st.stat(os.Stat, y)
		return first != nil && second != nil && os.SameFile(first, second)
	},
}

var numberTests = map[string]func(x, y int64) bool{
	"-eq": func(x, y int64) bool { return x == y }, "-ne": func(x, y int64) bool { return x != y },
	"-lt": func(x, y int64) bool { return x < y }, "-le": func(x, y int64) bool { return x <= y },
	"-gt": func(x, y int64) bool { return x > y }, "-ge": func(x, y int64) bool { return x >= y },
}

// The kinds of access, as the system numbers them.
const (
	mayExecute = 1 << iota
	mayWrite
	mayRead
)

type statFunc func(string) (fs.FileInfo, error)

// stat returns nil for a file that is not there.
func (st *state) stat(stat statFunc, path string) fs.FileInfo {
	if namesOwnProcess(path) {
		st.refuse("a test of %s", path)
	}
	info, err := stat(st.path(path))
	if err != nil {
		return nil
	}
	return info
}

func fileTest(stat statFunc, is func(fs.FileInfo) bool) func(*state, string) bool {
	return func(st *state, path string) bool {
		info := st.stat(stat, path)
		return info != nil && is(info)
	}
}

func modeTest(stat statFunc, mode fs.FileMode) func(*state, string) bool {
	return fileTest(stat, func(info fs.FileInfo) bool { return info.Mode()&mode != 0 })
}

func accessTest(access uint32) func(*state, string) bool {
	return func(st *state, path string) bool {
		return st.stat(os.Stat, path) != nil && isPermitted(st.path(path), access)
	}
}

func (st *state) isNewer(x, y string) bool {
	first, second := st.stat(os.Stat, x), st.stat(os.Stat, y)
	return first != nil && (second == nil || first.ModTime().After(second.ModTime()))
}

// otherTests are the operators that only bash has.
var otherTests = []string{"-a", "-o", "-N", "-R"}

func checkTest(args []string, _ bool) error {
	if len(args) > 0 && args[0] == "!" {
		args = args[1:]
	}
	isUnary := len(args) > 1 && args[1] != "]" && !isBinaryTest(args[1])
	if isUnary && slices.Contains(otherTests, args[0]) {
		return refusal("the test `%s`", args[0])
	}
	return nil
}

// A tester evaluates the arguments of test or [.
type tester struct {
	*call
	fault string // the first, for which the status is 2
}

func (c *call) test() error {
	t := &tester{call: c}
	if c.name == "[" {
		if len(c.args) == 0 || c.args[len(c.args)-1] != "]" {
			return c.complain(2, "missing `]'")
		}
		c.args = c.args[:len(c.args)-1]
	}
	isTrue := t.byCount(c.args)
	if t.fault != "" {
		return c.complain(2, "%s", t.fault)
	}
	return c.status(statusOfTruth(isTrue))
}

func (t *tester) object(fault string) bool {
	if t.fault == "" {
		t.fault = fault
	}
	return false
}

func isBinaryTest(op string) bool { return binaryTests[op] != nil || numberTests[op] != nil }

// byCount follows POSIX, by which the number of arguments says which of them are operators.
func (t *tester) byCount(args []string) bool {
	switch n := len(args); {
	case n <= 1:
		return n == 1 && args[0] != ""
	case n == 3 && isBinaryTest(args[1]):
		return t.binary(args[0], args[1], args[2])
	case n == 3 && args[1] == "-a":
		return args[0] != "" && args[2] != ""
	case n == 3 && args[1] == "-o":
		return args[0] != "" || args[2] != ""
	case n <= 4 && args[0] == "!":
		return !t.byCount(args[1:])
	case n == 2:
		return t.unary(args[0], args[1])
	case n <= 4 && args[0] == "(" && args[n-1] == ")":
		return t.byCount(args[1 : n-1])
	case n == 3:
		return t.object(args[1] + ": binary operator expected")
	}
	t.args = args
	isTrue := t.either()
	if len(t.args) > 0 {
		t.refuse("`%s %s`, which has too many arguments", t.name, strings.Join(args, " "))
	}
	return isTrue
}

func (t *tester) unary(op, operand string) bool {
	if slices.Contains(otherTests, op) {
		t.refuse("the test `%s`", op)
	}
	if unaryTests[op] == nil {
		return t.object(op + ": unary operator expected")
	}
	return unaryTests[op](t.state, operand)
}

func (t *tester) binary(x, op, y string) bool {
	if binaryTests[op] != nil {
		return binaryTests[op](t.state, x, y)
	}
	return numberTests[op](t.integer(x), t.integer(y))
}

func (t *tester) integer(text string) int64 {
	n, err := strconv.ParseInt(strings.TrimRight(strings.TrimLeft(text, whiteSpace), " \t"), 10, 64)
	if err != nil {
		t.object(text + ": integer expression expected")
	}
	return n
}

func (t *tester) take(wanted string) bool {
	found := len(t.args) > 0 && t.args[0] == wanted
	if found {
		t.args = t.args[1:]
	}
	return found
}

// either = both { "-o" both } .
func (t *tester) either() bool {
	isTrue := t.both()
	for t.take("-o") {
		isTrue = t.both() || isTrue
	}
	return isTrue
}

// both = term { "-a" term } .
func (t *tester) both() bool {
	isTrue := t.term()
	for t.take("-a") {
		isTrue = t.term() && isTrue
	}
	return isTrue
}

// term = "!" term | "(" either ")" | text binary text | unary text | text .
func (t *tester) term() bool {
	args := t.args
	switch {
	case t.take("!"):
		return !t.term()
	case t.take("("):
		isTrue := t.either()
		if !t.take(")") {
			t.refuse("`%s` with a `(` that is not closed", t.name)
		}
		return isTrue
	case len(args) >= 3 && isBinaryTest(args[1]):
		t.args = args[3:]
		return t.binary(args[0], args[1], args[2])
	case len(args) >= 2 && unaryTests[args[0]] != nil && args[0] != "-t":
		t.args = args[2:]
		return t.unary(args[0], args[1])
	case len(args) == 0 || strings.HasPrefix(args[0], "-"):
		t.refuse("`%s` with an operand that is missing or looks like an operator", t.name)
		return false
	}
	t.args = args[1:]
	return args[0] != ""
}
