package tri

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"

	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/format/sourcetest"
	"github.com/trigate/trigate/internal/lang/check"
	"github.com/trigate/trigate/internal/lang/diag"
	"github.com/trigate/trigate/internal/lang/interp"
	"github.com/trigate/trigate/internal/lang/literal"
	"github.com/trigate/trigate/internal/lang/syntax"
)

// A build is a compiled file.
type build struct {
	program    *interp.Program             // nil if it was refused
	refusals   string                      // what it then writes to stderr
	listed     string                      // the same, without the lines that sum them up
	signatures map[string]*check.Signature // the bindings that it was checked against
	folders    caseFolders
	modules    []string // the paths of those that it has loaded
}

func (t *Runtime) compile(f *runner.File, bindings *Bindings) *build {
	dir := filepath.Dir(f.Abs)
	l := &loader{tri: t, file: f, project: t.project(dir), paths: map[*syntax.File]string{}}
	source, replaced := t.Overlay[f.Abs]
	if !replaced {
		source = f.Source
	}
	l.entry = parse(f.Abs, l.project, source)
	b := &build{folders: caseFolders{l.project, dir}}
	if bindings != nil {
		b.signatures = bindings.set.Signatures()
	}
	checked, refusals := check.Check(l.entry, check.Config{Load: l.load, Bindings: b.signatures, SourceTest: f.Role == runner.SelfJudged})
	b.modules = slices.Sorted(maps.Values(l.paths))
	switch {
	case checked == nil:
		b.refusals, b.listed = diag.Report(refusals), diag.List(refusals)
	case t.Cover == nil:
		b.program = interp.Compile(checked, nil)
	default:
		b.program = interp.Compile(checked, l.cover)
	}
	return b
}

// parse names a file under a project's a/ from the project, and any other by its base name.
func parse(path, project string, source []byte) *syntax.File {
	name := filepath.Base(path)
	if project != "" && inside(path, filepath.Join(project, "a")) {
		name, _ = filepath.Rel(project, path)
	}
	return syntax.Parse(&diag.Source{Name: filepath.ToSlash(name), Text: string(source)})
}

func inside(path, dir string) bool { return strings.HasPrefix(path, dir+string(filepath.Separator)) }

// A loader finds the modules of one case file.
type loader struct {
	tri     *Runtime
	file    *runner.File
	entry   *syntax.File
	project string
	paths   map[*syntax.File]string // of the modules that it has found
}

func (l *loader) load(names []string) (*syntax.File, error) {
	dirs := l.tri.ModulePath
	if names[0] == "a" && len(names) > 1 && l.project != "" {
		dirs = append([]string{l.project}, dirs...)
	}
	for _, dir := range dirs {
		path := filepath.Join(dir, filepath.Join(names...)+".tri")
		if path == l.file.Abs {
			return l.entry, nil
		}
		if m := l.tri.module(path); m.file != nil || m.err != nil {
			l.paths[m.file] = path
			return m.file, m.err
		}
	}
	return nil, nil //nolint:nilnil // no module has that path, and the name may be something else
}

// cover counts a module. The case file is one only if it is a project's program,
// or a module that is run for the test blocks in it.
func (l *loader) cover(file *syntax.File) map[int]*atomic.Bool {
	path, f := l.paths[file], l.file
	if file == l.entry {
		path = f.Abs
		name := file.Source.Name
		if f.Header.HasHeader || name != "a/main.tri" && (f.Role != runner.SelfJudged || !l.liesAmongModules()) {
			return nil
		}
	}
	if sourcetest.RoleOf(file.Source.Name) == runner.SelfJudged {
		return nil
	}
	return l.tri.Cover.count(path, file)
}

func (l *loader) liesAmongModules() bool {
	return strings.HasPrefix(l.entry.Source.Name, "a/") || l.tri.onModulePath(l.file.Abs)
}

// A module is what lies at a path: a file, a reason why it cannot be read, or nothing.
type module struct {
	file *syntax.File
	err  error
}

func (t *Runtime) module(path string) module {
	project := t.project(filepath.Dir(path))
	t.mu.Lock()
	defer t.mu.Unlock()
	m, known := t.modules[path]
	if known {
		return m
	}
	source, replaced := t.Overlay[path]
	if !replaced {
		source, m.err = readModule(path)
	}
	if m.err == nil {
		m.file = parse(path, project, source)
	} else if errors.Is(m.err, fs.ErrNotExist) || errors.Is(m.err, syscall.ENOTDIR) || errors.Is(m.err, syscall.ENAMETOOLONG) {
		m.err = nil
	}
	if t.modules == nil {
		t.modules = map[string]module{}
	}
	t.modules[path] = m
	return m
}

// readModule reads no more than the parser needs to refuse a file as too large.
func readModule(path string) ([]byte, error) {
	file, err := openPlain(os.Stat, os.Open, path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // only read
	return io.ReadAll(io.LimitReader(file, literal.MaxSource+1))
}

func (t *Runtime) project(dir string) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	project, known := t.projects[dir]
	if !known {
		project = Project(dir)
		if t.projects == nil {
			t.projects = map[string]string{}
		}
		t.projects[dir] = project
	}
	return project
}
