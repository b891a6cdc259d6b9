package tri

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/engine/workspace"
	"github.com/trigate/trigate/internal/format/sourcetest"
	"github.com/trigate/trigate/internal/lang/diag"
)

// Project returns the nearest directory at or above the absolute path that contains
// a directory a with a .tri file in it, or "" if there is none.
func Project(path string) string {
	for dir := path; ; dir = filepath.Dir(dir) {
		if hasSource(filepath.Join(dir, "a")) {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

// maxSearched bounds the directories that are read to see whether one named a is a
// project's. One that has more, and no .tri file so near its top, is somebody's home.
const maxSearched = 1000

// hasSource searches by breadth, and follows links as the loader does.
func hasSource(dir string) bool {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return false
	}
	queue := []string{dir}
	for i := 0; i < min(len(queue), maxSearched); i++ { //nolint:intrange // the queue grows
		entries, _ := os.ReadDir(queue[i]) // a link to a file, for one, has none
		for _, entry := range entries {
			switch name := entry.Name(); {
			case strings.HasSuffix(name, ".tri"):
				return true
			case name[0] != '.' && entry.Type()&(fs.ModeDir|fs.ModeSymlink) != 0:
				queue = append(queue, filepath.Join(queue[i], name))
			}
		}
	}
	return false
}

// checkModule refuses a module that does not parse, unless a case loads it: that
// case then fails, or has the refusal in its transcript. Otherwise nothing would.
func (t *Runtime) checkModule(f *runner.File) error {
	if t.Overlay != nil { // the files on the disk are not what is being judged
		return nil
	}
	parsed := t.module(f.Abs).file
	if parsed == nil || len(parsed.Refusals) == 0 || t.isLoaded(f) {
		return nil
	}
	return fmt.Errorf("%s is taken for a module, since it has no header and no transcript, but no case loads it and it does not parse:\n%s",
		f.Path, diag.List(parsed.Refusals))
}

// isLoaded reports whether any case of a module's project or suite loads it. It
// compiles them all, so that the answer does not depend on which are selected.
func (t *Runtime) isLoaded(module *runner.File) (loaded bool) {
	top := module.Root
	if project := t.project(filepath.Dir(module.Abs)); project != "" && inside(top, project) {
		top = project
	}
	probe := &Runtime{ModulePath: t.ModulePath}
	_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, _ error) error { // a case that cannot be read fails by itself
		if entry == nil || entry.IsDir() || !strings.HasSuffix(path, ".tri") || path == module.Abs {
			return nil
		}
		source, _ := readModule(path)
		f := &runner.File{File: workspace.File{Abs: path, Source: source}, Role: sourcetest.RoleOf(path[len(top):])}
		if probe.isCase(f) {
			probe.compile(f, nil)
		}
		_, loaded = probe.modules[module.Abs]
		if loaded {
			return fs.SkipAll
		}
		return nil
	})
	return loaded
}

// isCase reports whether some suite may run f.
func (t *Runtime) isCase(f *runner.File) bool {
	project := t.project(filepath.Dir(f.Abs))
	amongModules := project != "" && inside(f.Abs, filepath.Join(project, "a")) || t.onModulePath(f.Abs)
	if f.Role == runner.SelfJudged || !amongModules {
		return true
	}
	header, err := casefile.Parse(f.Abs, f.Source)
	_, noTranscript := os.Stat(strings.TrimSuffix(f.Abs, ".tri") + ".expected")
	return err != nil || header.HasHeader || noTranscript == nil
}
