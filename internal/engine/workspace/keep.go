package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/gotest/testname"
	"github.com/trigate/trigate/internal/sys/disk"
	"github.com/trigate/trigate/internal/sys/envvar"
)

// A Process is a program that a case has started, as rerun.sh can start it again.
type Process struct {
	Path      string
	Temporary bool // the program is removed when the suite ends
	Dir       string
	Args, Env []string
	Stdin     func() string // what it was given; called after it has ended
}

// What a kept case has beside its three directories.
const (
	inputDir   = "input" // those three as they were before the first process
	programDir = "bin"
	rerunName  = "rerun.sh"
)

// Starting notes a process for the rerun.sh that Keep writes. Call it only if Keeping is set.
func (w *Workspace) Starting(p Process) error {
	d, err := w.directories()
	if err != nil {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.processes = append(w.processes, p)
	if len(w.processes) > 1 {
		return nil
	}
	for _, name := range rootEntries {
		err = errors.Join(err, copyTree(filepath.Join(d.root, inputDir, name), filepath.Join(d.root, name)))
	}
	return err
}

// copyTree keeps modes, which os.CopyFS does not, and passes over sockets and pipes.
func copyTree(to, from string) error {
	return filepath.WalkDir(from, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		target := to + name[len(from):]
		switch {
		case info.IsDir():
			return os.MkdirAll(target, info.Mode().Perm()|privateMode)
		case info.Mode()&fs.ModeSymlink != 0:
			link, err := os.Readlink(name)
			return errors.Join(err, os.Symlink(link, target))
		case !info.Mode().IsRegular():
			return nil
		}
		return disk.Copy(target, name, info)
	})
}

// Keep is Release for a case whose directories are to stay. It returns the work
// directory, or "" if the case had none, and the rerun.sh that repeats its processes,
// or "" if it started none. That file takes the secrets from its own environment.
func (w *Workspace) Keep(secrets []Secret) (dir, rerun string, err error) {
	if w.adopted != nil {
		return w.adopted.dir, "", nil
	}
	d := w.dirs
	if d == nil {
		return "", "", nil
	}
	w.pool.keep(d)
	if len(w.processes) == 0 {
		return d.dir, "", nil
	}
	rerun = filepath.Join(d.root, rerunName)
	text, err := w.rerunText(d, secrets)
	err = errors.Join(err, os.WriteFile(rerun, []byte(text), privateMode))
	if err != nil {
		return d.dir, "", fmt.Errorf("%s is not kept: %w", rerunName, err)
	}
	return d.dir, rerun, nil
}

const rerunHead = `#!/bin/sh
# Runs the case again, from the files that it started with and in its environment.
# Arguments stand in place of the program of its last step, as in
#     sh rerun.sh dlv exec PROGRAM --
cd %s || exit
chmod -R u+w home tmp work 2>/dev/null
rm -rf home tmp work && cp -Rp input/home input/tmp input/work . || exit
cd %s || exit
`

func (w *Workspace) rerunText(d *dirs, secrets []Secret) (_ string, err error) {
	var b strings.Builder
	fmt.Fprintf(&b, rerunHead, testname.QuotePOSIX(d.root), testname.QuotePOSIX(d.dir))
	dir := d.dir
	for i, p := range w.processes {
		if p.Dir != dir {
			dir = p.Dir
			fmt.Fprintf(&b, "cd %s || exit\n", testname.QuotePOSIX(dir))
		}
		if p.Temporary {
			kept := filepath.Join(d.root, programDir, filepath.Base(p.Path))
			err = errors.Join(err, os.MkdirAll(filepath.Dir(kept), privateMode), copyTree(kept, p.Path))
			p.Path = kept
		}
		program, redirect := testname.QuotePOSIX(p.Path), " </dev/null"
		if i == len(w.processes)-1 {
			fmt.Fprintf(&b, "[ $# -gt 0 ] || { set -- %s; exec </dev/null; }\n", program)
			program, redirect = `"$@"`, "" // a debugger needs the terminal
		}
		if input := p.Stdin(); input != "" {
			file := filepath.Join(d.root, inputDir, fmt.Sprint("stdin-", i+1))
			err = errors.Join(err, os.WriteFile(file, []byte(input), 0o600))
			redirect = " <" + testname.QuotePOSIX(file)
		}
		// The directory for coverage counters is gone by then.
		env := slices.DeleteFunc(slices.Clone(p.Env), func(e string) bool { return envvar.Name(e) == "GOCOVERDIR" })
		fmt.Fprintf(&b, "env -i %s \\\n\t%s %s%s\n",
			quoteAround(secrets, env), program, quoteAround(secrets, p.Args), redirect)
	}
	return b.String(), err
}
