package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"gotest.tools/v3/assert"
	"gotest.tools/v3/fs"
	"gotest.tools/v3/icmd"
)

const modulePath = "github.com/trigate/trigate"

// A module is a scratch Go module that depends on this checkout.
type module struct {
	t   *testing.T
	dir string
	env []string
}

func checkout(t *testing.T) string {
	t.Helper()
	root, err := trackedRoot()
	assert.NilError(t, err)
	return root
}

// trackedRoot also lists every directory of sources. Only children build them, so go test
// would otherwise serve these tests from its cache after the product had changed.
var trackedRoot = sync.OnceValues(func() (string, error) {
	root, err := filepath.Abs("../..")
	if err != nil {
		return "", err
	}
	_, err = doublestar.Glob(os.DirFS(root), "{casefile,gatetest,internal,transcript}/**/*.go", doublestar.WithFailOnIOErrors())
	return root, err
})

func read(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	assert.NilError(t, err)
	return string(data)
}

// newEmptyModule returns an empty module, whose commands have a TMPDIR that must stay empty.
func newEmptyModule(t *testing.T) *module {
	t.Helper()
	needs(t, "sh")
	t.Parallel()
	temp := fs.NewDir(t, "tmp")
	t.Cleanup(func() { assert.Check(t, fs.Equal(temp.Path(), fs.Expected(t, fs.MatchAnyFileMode))) })
	env := slices.DeleteFunc(os.Environ(), func(pair string) bool { return strings.HasPrefix(pair, "GATE_") })
	return &module{t, fs.NewDir(t, "module").Path(), append(append(env, "TMPDIR="+temp.Path()), goSettings...)}
}

// goSettings keep a scratch module's go command quick, and off the network. With cgo,
// package net makes each link a quarter slower.
var goSettings = []string{
	"GOPROXY=off", "GOWORK=off", "GOFLAGS=-buildvcs=false -vet=off", "GORACE=atexit_sleep_ms=0", "CGO_ENABLED=0",
}

// moduleFiles returns the files of an empty module that depends on this checkout.
func moduleFiles(t *testing.T) map[string]string {
	t.Helper()
	root := checkout(t)
	goMod := strings.Replace(read(t, root, "go.mod"), modulePath, "example.com/m", 1)
	return map[string]string{
		"go.mod": fmt.Sprintf("%s\nrequire %s v0.0.0\nreplace %[2]s => %q\ntool %[2]s/gatetest/cmd/tri\n", goMod, modulePath, root),
		"go.sum": read(t, root, "go.sum"),
	}
}

func newModule(t *testing.T, files map[string]string) *module {
	t.Helper()
	m := newEmptyModule(t)
	for name, content := range moduleFiles(t) {
		m.write(name, content)
	}
	for name, content := range files {
		m.write(name, content)
	}
	return m
}

// needs skips the test where the program is not installed.
func needs(t *testing.T, program string) {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		t.Skip("needs " + program)
	}
}

// long skips one of the slowest tests, which the project's gate runs.
func long(t *testing.T) {
	t.Helper()
	if os.Getenv("LONG_TESTS") == "" {
		t.Skip("it is slow, so it runs with LONG_TESTS=1")
	}
}

// write dates the file back, since go test caches no result that read a new one.
func (m *module) write(name, content string) {
	m.t.Helper()
	path := filepath.Join(m.dir, name)
	assert.NilError(m.t, os.MkdirAll(filepath.Dir(path), 0o777))
	assert.NilError(m.t, os.WriteFile(path, []byte(content), 0o666))
	then := time.Now().Add(-time.Hour)
	assert.NilError(m.t, os.Chtimes(path, then, then))
}

// sh runs a command line, checks its status and that its output has each of
// the texts, and returns the output.
func (m *module) sh(exit int, line string, texts ...string) string {
	m.t.Helper()
	result := icmd.RunCmd(icmd.Command("sh", "-c", line), icmd.Dir(m.dir), icmd.WithEnv(m.env...))
	result.Assert(m.t, icmd.Expected{ExitCode: exit})
	out := result.Combined()
	for _, text := range texts {
		assert.Assert(m.t, strings.Contains(out, text), "%s: no %q in:\n%s", line, text, out)
	}
	return out
}

// testFile returns a Go test file whose TestGate runs a suite with these fields.
func testFile(fields string, imports ...string) string {
	return fmt.Sprintf(`package m

import (
	"testing"
	%s
	"%s/gatetest"
)

func TestGate(t *testing.T) { gatetest.Run(t, gatetest.Suite{%s}) }
`, strings.Join(imports, "\n"), modulePath, fields)
}

// echo is a suite whose runtime prints its arguments.
func echo(imports ...string) string {
	return testFile(`Runtime: gatetest.Func(func(_ context.Context, inv *gatetest.Invocation) (int, error) {
		_, err := fmt.Fprint(inv.Stdout, inv.Args[0])
		return 0, err
	})`, append(imports, `"context"`, `"fmt"`)...)
}

type event struct{ Action, Test, Key, Value string }

// endings returns the terminal actions and the gate attributes of each test in go test -json's output.
func endings(t *testing.T, out string) map[string]string {
	t.Helper()
	tests := map[string]string{}
	for line := range strings.Lines(out) {
		var e event
		assert.NilError(t, json.Unmarshal([]byte(line), &e), line)
		switch e.Action {
		case "pass", "fail", "skip":
			tests[e.Test] += e.Action
		case "attr":
			tests[e.Test] += e.Key + "=" + e.Value + " "
		}
	}
	return tests
}
