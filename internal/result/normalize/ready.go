package normalize

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/trigate/trigate/internal/sys/disk"
)

// lazy compiles a pattern on first use, so that a run pays only for the rules that it has.
func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

const (
	clock   = `\d\d:\d\d:\d\d`
	weekday = `(Mon|Tue|Wed|Thu|Fri|Sat|Sun)`

	inTemp   = `(\$TMPDIR>?|[/\\]\.?(tmp|Temp|T))[/\\]+`
	objectID = `(?P<value>[0-9a-f]{7,40})\b`
)

// ready has the ready-made rules. Users' transcripts depend on each pattern, so
// none may ever change. Each leaves the zero value of its kind, which is rarely
// right and must stay visible.
var ready = []struct {
	rule    Rule
	pattern func() *regexp.Regexp
}{
	{
		Rule{name: "uuid", label: "UUID", except: "00000000-0000-0000-0000-000000000000"},
		lazy(`(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`),
	},
	{
		Rule{name: "time", with: "<TIME>"},
		lazy(`[12]\d{3}[-/]\d\d[-/]\d\d[T ]` + clock + `([.,]\d+)?(Z| [+-]\d{4} [A-Z]{3,5}( m=[+-][\d.]+)?| ?[+-]\d\d:?\d\d)?` +
			`|` + weekday + `, \d\d? \w{3} [12]\d{3} ` + clock + ` ([A-Z]{3,5}|[+-]\d{4})` +
			`|` + weekday + ` \w{3} [ \d]?\d ` + clock + `( [A-Z]{3,5})? [12]\d{3}`),
	},
	{Rule{name: "duration", with: "<DURATION>"}, lazy(`\b(\d+h)?(\d+m)?\d+(\.\d+)?([nuµμ]?s| ?ms)\b`)},
	{Rule{name: "port", label: "PORT"}, lazy(`(\blocalhost|\b127(\.\d+){3}|\[::1\]):(?P<value>[1-9]\d{0,4})\b`)},
	{
		Rule{name: "temp", label: "TEMP"},
		lazy(inTemp + `(([\w.-]*?[A-Za-z_.-])??(?P<value>\d{5,10})|tmp\.(?P<value>[A-Za-z0-9]{10})` +
			`|tmp(?P<value>[a-z0-9_]{8}))\b`),
	},
	{
		// A short id may be all digits, or spell a word, so it is known by where git prints it.
		Rule{name: "git", label: "GIT", except: "0000000", abbrev: 7},
		lazy(`(?m)\b` + objectID + `\.\.\.?` + objectID + `|\b(?P<value>[0-9a-f]{40})\b` +
			`|^\[(\S+|detached HEAD) (\(root-commit\) )?` + objectID + `\]` +
			`|(\bcommit|HEAD is now at|HEAD detached at|\(was) ` + objectID),
	},
	{Rule{name: "ansi"}, lazy(`\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(\x07|\x1b\\)|\([A-Z])`)},
	{Rule{name: "exe"}, lazy(`\.exe\b`)},
	{Rule{name: "module", with: "$MODULE"}, func() *regexp.Regexp { return nil }},
	{Rule{name: "goroot", with: "$GOROOT"}, sync.OnceValue(gorootPattern)},
}

// gorootPattern matches the directory of the Go that runs the tests, or is nil if there is
// none. go test puts that directory's bin first in PATH.
func gorootPattern() *regexp.Regexp {
	root := os.Getenv("GOROOT")
	if root == "" {
		program, err := exec.LookPath("go")
		if err != nil {
			return nil
		}
		program, err = disk.Real(program)
		if err != nil {
			return nil
		}
		root = filepath.Dir(filepath.Dir(program))
	}
	// A go that is a wrapper may lie in /usr/bin.
	if _, err := os.Stat(filepath.Join(root, "src", "runtime")); err != nil {
		return nil
	}
	return pathPattern(filepath.Clean(root))
}

// ReadyNames returns the names of the ready-made rules.
func ReadyNames() (names []string) {
	for _, r := range ready {
		names = append(names, r.rule.name)
	}
	return names
}

// Ready returns the ready-made rule of that name.
func Ready(name string) (Rule, bool) {
	for _, r := range ready {
		if r.rule.name == name {
			r.rule.pattern = r.pattern()
			return r.rule, true
		}
	}
	return Rule{}, false
}

var modulePatterns sync.Map // from a directory to the *regexp.Regexp of its module's root

// InModule returns the rules with "module" bound to the module that contains the
// directory dir, which is absolute.
func (rs Rules) InModule(dir string) (Rules, error) {
	i := slices.IndexFunc(rs, func(r Rule) bool { return r.name == "module" })
	if i < 0 {
		return rs, nil
	}
	cached, _ := modulePatterns.Load(dir)
	pattern, ok := cached.(*regexp.Regexp)
	if !ok {
		root := disk.Above(dir, "go.mod")
		if root == "" {
			return rs, errors.New(`the rule "module" needs a go.mod in or above the suite's directory`)
		}
		pattern = pathPattern(root)
		modulePatterns.Store(dir, pattern)
	}
	// It goes first, as the case's directories do: another rule might change part of the path.
	module := rs[i]
	module.pattern = pattern
	return slices.Concat(Rules{module}, rs[:i], rs[i+1:]), nil
}

// pathPattern matches the spellings of an absolute path, but not as part of a
// longer name: a module in /src must leave lib/src and /srcs alone.
func pathPattern(path string) *regexp.Regexp {
	paths := []string{path}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		paths = append(paths, resolved)
	}
	var spellings []string
	for _, p := range paths {
		spellings = append(spellings, p, filepath.ToSlash(p), strings.ReplaceAll(p, `\`, `\\`))
	}
	slices.SortStableFunc(spellings, func(a, b string) int { return len(b) - len(a) })
	for i, s := range spellings {
		spellings[i] = boundary(s[0], `\b`, `\B`) + regexp.QuoteMeta(strings.ToValidUTF8(s, "\uFFFD")) + boundary(s[len(s)-1], `\b`, "")
	}
	return regexp.MustCompile(strings.Join(spellings, "|"))
}

func boundary(edge byte, ifWord, otherwise string) string {
	if edge == '_' || '0' <= edge && edge <= '9' || 'a' <= edge|0x20 && edge|0x20 <= 'z' {
		return ifWord
	}
	return otherwise
}
