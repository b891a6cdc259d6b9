package golang

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/mutate"
	"github.com/trigate/trigate/internal/mutate/treecopy"
	"github.com/trigate/trigate/internal/sys/disk"
)

// workspacePattern matches every package of every module of a go.work.
const workspacePattern = "work"

// A module is how the go command sees the files to mutate and their tests. It may
// also be a workspace of several.
type module struct {
	*goCommand
	patterns []string // of the packages to test
	files    []*file
	tested   []goPackage // those of the patterns that have tests
	goMods   []string    // of the main modules

	onlyReaching bool // as in the options
	passedOver   int  // packages with tests that this has left out
}

// A file is one that is mutated.
type file struct {
	*mutate.Source
	number int // from 1

	// An overlay is ignored unless it spells the path as the go command does, so
	// paths has every spelling that leads to the file.
	paths  []string
	owners []goPackage // the packages that have it, tests aside
	// exports are the names in its package that a changed constant could alter for an
	// importer, or nil if that is not known.
	exports map[string]bool
	sound   bool // the type checker understands all of its package
}

func loadModule(ctx context.Context, sources []*mutate.Source, opts mutate.Options) (*module, error) {
	patterns := opts.Packages
	m := &module{patterns: patterns, onlyReaching: opts.OnlyReaching}
	var homes, roots []string
	for i, s := range sources {
		home, err := filepath.EvalSymlinks(filepath.Dir(s.Abs))
		if err != nil {
			return nil, err
		}
		root := disk.Above(home, "go.mod")
		if root == "" {
			return nil, fmt.Errorf("%s: it is in no Go module: no directory above it has a go.mod", s.Path)
		}
		m.files = append(m.files, &file{Source: s, number: i + 1})
		homes, roots = append(homes, home), append(roots, root)
	}
	homes, roots = distinct(homes), distinct(roots)
	dir, err := commandDir(roots, len(patterns) > 0)
	if err != nil {
		return nil, err
	}
	m.goCommand, err = newGoCommand(ctx, dir)
	if err != nil {
		return nil, err
	}
	if len(patterns) > 0 {
		return m, m.listPackages(ctx, homes, false)
	}
	switch {
	case m.inWorkspace() && (len(roots) > 1 || spansModules(opts.Scope)):
		m.patterns = []string{workspacePattern}
	case len(roots) == 1:
		m.patterns = []string{"./..."}
	default:
		const format = "the files are in several Go modules (%s) and in no go.work: run each module on its own"
		return nil, fmt.Errorf(format, strings.Join(roots, ", "))
	}
	return m, m.listPackages(ctx, homes, true)
}

// spansModules reports whether the Go files among sources are in more than one module.
func spansModules(sources []*mutate.Source) bool {
	var dirs, roots []string
	for _, s := range sources {
		if filepath.Ext(s.Path) == ".go" {
			dirs = append(dirs, filepath.Dir(s.Resolved))
		}
	}
	for _, dir := range distinct(dirs) {
		roots = append(roots, disk.Above(dir, "go.mod"))
	}
	return len(distinct(roots)) > 1
}

func distinct(list []string) []string { return slices.Compact(slices.Sorted(slices.Values(list))) }

func (m *module) inWorkspace() bool { return m.env.GOWORK != "" && m.env.GOWORK != "off" }

// commandDir returns the current directory if it is in the module of the files, or
// if it is in any and the user has named packages. Else it returns that module's root.
func commandDir(roots []string, named bool) (string, error) {
	current, err := disk.Real(".")
	if err != nil {
		return "", err
	}
	currentRoot := disk.Above(current, "go.mod")
	inAnyModule := currentRoot != "" || disk.Above(current, "go.work") != ""
	if slices.Contains(roots, currentRoot) || named && inAnyModule {
		return current, nil
	}
	return roots[0], nil
}

