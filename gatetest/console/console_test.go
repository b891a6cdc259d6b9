package console_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/gatetest"
	"github.com/trigate/trigate/gatetest/console"
)

// where prints what a Func is given.
var where = gatetest.Func(func(_ context.Context, inv *gatetest.Invocation) (int, error) {
	dir, err := inv.Dir()
	if err != nil {
		return 0, err
	}
	input, err := io.ReadAll(inv.Stdin)
	if slices.Contains(inv.Env, "GREETING=hello") {
		fmt.Fprintf(inv.Stdout, "%s %q hello %s", filepath.Base(dir), inv.Args, input)
	}
	return 0, err
})

// loud wraps a program, and writes its output in capitals.
type loud struct{ gatetest.Runtime }

func (l loud) Unwrap() gatetest.Runtime { return l.Runtime }

func (l loud) Run(ctx context.Context, inv *gatetest.Invocation) (int, error) {
	var output bytes.Buffer
	quiet := *inv
	quiet.Stdout = &output
	exit, err := l.Runtime.Run(ctx, &quiet)
	fmt.Fprint(inv.Stdout, strings.ToUpper(output.String()))
	return exit, err
}

func needsTools(t *testing.T) {
	t.Helper()
	if _, err := exec.LookPath("cat"); err != nil {
		t.Skip("needs cat")
	}
}

func TestCases(t *testing.T) {
	needsTools(t)
	t.Parallel()
	gatetest.Run(t, gatetest.Suite{
		Dir: "testdata/cases",
		Runtime: console.Shell{Programs: map[string]gatetest.Runtime{
			"count":   gatetest.Build("./testdata/count"),
			"roses":   gatetest.Build("./testdata/count", "-word", "rose"),
			"bracket": gatetest.Command("echo", "[", "{args}", "{case}", "]"),
			"boom":    gatetest.Func(func(context.Context, *gatetest.Invocation) (int, error) { panic("boom") }),
			"where":   where,
			"loud":    loud{gatetest.Command("cat")},
		}},
		Setup: func(inv *gatetest.Invocation) error {
			inv.Env = append(inv.Env, "FROM_SETUP=yes")
			return nil
		},
	})
}

func with(name string, program gatetest.Runtime) gatetest.Suite {
	return gatetest.Suite{Runtime: &console.Shell{Programs: map[string]gatetest.Runtime{name: program}}}
}

func failing(f func() error) gatetest.Suite {
	return with("tool", gatetest.Func(func(context.Context, *gatetest.Invocation) (int, error) { return 0, f() }))
}

// redSuites must each fail, even in an update, on a file with one command.
var redSuites = map[string]struct {
	suite         gatetest.Suite
	command, want string
}{
	"the zero Suite":      {gatetest.Suite{}, "true", "no case ran"},
	"a wrapped Shell":     {gatetest.Suite{Runtime: loud{console.Shell{}}}, "true", "must be the suite's Runtime itself"},
	"an embedded Shell":   {gatetest.Suite{Match: []string{"*.md"}, Runtime: struct{ console.Shell }{}}, "true", "must be the suite's Runtime itself"},
	"Variant":             {gatetest.Suite{Runtime: console.Shell{}, Variant: "v"}, "true", "Variant cannot be honoured"},
	"PipeFile":            {gatetest.Suite{Runtime: console.Shell{}, PipeFile: true}, "true", "PipeFile cannot be honoured"},
	"NoUpdate":            {gatetest.Suite{Runtime: console.Shell{}, NoUpdate: true}, "echo new", "this suite has NoUpdate"},
	"a nil program":       {with("tool", nil), "true", `Programs["tool"]: it is nil`},
	"Tri as a program":    {with("tool", gatetest.Tri{}), "true", "runs a case file, not a command"},
	"a builtin's name":    {with("test", where), "true", `"test" is a builtin`},
	"a path as a name":    {with("../tool", where), "true", "without a directory"},
	"a missing program":   {with("tool", gatetest.Command("no-such-program")), "tool || true", "x.md:2: $ tool || true"},
	"a Func under xargs":  {with("sort", where), "echo a | xargs sort", "only the shell itself can start a Func"},
	"a Func that panics":  {failing(func() error { panic("boom") }), "tool | cat", "tool: panic: boom"},
	"a Func that holds":   {failing(func() error { return gatetest.Hold("no camera") }), "tool", "HOLD: no camera"},
	"a wrapped crash":     {with("tool", loud{gatetest.Command("sh", "-c", "exit 127")}), "tool || true", "cannot find or start"},
	"a crossed ceiling":   {gatetest.Suite{Runtime: console.Shell{}, MemoryCeiling: 16 << 20}, "tail /dev/zero | cat", "past the memory ceiling"},
	"Args set by a Setup": {gatetest.Suite{Runtime: console.Shell{}, Setup: setArgs}, "true", "each command has its own"},
}

func setArgs(inv *gatetest.Invocation) error {
	inv.Args = []string{"-v"}
	return nil
}

const childVariable = "CONSOLE_TEST_SUITE"

// TestRed runs each suite in a test binary of its own, since it must fail.
func TestRed(t *testing.T) {
	if name := os.Getenv(childVariable); name != "" {
		gatetest.Run(t, redSuites[name].suite)
		return
	}
	if runtime.GOOS == "windows" {
		t.Skip("needs sh")
	}
	t.Parallel()
	self, err := os.Executable()
	assert.NilError(t, err)
	for name, test := range redSuites {
		dir, text := t.TempDir(), "```console\n$ "+test.command+"\n```\n"
		file := filepath.Join(dir, "testdata", "x.md")
		assert.NilError(t, os.Mkdir(filepath.Dir(file), 0o777))
		assert.NilError(t, os.WriteFile(file, []byte(text), 0o666))
		temp := t.TempDir()

		child := exec.CommandContext(t.Context(), self, "-test.run=^TestRed$", "-update")
		child.Dir, child.Env = dir, append(os.Environ(), childVariable+"="+name, "GATE_PENDING=off", "GATE_HOLD=", "GORACE=atexit_sleep_ms=0", "TMPDIR="+temp)
		out, err := child.CombinedOutput()
		assert.Check(t, err != nil && strings.Contains(string(out), test.want), "%s: %v, want %s in:\n%s", name, err, test.want, out)
		after, err := os.ReadFile(file)
		assert.Check(t, err == nil && string(after) == text, "%s: the file was changed", name)
		left, err := os.ReadDir(temp)
		assert.Check(t, err == nil && len(left) == 0, "%s: %v is left", name, left)
	}
}
