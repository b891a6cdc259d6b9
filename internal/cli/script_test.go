package cli_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/trigate/trigate/internal/cli"
	"github.com/trigate/trigate/internal/sys/proc"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"tri": func() { os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) },
	})
}

// TestScripts runs each directory of scripts under testdata against a real tri process.
func TestScripts(t *testing.T) {
	dirs, err := filepath.Glob("testdata/*")
	if err != nil || len(dirs) == 0 {
		t.Fatalf("no scripts under testdata: %v", err)
	}
	setup := goEnvironment(t)
	for _, dir := range dirs {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			t.Parallel()
			testscript.Run(t, testscript.Params{
				Dir:                 dir,
				Setup:               setup,
				RequireExplicitExec: true,
				Condition:           condition,
				Cmds:                map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
			})
		})
	}
}

// goEnvironment lets a script's go command share this one's caches, and gives
// it this module's directory as $TRIGATE.
func goEnvironment(t *testing.T) func(*testscript.Env) error {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), "go", "env", "GOCACHE", "GOMODCACHE", "GOMOD").Output()
	if err != nil {
		t.Fatal(err)
	}
	values := strings.Split(string(out), "\n")
	// Scripts build the plugin. Listing its sources keeps go test's cache true to them.
	if _, err := doublestar.Glob(os.DirFS("../.."), "{casefile,gatetest,internal,transcript}/**/*.go"); err != nil {
		t.Fatal(err)
	}
	return func(env *testscript.Env) error {
		env.Setenv("GOCACHE", values[0])
		env.Setenv("GOMODCACHE", values[1])
		env.Setenv("TRIGATE", filepath.Dir(values[2]))
		env.Setenv("GOPROXY", "off")
		env.Setenv("GOFLAGS", "-buildvcs=false")
		env.Setenv("GORACE", "atexit_sleep_ms=0")
		home := filepath.Join(env.WorkDir, ".home")
		env.Setenv("HOME", home)
		// In a new home the go command would start a process for its counters, and write them beside a script's files.
		mode := filepath.Join(home, ".config", "go", "telemetry", "mode")
		return errors.Join(os.MkdirAll(filepath.Dir(mode), 0o777), os.WriteFile(mode, []byte("off"), 0o666))
	}
}

func runsLongTests() bool { return os.Getenv("LONG_TESTS") != "" }

// condition has [long], under which the slowest scripts run, and [landlock], which is true where
// a confined program cannot even signal its parent.
func condition(name string) (bool, error) {
	if name == "long" {
		return runsLongTests(), nil
	}
	if name != "landlock" {
		return false, errors.New("unknown condition " + name)
	}
	status, err := proc.Run(context.Background(), proc.Spec{Path: "sh", Args: []string{"-c", "kill -0 $PPID"}, Writable: []string{}})
	return proc.CanConfine() && err == nil && status != 0, nil
}

// exits is the script command "exits STATUS PROGRAM ARGS...": exec, with an exact status.
func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits STATUS PROGRAM ARGS...")
	}
	want, err := strconv.Atoi(args[0])
	ts.Check(err)
	got := 0
	var exit *exec.ExitError
	if err := ts.Exec(args[1], args[2:]...); errors.As(err, &exit) {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if got != want {
		ts.Fatalf("exit status %d, want %d", got, want)
	}
}
