package unused

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/trigate/trigate/internal/sys/disk"
	"github.com/trigate/trigate/internal/sys/proc"
	"github.com/trigate/trigate/internal/sys/tool"
)

// A listed is a package as go list describes it.
type listed struct {
	ImportPath, Dir                             string
	TestGoFiles, XTestGoFiles, IgnoredGoFiles   []string
	EmbedFiles, TestEmbedFiles, XTestEmbedFiles []string
	ForTest                                     string
}

// A run is what the tests of one package did.
type run struct {
	listed
	opened  map[string]bool // by absolute paths without links
	failure string          // what went wrong, as a clause
	notRun  []string        // likewise, what was left out
}

func (r *run) hasTests() bool { return len(r.TestGoFiles)+len(r.XTestGoFiles)+len(r.notRun) > 0 }

// runTests runs the tests of each package that the patterns name.
func runTests(ctx context.Context, patterns []string) ([]*run, error) {
	// Every case is to run, and nothing is to be recorded or left for review.
	env := append(proc.Environ(), "GATE_PROFILE=deep", "GATE_HOLD=skip", "GATE_PENDING=off")
	runs, err := list(ctx, env, patterns)
	if err != nil {
		return nil, err
	}
	logs, err := os.MkdirTemp("", "tri-unused-")
	if err != nil {
		return nil, err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, r := range runs {
		if len(r.TestGoFiles)+len(r.XTestGoFiles) > 0 {
			group.Go(func() error { return r.test(ctx, env, filepath.Join(logs, strconv.Itoa(i))) })
		}
	}
	return runs, errors.Join(group.Wait(), os.RemoveAll(logs))
}

func list(ctx context.Context, env, patterns []string) (runs []*run, err error) {
	// Without -test, it does not say which files the tests embed.
	out, err := tool.Go(ctx, "", env, append([]string{"list", "-test", "-json", "--"}, patterns...)...)
	if err != nil {
		return nil, err
	}
	for packages := json.NewDecoder(strings.NewReader(out)); packages.More(); {
		r := &run{opened: map[string]bool{}}
		if err := packages.Decode(&r.listed); err != nil {
			return nil, err
		}
		isTestMain := slices.ContainsFunc(runs, func(other *run) bool { return other.ImportPath+".test" == r.ImportPath })
		if r.ForTest != "" || isTestMain {
			continue
		}
		for _, name := range slices.Concat(r.EmbedFiles, r.TestEmbedFiles, r.XTestEmbedFiles) {
			r.opened[resolved(filepath.Join(r.Dir, name))] = true
		}
		for _, name := range r.IgnoredGoFiles {
			if strings.HasSuffix(name, "_test.go") {
				r.notRun = append(r.notRun, name+" is left out by a build constraint")
			}
		}
		runs = append(runs, r)
	}
	if !slices.ContainsFunc(runs, (*run).hasTests) {
		return nil, fmt.Errorf("%s has no package with tests", strings.Join(patterns, " "))
	}
	return runs, nil
}

// test runs the package's tests, and has the binary note each file that it opens in a log.
func (r *run) test(ctx context.Context, env []string, log string) error {
	// These flags outrank any in GOFLAGS that would leave tests out. A benchmark may have golden files too.
	out, err := tool.Go(ctx, r.Dir, env, "test", "-json", "-count=1", "-run=", "-skip=", "-short=false",
		"-bench=.", "-benchtime=1x", ".", "-args", "-test.testlogfile="+log)
	if err != nil && tool.FailureOf(err) == nil {
		return err
	}
	if err != nil {
		r.failure = "go test fails"
	}
	for line := range strings.Lines(out) {
		var event struct{ Action, Test string }
		if json.Unmarshal([]byte(line), &event) != nil || event.Test == "" {
			continue
		}
		if event.Action == "skip" {
			r.notRun = append(r.notRun, event.Test+" was skipped")
		}
		if event.Action == "fail" {
			r.failure = event.Test + " fails"
		}
	}
	entries, err := os.ReadFile(log)
	if err != nil {
		r.notRun = append(r.notRun, "TestMain ran no test")
	}
	r.readLog(string(entries))
	return nil
}

// readLog takes the lines "open PATH" and "chdir PATH". To ask whether a file exists is no use of it.
//
// The log lacks a change of directory that comes before m.Run. So until it names one, a path
// counts from the first that has such a file, of the package, its testdata and the directories above.
func (r *run) readLog(entries string) {
	dirs := []string{r.Dir, filepath.Join(r.Dir, "testdata")}
	for dir := r.Dir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		dirs = append(dirs, filepath.Dir(dir))
	}
	for line := range strings.Lines(entries) {
		switch op, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " "); op {
		case "chdir":
			dirs = []string{name}
		case "open":
			hasFile := func(dir string) bool {
				_, err := os.Stat(disk.From(dir, name))
				return err == nil
			}
			if i := slices.IndexFunc(dirs, hasFile); i >= 0 {
				r.opened[resolved(disk.From(dirs[i], name))] = true
			}
		}
	}
}