// listPackages finds the tests, and the packages of the files, whose directories are
// homes. Those are listed by themselves, for a test may build one as a program.
func (m *module) listPackages(ctx context.Context, homes []string, testHomes bool) error {
	all, err := m.list(ctx, append([]string{"-deps", "-test", "--"}, m.patterns...)...)
	if err != nil {
		return err
	}
	own, err := m.list(ctx, append([]string{"--"}, homes...)...)
	if err != nil {
		return err
	}
	byName := map[string][]*file{}
	for _, f := range m.files {
		byName[filepath.Base(f.Abs)] = append(byName[filepath.Base(f.Abs)], f)
	}
	for i, p := range slices.Concat(all, own) {
		isNamed := i < len(all) && !p.DepOnly && p.ForTest == ""
		if isNamed && p.Error != nil && len(p.files())+len(p.TestGoFiles)+len(p.XTestGoFiles) == 0 {
			return errors.New(p.Error.Err)
		}
		if isNamed || i >= len(all) && testHomes {
			m.addTests(p)
		}
		if p.Module != nil && p.Module.Main {
			m.goMods = append(m.goMods, p.Module.GoMod)
		}
		if !p.Standard {
			noteOwner(p, byName)
		}
	}
	m.goMods = distinct(m.goMods)
	for _, f := range m.files {
		if len(f.paths) == 0 {
			return fmt.Errorf("%s is not in the build, so a mutant of it would never run: see its name, its build constraints and -tags in GOFLAGS", f.Path)
		}
	}
	if m.onlyReaching {
		m.passOverUnrelated(all)
	}
	return nil
}

// passOverUnrelated leaves out the tests that link none of the files, and start no program
// that might. In all, each package comes after those that it imports.
func (m *module) passOverUnrelated(all []goPackage) {
	reaches := map[string]bool{"os/exec": true}
	for _, f := range m.files {
		for _, owner := range f.owners {
			reaches[owner.ImportPath] = true
		}
	}
	unrelated := map[string]bool{}
	for _, p := range all {
		if p.Standard { // package testing itself links os/exec
			continue
		}
		plain, _, _ := strings.Cut(p.ImportPath, " ") // it may be a variant for one test
		imports := slices.ContainsFunc(p.Imports, func(path string) bool { return reaches[path] })
		reaches[p.ImportPath] = reaches[plain] || imports || p.Error != nil
		unrelated[p.ImportPath] = !reaches[p.ImportPath]
	}
	before := len(m.tested)
	m.tested = slices.DeleteFunc(m.tested, func(p goPackage) bool { return unrelated[p.ImportPath+".test"] })
	m.passedOver = before - len(m.tested)
}

func hasPackage(packages []goPackage, p goPackage) bool {
	return slices.ContainsFunc(packages, func(each goPackage) bool { return each.ImportPath == p.ImportPath })
}

func (m *module) addTests(p goPackage) {
	if len(p.TestGoFiles)+len(p.XTestGoFiles) > 0 && !hasPackage(m.tested, p) {
		m.tested = append(m.tested, p)
	}
}

// noteOwner tells the files that are among p's that they are.
func noteOwner(p goPackage, byName map[string][]*file) {
	for _, name := range p.files() {
		path := filepath.Join(p.Dir, name)
		for _, f := range byName[name] {
			if info, err := os.Stat(path); err != nil || !os.SameFile(info, f.Info) {
				continue
			}
			f.paths = append(f.paths, path)
			if p.ForTest == "" && !hasPackage(f.owners, p) {
				f.owners = append(f.owners, p)
			}
		}
	}
}

