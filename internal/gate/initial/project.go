package initial

import (
	"cmp"
	"errors"
	"go/build"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/trigate/trigate/internal/gate/tree"
	"github.com/trigate/trigate/internal/sys/disk"
)

// A Project is the Go modules that one plan is to cover. go test ./... stops at the
// edge of a module, so each needs leaves of its own.
type Project struct {
	Dir     string // where its plan belongs: beside go.mod, or with several modules above them all
	modules []module
}

type module struct {
	dir             string
	hasGo, hasTests bool
	outsideWork     bool // a go.work above it does not use it, so the go command would refuse it
}

// Find returns the project around dir, an absolute path without links: the modules of its
// repository, or outside git of its workspace or module, and any other that a go.work uses.
// Those of a submodule are another project's.
func Find(dir string) (*Project, error) {
	repository := tree.New(dir).Top()
	top := cmp.Or(repository, disk.Above(dir, "go.work"), disk.Above(dir, "go.mod"))
	none := errors.New("no go.mod here or in a parent directory: run this inside a Go module")
	if top == "" {
		return nil, none
	}
	found := map[string]module{}
	if err := addModules(found, top); err != nil {
		return nil, err
	}
	own := disk.Above(dir, "go.mod")
	wanted, err := used(disk.Above(dir, "go.work"))
	if err != nil {
		return nil, err
	}
	// These count even where git or the go command would overlook their directories.
	for _, other := range append(wanted, own) {
		if _, ok := found[other]; !ok && other != "" {
			if err := addModules(found, other); err != nil {
				return nil, err
			}
		}
	}
	if repository != "" {
		maps.DeleteFunc(found, func(at string, _ module) bool {
			return disk.Within(at, repository) && tree.New(at).Top() != repository
		})
	}
	p := &Project{Dir: top}
	for _, at := range slices.Sorted(maps.Keys(found)) {
		m, work := found[at], disk.Above(at, "go.work")
		inWork, err := used(work)
		if err != nil {
			return nil, err
		}
		m.outsideWork = work != "" && !slices.Contains(inWork, at)
		if m.hasGo || len(found) == 1 { // go vet fails where there is no package
			p.modules = append(p.modules, m)
		}
	}
	if len(p.modules) == 0 {
		return nil, none
	}
	if len(found) == 1 {
		p.Dir = p.modules[0].dir
	}
	return p, nil
}

// addModules adds the modules at or below top, but for those that git ignores, fixtures and vendored ones.
func addModules(found map[string]module, top string) error {
	names, err := tree.New(top).View().Glob(tree.Sources)
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return slices.ContainsFunc(strings.Split(name, "/"), func(element string) bool {
			return element == ".." || element == "testdata" || element == "vendor"
		})
	})
	for _, name := range names {
		if dir := filepath.Join(top, path.Dir(name)); path.Base(name) == "go.mod" && disk.Above(dir, "go.mod") == dir {
			found[dir] = module{dir: dir}
		}
	}
	for _, name := range names {
		if path.Ext(name) != ".go" {
			continue
		}
		dir := filepath.Join(top, path.Dir(name))
		m, ok := found[disk.Above(dir, "go.mod")]
		if !ok || !isVisible(dir, m.dir) {
			continue
		}
		// A module that only pins tools has files, all of which a build tag leaves out.
		if builds, err := build.Default.MatchFile(dir, path.Base(name)); builds || err != nil {
			m.hasGo, m.hasTests = true, m.hasTests || strings.HasSuffix(name, "_test.go")
			found[m.dir] = m
		}
	}
	return err
}

// isVisible reports whether ./... in the directory top reaches dir, modules aside.
func isVisible(dir, top string) bool {
	below, err := filepath.Rel(top, dir)
	return err == nil && (below == "." || !isIgnored(filepath.ToSlash(below))) // as is one that starts with ..
}

// used returns the directories of the modules that the go.work in dir uses. If dir is "" there are none.
func used(dir string) (modules []string, err error) {
	if dir == "" {
		return nil, nil
	}
	file := filepath.Join(dir, "go.work")
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	work, err := modfile.ParseWork(file, text, nil)
	if err != nil {
		return nil, err
	}
	for _, use := range work.Use {
		module, err := disk.Real(disk.From(dir, use.Path))
		if err != nil {
			return nil, err
		}
		modules = append(modules, module)
	}
	return modules, nil
}

// isIgnored reports whether the go command leaves out the file at a slash path.
func isIgnored(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "/"), func(element string) bool {
		return element == "testdata" || element == "vendor" || element[0] == '_' || element[0] == '.'
	})
}

// goSubmodules returns the slash paths of the repositories below dir that contain Go files.
func goSubmodules(dir string) (names []string) {
	// What cannot be read is for gofmt to report.
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, _ error) error {
		if name == "." || !entry.IsDir() {
			return nil
		}
		if isIgnored(name) {
			return fs.SkipDir
		}
		below := filepath.Join(dir, name)
		if _, err := os.Lstat(filepath.Join(below, ".git")); err != nil {
			return nil //nolint:nilerr // it is an ordinary directory
		}
		if hasGoFile(below, func(string) bool { return true }) {
			names = append(names, name)
		}
		return fs.SkipDir
	})
	return names
}

func hasGoFile(dir string, counts func(name string) bool) (found bool) {
	// What cannot be read is for gofmt to report.
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, _ error) error {
		if name == ".git" && entry.IsDir() {
			return fs.SkipDir
		}
		if strings.HasSuffix(name, ".go") && counts(name) {
			found = true
			return fs.SkipAll
		}
		return nil
	})
	return found
}
