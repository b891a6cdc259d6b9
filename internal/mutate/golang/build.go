package golang

import (
	"bytes"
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
	"github.com/trigate/trigate/internal/proc"
)

// A goBuild is how the go command sees the original.
type goBuild struct {
	dir      string   // where the go command runs; no link is on the way to it
	patterns []string // the packages to test
	flags    []string // GOFLAGS, but for coverage

	// An overlay is ignored unless it spells the path as the go command does, so
	// paths has every spelling that leads to the original.
	paths   []string
	owners  []string        // the packages that have the original, tests aside
	folders map[string]bool // of every package in the build
}

// A goPackage is what go list says of one.
type goPackage struct {
	ImportPath, Dir, ForTest string
	Standard                 bool
	GoFiles, CgoFiles, Deps  []string
	Export                   string
}

func newGoBuild(ctx context.Context, o *mutate.Source, patterns []string) (*goBuild, error) {
	home, err := filepath.EvalSymlinks(filepath.Dir(o.Abs))
	if err != nil {
		return nil, err
	}
	b := &goBuild{patterns: patterns, folders: map[string]bool{}}
	if b.dir, err = goFolder(home, len(patterns) > 0); err != nil {
		return nil, fmt.Errorf("%s: %w", o.Path, err)
	}
	if len(patterns) == 0 {
		b.patterns = []string{"./..."}
	}
	if err := b.readFlags(ctx); err != nil {
		return nil, err
	}
	// The original's own folder is listed as well, for a test may build it as a program.
	packages, err := b.list(ctx, slices.Concat([]string{"-deps", "-test", "--"}, b.patterns, []string{home})...)
	if err != nil {
		return nil, err
	}
	for _, p := range packages {
		b.note(o, p)
	}
	if len(b.paths) == 0 {
		return nil, fmt.Errorf("%s is not in the build, so a mutant of it would never run: see its name, its build constraints and -tags in GOFLAGS", o.Path)
	}
	return b, nil
}

// goFolder returns the current folder if it is in the module of home, or if it is
// in any and the user has named packages. Else it returns that module's root.
func goFolder(home string, named bool) (string, error) {
	current, err := os.Getwd()
	if err == nil {
		current, err = filepath.EvalSymlinks(current)
	}
	if err != nil {
		return "", err
	}
	root, currentRoot := mutate.Above(home, "go.mod"), mutate.Above(current, "go.mod")
	switch {
	case root == "":
		return "", errors.New("it is in no Go module: no folder above it has a go.mod")
	case root == currentRoot, named && currentRoot+mutate.Above(current, "go.work") != "":
		return current, nil
	}
	return root, nil
}

// goFlag matches one flag of GOFLAGS, which may be quoted as a whole, and its name.
var goFlag = regexp.MustCompile(`'-*([\w.]*)[^']*'|"-*([\w.]*)[^"]*"|-+([\w.]*)\S*`)

// readFlags asks the go command, since go env -w sets GOFLAGS too.
func (b *goBuild) readFlags(ctx context.Context) error {
	out, err := b.output(ctx, proc.Environ(), "env", "GOFLAGS")
	for _, match := range goFlag.FindAllStringSubmatch(string(out), -1) {
		switch name := strings.TrimPrefix(strings.Join(match[1:], ""), "test."); {
		case name == "overlay":
			return errors.New("GOFLAGS has an -overlay, and a mutant needs that flag for itself")
		case !strings.HasPrefix(name, "cover"): // the cover tool would read the original
			b.flags = append(b.flags, match[0])
		}
	}
	return err
}

func (b *goBuild) note(o *mutate.Source, p goPackage) {
	if p.Standard {
		return
	}
	b.folders[p.Dir] = true
	for _, name := range slices.Concat(p.GoFiles, p.CgoFiles) {
		path := filepath.Join(p.Dir, name)
		if info, err := os.Stat(path); err == nil && os.SameFile(info, o.Info) {
			b.paths = append(b.paths, path)
			if p.ForTest == "" {
				b.owners = append(b.owners, p.ImportPath)
			}
		}
	}
}

// dependents returns the packages of the module that import an owner, however
// indirectly, and that compile as they are.
func (b *goBuild) dependents(ctx context.Context) (paths []string, err error) {
	all, err := b.list(ctx, filepath.Join(mutate.Above(filepath.Dir(b.paths[0]), "go.mod"), "..."))
	args := []string{"-export"}
	for _, p := range all {
		if slices.ContainsFunc(b.owners, func(owner string) bool { return slices.Contains(p.Deps, owner) }) {
			args = append(args, p.ImportPath)
		}
	}
	if len(args) == 1 {
		return nil, err
	}
	compiled, err := b.list(ctx, args...)
	for _, p := range compiled {
		if p.Export != "" {
			paths = append(paths, p.ImportPath)
		}
	}
	return paths, err
}

func (b *goBuild) list(ctx context.Context, args ...string) (packages []goPackage, err error) {
	const fields = "-json=ImportPath,Dir,ForTest,Standard,GoFiles,CgoFiles,Deps,Export"
	out, err := b.output(ctx, b.withFlags(proc.Environ(), "-cover=false"), append([]string{"list", "-e", fields}, args...)...)
	for stream := json.NewDecoder(bytes.NewReader(out)); err == nil && stream.More(); {
		var p goPackage
		err = stream.Decode(&p)
		packages = append(packages, p)
	}
	return packages, err
}

// withFlags returns env with one more flag in GOFLAGS. There it also reaches a go
// command that a test runs.
func (b *goBuild) withFlags(env []string, flag string) []string {
	if strings.ContainsAny(flag, " \t") {
		flag = `"` + flag + `"`
	}
	return append(env, "GOFLAGS="+strings.Join(append(slices.Clone(b.flags), flag), " "))
}

// overlay returns an environment in which the go command reads the copy in s.
func (b *goBuild) overlay(s *mutate.Scratch) ([]string, error) {
	replace := map[string]string{}
	for _, path := range b.paths {
		replace[path] = s.Copy
	}
	data, _ := json.Marshal(map[string]map[string]string{"Replace": replace}) // text cannot fail
	path := filepath.Join(s.Dir, "overlay.json")
	return b.withFlags(append(s.Environment(), "GOTMPDIR="+s.Temp()), "-overlay="+path), os.WriteFile(path, data, 0o600)
}

func (b *goBuild) command(env []string, args ...string) proc.Spec {
	return proc.Spec{Path: "go", Args: args, Dir: b.dir, Env: append(env, "PWD="+b.dir)}
}

// A goError is what a go command printed before it failed.
type goError string

func (e goError) Error() string { return string(e) }

func (b *goBuild) output(ctx context.Context, env []string, args ...string) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	spec := b.command(env, args...)
	spec.Stdout, spec.Stderr = &stdout, &stderr
	status, err := proc.Run(ctx, spec)
	if err == nil && status != 0 {
		err = goError(strings.TrimSpace(stderr.String()))
	}
	return stdout.Bytes(), err
}