// treeConfig returns what tests need to be copied: the main modules, their go.work,
// and the directories that either names by a relative path.
func (m *module) treeConfig(ctx context.Context) (treecopy.Config, error) {
	cfg := treecopy.Config{Paths: []string{m.dir}, Skip: []string{m.env.GOCACHE, m.env.GOMODCACHE}, Content: map[string][]byte{}}
	for _, p := range m.tested {
		cfg.Paths = append(cfg.Paths, p.Dir)
	}
	for _, goMod := range m.goMods {
		cfg.Paths = append(cfg.Paths, filepath.Dir(goMod))
		if _, err := m.addDirectories(ctx, &cfg, "mod", goMod); err != nil {
			return cfg, err
		}
	}
	if !m.inWorkspace() {
		return cfg, nil
	}
	work := m.env.GOWORK
	cfg.Paths = append(cfg.Paths, work, work+".sum", filepath.Join(filepath.Dir(work), "vendor"))
	absolute, err := m.addDirectories(ctx, &cfg, "work", work)
	if err != nil || len(absolute) == 0 {
		return cfg, err
	}
	// The copy of a module would not be in a workspace that names the original.
	edit := []string{"work", "edit", "-print"}
	for _, dir := range absolute {
		rel, err := filepath.Rel(filepath.Dir(work), dir)
		if err != nil {
			return cfg, err
		}
		cfg.Paths = append(cfg.Paths, dir)
		edit = append(edit, "-dropuse="+dir, "-use="+rel)
	}
	edited, err := m.output(ctx, append(edit, work)...)
	cfg.Content[work] = []byte(edited)
	return cfg, err
}

// addDirectories adds the relative directories of a go.mod or go.work to cfg, and
// returns the absolute ones of its use lines.
func (m *module) addDirectories(ctx context.Context, cfg *treecopy.Config, kind, path string) (absoluteUses []string, err error) {
	var content struct {
		Use     []struct{ DiskPath string }
		Replace []struct {
			New struct{ Path, Version string }
		}
	}
	out, err := m.output(ctx, kind, "edit", "-json", path)
	if err == nil {
		err = json.Unmarshal([]byte(out), &content)
	}
	for _, use := range content.Use {
		if filepath.IsAbs(use.DiskPath) {
			absoluteUses = append(absoluteUses, use.DiskPath)
		} else {
			cfg.Paths = append(cfg.Paths, filepath.Join(filepath.Dir(path), use.DiskPath))
		}
	}
	for _, replace := range content.Replace {
		if to := replace.New; to.Version == "" && !filepath.IsAbs(to.Path) {
			cfg.Paths = append(cfg.Paths, filepath.Join(filepath.Dir(path), to.Path))
		}
	}
	return absoluteUses, err
}

// dependents returns the packages of f's module that import one of its owners,
// however indirectly, and that compile as they are. It returns none if they
// mention nothing that a changed constant could alter.
func (m *module) dependents(ctx context.Context, f *file) (paths []string, err error) {
	root := disk.Above(filepath.Dir(f.paths[0]), "go.mod")
	all, err := m.list(ctx, "-deps", filepath.Join(root, "..."))
	affected := map[string]bool{}
	for _, owner := range f.owners {
		affected[owner.ImportPath] = true
	}
	var importers []string
	mayBreak := f.exports == nil
	for _, p := range all { // each comes after those that it imports
		if slices.ContainsFunc(p.Imports, func(path string) bool { return affected[path] }) {
			affected[p.ImportPath] = true
			importers = append(importers, p.ImportPath)
			mayBreak = mayBreak || mentions(p, f.exports)
		}
	}
	if len(importers) == 0 || !mayBreak {
		return nil, err
	}
	compiled, err := m.list(ctx, append([]string{"-export"}, importers...)...)
	for _, p := range compiled {
		if p.Export != "" {
			paths = append(paths, p.ImportPath)
		}
	}
	return paths, err
}

var word = regexp.MustCompile(`[\pL\pN_]+`)

// mentions reports whether a file of p may contain one of the names.
func mentions(p goPackage, names map[string]bool) bool {
	return slices.ContainsFunc(p.files(), func(name string) bool {
		text, err := os.ReadFile(filepath.Join(p.Dir, name))
		return err != nil || slices.ContainsFunc(word.FindAllString(string(text), -1), func(w string) bool { return names[w] })
	})
}
