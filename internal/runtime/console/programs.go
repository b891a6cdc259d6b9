package console

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/trigate/trigate/internal/engine/ending"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/gotest/testname"
	"github.com/trigate/trigate/internal/runtime/command"
	"github.com/trigate/trigate/internal/runtime/shell"
	"github.com/trigate/trigate/internal/sys/envvar"
)

// config returns the shell of one case.
func (r *Runtime) config(call runner.Call) (cfg shell.Config, err error) {
	cfg = shell.Config{MemoryCeiling: call.MemoryCeiling, OutputLimit: runner.MaxOutput, MaskScreen: call.MaskScreen}
	cfg.Dir, err = call.Work.Dir()
	if err != nil {
		return cfg, err
	}
	base, err := call.Work.Environ()
	if err != nil {
		return cfg, err
	}
	cfg.Env = slices.Concat([]string{"WORK=" + cfg.Dir}, base, call.Env)
	cfg.Programs = make(map[string]shell.Program, len(r.names))
	for _, name := range r.names {
		cfg.Programs[name], err = r.program(name, call)
		if err != nil {
			return cfg, fmt.Errorf("the program %s: %w", name, err)
		}
	}
	var path []string
	if len(r.names) > 0 {
		bin, err := r.bins.dir(r.names, cfg.Programs)
		if err != nil {
			return cfg, fmt.Errorf("putting the programs on PATH: %w", err)
		}
		call.Work.Scrub(bin, "$BIN")
		path = append(path, bin)
	}
	path = slices.Concat(path, gitTools(), []string{envvar.Get(cfg.Env, "PATH")})
	cfg.Env = append(cfg.Env, "PATH="+strings.Join(path, string(os.PathListSeparator)))
	return cfg, nil
}

// gitTools returns the directory in which Git for Windows has cat and its like, if
// there is one. It goes before the system's, whose sort and find are other programs.
var gitTools = sync.OnceValue(func() []string {
	if runtime.GOOS != "windows" {
		return nil
	}
	git, err := exec.LookPath("git")
	if err != nil {
		return nil
	}
	// git.exe lies in cmd, bin or mingw64\bin.
	for _, tools := range []string{`..\usr\bin`, `..\..\usr\bin`} {
		dir := filepath.Join(filepath.Dir(git), tools)
		if _, err := os.Stat(filepath.Join(dir, "cat.exe")); err == nil {
			return []string{dir}
		}
	}
	return nil
})

// ownArgs marks where a command's own arguments go among a program's. No argument can contain a NUL.
const ownArgs = "\x00"

func (r *Runtime) program(name string, call runner.Call) (shell.Program, error) {
	process, isProcess := r.programs[name].(*command.Runtime)
	if !isProcess {
		return shell.Program{Func: function(r.programs[name], call)}, nil
	}
	call.Args = []string{ownArgs}
	spec, err := process.Spec(call)
	if err != nil {
		return shell.Program{}, err
	}
	i := slices.Index(spec.Args, ownArgs)
	program := shell.Program{
		Path: spec.Path, Name: spec.Path, Args: spec.Args[:i], LastArgs: spec.Args[i+1:], Env: process.Env,
	}
	switch {
	case filepath.Base(spec.Path) == spec.Path:
		// If it is missing, the first command that needs it says so.
		program.Path = r.bins.find(spec.Path)
	case !filepath.IsAbs(spec.Path): // it must stay the same program after cd
		program.Path = filepath.Join(spec.Dir, spec.Path)
	}
	return program, nil
}

// function returns what runs a runtime of Go code for one command.
func function(rt runner.Runtime, call runner.Call) func(context.Context, *shell.FuncCall) (ending.Ending, error) {
	return func(ctx context.Context, f *shell.FuncCall) (ending.Ending, error) {
		call := call // commands in a pipeline run at once
		call.Args, call.Env, call.Dir = f.Args, f.Env, f.Dir
		call.Stdin, call.Stdout, call.Stderr = f.Stdin, f.Stdout, f.Stderr
		result, err := rt.Run(ctx, call)
		result.Ending.Status = result.Exit // a wrapper's, where Ending is that of the process inside it
		return result.Ending, err
	}
}

// bins are the directories that put a suite's programs on PATH, for other programs
// to start. There are several only if a program's arguments depend on the case.
type bins struct {
	mu    sync.Mutex
	root  string
	dirs  map[string]string // by the text of their launchers
	found map[string]string // the paths of bare names
}

// find returns the path of a program on the test's PATH, or its name if it is not there.
func (b *bins) find(name string) string {
	b.mu.Lock()
	defer b.mu.Unlock()
	if path, ok := b.found[name]; ok {
		return path
	}
	path, err := exec.LookPath(name)
	if err != nil {
		path = name
	}
	if b.found == nil {
		b.found = map[string]string{}
	}
	b.found[name] = path
	return path
}

func (b *bins) dir(names []string, programs map[string]shell.Program) (_ string, err error) {
	launchers := make([]string, len(names))
	for i, name := range names {
		launchers[i] = launcher(name, programs[name])
	}
	key := strings.Join(launchers, "\x00")

	b.mu.Lock()
	defer b.mu.Unlock()
	if dir, ok := b.dirs[key]; ok {
		return dir, nil
	}
	if b.root == "" {
		b.root, err = os.MkdirTemp("", "trigate-bin-")
		if err != nil {
			return "", err
		}
		b.dirs = map[string]string{}
	}
	dir, err := filepath.Abs(filepath.Join(b.root, strconv.Itoa(len(b.dirs))))
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	for i, name := range names {
		if link(dir, name, programs[name]) {
			continue
		}
		if err := os.WriteFile(filepath.Join(dir, name), []byte(launchers[i]), 0o755); err != nil {
			return "", err
		}
	}
	b.dirs[key] = dir
	return dir, nil
}

// link puts the program itself into dir, if it needs nothing added, and reports whether it could.
func link(dir, name string, p shell.Program) bool {
	// Some programs go by the name that they are started with.
	sameName := strings.TrimSuffix(filepath.Base(p.Path), ".exe") == name
	if !filepath.IsAbs(p.Path) || len(p.Args)+len(p.LastArgs) > 0 {
		return false
	}
	if runtime.GOOS == "windows" { // where only Git's tools can start a launcher
		return os.Link(p.Path, filepath.Join(dir, name+".exe")) == nil
	}
	return sameName && len(p.Env) == 0 && os.Symlink(p.Path, filepath.Join(dir, name)) == nil
}

// launcher returns the shell code that starts the program from another. Where nothing
// can, it makes sure that no program of that name runs in its place.
func launcher(name string, p shell.Program) string {
	refusal := func(why string) string {
		return "#!/bin/sh\n" + testname.QuotePOSIX("echo", name+": "+why) + " >&2\nexit 127\n"
	}
	switch {
	case p.Func != nil:
		return refusal("only the shell itself can start a Func; use Build")
	case !filepath.IsAbs(p.Path):
		return refusal(p.Path + " is not found on PATH")
	}
	var exports strings.Builder
	for _, entry := range p.Env {
		exports.WriteString(testname.QuotePOSIX("export", entry) + "\n")
	}
	start := testname.QuotePOSIX(append([]string{filepath.ToSlash(p.Path)}, p.Args...)...)
	text := "#!/bin/sh\n" + exports.String() + "exec " + start + ` "$@"`
	if len(p.LastArgs) > 0 {
		text += " " + testname.QuotePOSIX(p.LastArgs...)
	}
	return text + "\n"
}

func (b *bins) close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.root == "" {
		return nil
	}
	return os.RemoveAll(b.root)
}
