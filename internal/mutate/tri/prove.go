package tri

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/engine"
	"github.com/trigate/trigate/internal/gotest/testname"
	"github.com/trigate/trigate/internal/mutate"
	"github.com/trigate/trigate/internal/mutate/revert"
	"github.com/trigate/trigate/internal/mutate/treecopy"
	"github.com/trigate/trigate/internal/result/verdict"
	embedded "github.com/trigate/trigate/internal/runtime/tri"
	"github.com/trigate/trigate/internal/sys/disk"
)

// ChangedSuites is the revert.Finder of .tri. A suite is one changed case file.
func ChangedSuites(ctx context.Context, c *revert.Change, opts mutate.Options, visit func(*revert.Suite) error) error {
	// Otherwise the cases are for another runtime, and a Go test runs them.
	if !slices.ContainsFunc(c.With(revert.Source), func(f *revert.File) bool { return filepath.Ext(f.Name) == ".tri" }) {
		return nil
	}
	var paths []string
	for _, f := range c.With(revert.Test) {
		path := strings.TrimSuffix(strings.TrimSuffix(f.Old.Path, ".expected"), ".tri") + ".tri"
		if s, err := mutate.Open(path); err == nil && (isCase(s) || strings.Contains("/"+f.Name, "/_test/")) {
			paths = append(paths, path)
		}
	}
	if len(paths) == 0 {
		return nil
	}
	slices.Sort(paths)
	paths = slices.Compact(paths)
	var projects []string
	for _, path := range paths {
		project := embedded.Project(filepath.Dir(path))
		if project == "" || !disk.Within(project, c.Top) {
			project = filepath.Dir(path)
		}
		projects = append(projects, project)
	}
	tree, err := treecopy.New(ctx, treecopy.Config{Paths: slices.Concat(projects, c.Paths(), opts.ModulePath)})
	if err != nil {
		return err
	}
	defer tree.Remove()
	own, err := tree.Copy(0)
	for i := 0; err == nil && i < len(paths); i++ {
		err = visit(provingSuite(c, opts, own, projects[i], paths[i]))
	}
	return err
}

func provingSuite(c *revert.Change, opts mutate.Options, own *treecopy.Copy, project, path string) *revert.Suite {
	j := &judge{Options: opts, depth: mutate.EveryFailure}
	j.ModulePath = nil
	for _, dir := range opts.ModulePath {
		j.ModulePath = append(j.ModulePath, own.Path(dir))
	}
	file := filepath.ToSlash(relative(project, path))
	name := testname.Spell(file)
	var taken pace // with the change
	runVersion := func(ctx context.Context, v revert.Version, _ []string, _ bool) (revert.Trials, error) {
		if err := cmp.Or(own.Restore(), own.Put(c.Put(v))); err != nil {
			return nil, err
		}
		if _, err := os.Stat(own.Path(path)); err != nil {
			return revert.Trials{name: {}}, nil //nolint:nilerr // it is new
		}
		r := run{suites: []engine.Config{{Dir: own.Path(project), File: file}}, depth: mutate.EveryFailure}
		if v != revert.Now {
			r.pace = taken
		}
		t, err := j.run(ctx, &r)
		if v == revert.Now {
			taken = r.taken
		}
		if err == nil && t.Fate == mutate.Hung {
			t = &mutate.Trial{Tests: []mutate.Test{{Name: name, Verdict: verdict.Fail}}}
		}
		return revert.Trials{name: t}, err
	}
	candidates := []revert.Candidate{{Name: name, File: path, Line: 1, Edited: true}}
	return &revert.Suite{Name: filepath.ToSlash(nearby(project)), Candidates: candidates, Run: runVersion}
}
