package golang_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trigate/trigate/internal/lang/literal"
	"github.com/trigate/trigate/internal/mutate"
	"github.com/trigate/trigate/internal/mutate/golang"
	"github.com/trigate/trigate/internal/sys/proc"
)

var options = mutate.Options{Languages: []mutate.Language{golang.Language{}}, Jobs: 1}

func TestMain(m *testing.M) {
	// The scratch modules are no part of this one, whose flags may have an overlay.
	if err := errors.Join(os.Setenv("GOFLAGS", "-buildvcs=false"), os.Unsetenv("GOWORK")); err != nil {
		panic(err)
	}
	m.Run()
}

// write writes files below dir, and returns dir.
func write(t *testing.T, dir string, namesAndTexts ...string) string {
	t.Helper()
	for i := 0; i < len(namesAndTexts); i += 2 {
		path := filepath.Join(dir, namesAndTexts[i])
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(namesAndTexts[i+1]), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

const (
	goMod  = "module example.com/m\n\ngo 1.25\n"
	inputs = `package awkward

var name, three, none, yes, no, rows = "n", 3, 0, true, false, [][]int{{1, -1, 2}, {3}, {4, 0, 5}, {6}}
`
	// The test leaves what it has observed where this test can read it.
	observingTest = `package awkward

import ("os"; "testing")

func TestObserve(t *testing.T) {
	got := Observe()
	os.WriteFile(%q, []byte(got), 0o666)
	if got != %q { t.Error(got) }
}
`
	observed = "map[a:1 b:7] 2 3 true 2 [n] 1 2 [1 3 4] 6\n0 by zero\n1 <nil>\nfalse 5\ntrue 5\n18 true\nNTWO\nLINES 94\n"
)

// TestSwitchedMutantsActAsIfBuiltAlone compares more than fates, since a switch that
// made the wrong change would most likely be killed as well.
func TestSwitchedMutantsActAsIfBuiltAlone(t *testing.T) {
	t.Parallel()
	source, err := os.ReadFile("testdata/awkward.txt")
	if err != nil {
		t.Fatal(err)
	}
	// The hardest way in which people save a file.
	saved := literal.BOM + strings.ReplaceAll(strings.TrimSpace(string(source)), "\n", "\r\n")
	log := filepath.Join(t.TempDir(), "observed")
	dir := write(t, t.TempDir(), "go.mod", goMod, "awkward.go", saved, "inputs.go", inputs, "a_test.go", fmt.Sprintf(observingTest, log, observed))

	var switched []string
	logging := options
	logging.Write = []string{filepath.Dir(log)}
	// The one endless loop appends as it goes, and where CPU time cannot be read only this ends it soon.
	logging.MemoryCeiling = 512 << 20
	r := mutate.Run(t.Context(), mutate.Campaign{Options: logging, Progress: func(done mutate.Counts, _ int) {
		got, _ := os.ReadFile(log) // there is none after a crash
		_ = os.Remove(log)
		if done.Total() > 0 {
			switched = append(switched, string(got))
		}
	}}, []string{filepath.Join(dir, "awkward.go")})
	if r.Error != "" || len(r.Notes) > 0 || r.Counts.Total() < 80 || r.Counts.Survived == 0 || r.Counts.Unreached > 0 {
		t.Fatalf("got %v: %s %q", r.Counts, r.Error, r.Notes)
	}

	program := buildAlone(t, r.Mutants)
	for i, m := range r.Mutants {
		fate, output := runAlone(t.Context(), program, i)
		// After a time-out, the last to write the log was the clean code. So it was if a
		// busy machine made the first try time out, and the second crashed.
		crashedLate := output == "" && switched[i] == observed
		if m.Fate != fate || switched[i] != output && fate != mutate.Hung && !crashedLate {
			t.Errorf("line %d, %s: %s behind its switch, having observed\n%s\nbut %s alone, having observed\n%s", m.Line, m.After, m.Fate, switched[i], fate, output)
		}
	}
}

// buildAlone makes a package of each mutant, and links one program of them all.
func buildAlone(t *testing.T, mutants []mutate.Result) (program string) {
	t.Helper()
	dir := write(t, t.TempDir(), "go.mod", goMod)
	var imports, functions strings.Builder
	for i, m := range mutants {
		write(t, filepath.Join(dir, fmt.Sprint("m", i)), "awkward.go", m.Whole(), "inputs.go", inputs)
		fmt.Fprintf(&imports, "m%d \"example.com/m/m%[1]d\"\n", i)
		fmt.Fprintf(&functions, "\"%d\": m%[1]d.Observe,\n", i)
	}
	write(t, dir, "main.go", fmt.Sprintf(`package main
import ("os"; "runtime/debug"; %s)
func main() { debug.SetMaxStack(1 << 20); os.Stdout.WriteString(map[string]func() string{%s}[os.Args[1]]()) }`, &imports, &functions))
	program = filepath.Join(dir, "alone.exe")
	// Without the directory's name in it, the build is in the cache the next time.
	build := exec.CommandContext(t.Context(), "go", "build", "-trimpath", "-buildvcs=false", "-o", program)
	build.Dir = dir
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("a mutant does not compile alone: %v\n%s", err, out)
	}
	return program
}

func runAlone(ctx context.Context, program string, i int) (mutate.Fate, string) {
	var output bytes.Buffer
	_, err := proc.Run(ctx, proc.Spec{Path: program, Args: []string{fmt.Sprint(i)}, Stdout: &output, MemoryCeiling: 128 << 20})
	switch {
	case err != nil:
		return mutate.Hung, ""
	case output.String() == observed:
		return mutate.Survived, observed
	}
	return mutate.Killed, output.String()
}
