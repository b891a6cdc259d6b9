package shell

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// path returns where the system finds a file that a command names. It is not cleaned,
// since link/.. is not the directory of the link.
func (st *state) path(name string) string {
	if name == "/dev/null" {
		return os.DevNull
	}
	if name == "" || filepath.IsAbs(name) {
		return name
	}
	st.checkDir()
	return st.Dir + string(filepath.Separator) + name
}

// checkDir refuses to work in a directory that has lost its name: bash would still be in it.
func (st *state) checkDir() {
	if st.dirInfo == nil {
		return
	}
	if info, err := os.Stat(st.Dir); err != nil || !os.SameFile(info, st.dirInfo) {
		st.refuse("working in a directory that was moved or removed")
	}
}

func (c *call) cd() error {
	switch {
	case len(c.args) > 1:
		return c.complain(1, "too many arguments")
	case len(c.args) == 0 && !c.vars["HOME"].isSet:
		return c.complain(1, "HOME not set")
	case len(c.args) == 0:
		return c.enter(c.get("HOME"))
	case c.args[0] != "-":
		return c.enter(c.args[0])
	case !c.vars["OLDPWD"].isSet:
		return c.complain(1, "OLDPWD not set")
	}
	old := c.get("OLDPWD")
	if err := c.enter(old); err != nil {
		return err
	}
	return c.print(old + "\n")
}

// enter changes the directory. A .. undoes the name before it, even that of a link.
func (c *call) enter(name string) error {
	if c.get("CDPATH") != "" || strings.HasPrefix(name, "//") {
		return refusal("`%s %s` here, for its slashes or for CDPATH", c.name, name)
	}
	dir, isLogical := c.logical(name)
	if !isLogical || c.has('P') {
		dir, _ = filepath.EvalSymlinks(c.path(name)) // "" is no directory either
	}
	info, err := os.Stat(dir)
	if err != nil || !info.IsDir() {
		return c.complain(1, "no such file or directory: %q", name)
	}
	if !isPermitted(dir, mayExecute) {
		return c.complain(1, "permission denied: %q", name)
	}
	c.set("OLDPWD", c.get("PWD"))
	c.set("PWD", dir)
	c.Dir, c.dirInfo = dir, info
	return nil
}

// logical follows a name from the current directory, and reports whether that leads to a directory.
func (c *call) logical(name string) (dir string, found bool) {
	isDir := func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && info.IsDir()
	}
	dir = c.Dir
	if filepath.IsAbs(name) {
		volume := filepath.VolumeName(name)
		dir, name = volume+string(filepath.Separator), name[len(volume):]
	}
	for step := range strings.SplitSeq(filepath.ToSlash(name), "/") {
		if step == ".." && dir != c.Dir && !isDir(dir) {
			return "", false
		}
		dir = filepath.Join(dir, step)
	}
	return dir, isDir(dir)
}

func (c *call) pwd() (err error) {
	dir := c.Dir
	if c.has('P') {
		dir, err = filepath.EvalSymlinks(c.path("."))
	}
	if err != nil {
		return c.failf("%w", err)
	}
	return c.print(dir + "\n")
}

func (c *call) pushd() error {
	rest := c.dirStack
	switch {
	case len(c.args) > 1 || len(c.args) == 1 && (c.args[0] == "" || strings.IndexAny(c.args[0], "+-") == 0):
		return refusal("`pushd %s`", strings.Join(c.args, " "))
	case len(c.args) == 0 && len(rest) == 0:
		return c.complain(1, "no other directory")
	case len(c.args) == 0:
		c.args, rest = rest[:1], rest[1:]
	}
	return c.restack(c.args[0], slices.Concat([]string{c.Dir}, rest))
}

func (c *call) popd() error {
	if len(c.dirStack) == 0 {
		return c.complain(1, "directory stack empty")
	}
	return c.restack(c.dirStack[0], c.dirStack[1:])
}

func (c *call) restack(dir string, stack []string) error {
	if err := c.enter(dir); err != nil {
		return err
	}
	c.dirStack = stack
	return c.dirs()
}

func (c *call) dirs() error {
	dirs, home := slices.Concat([]string{c.Dir}, c.dirStack), c.get("HOME")
	for i, dir := range dirs {
		if len(home) > 1 && strings.HasPrefix(dir+"/", home+"/") {
			dirs[i] = "~" + dir[len(home):]
		}
	}
	return c.print(strings.Join(dirs, " ") + "\n")
}

func isBareName(name string) bool { return !strings.Contains(filepath.ToSlash(name), "/") }

// candidates returns the paths that PATH gives a name.
func (st *state) candidates(name string) (paths []string) {
	for _, dir := range filepath.SplitList(st.get("PATH")) {
		if dir == "" {
			dir = "."
		}
		paths = append(paths, strings.TrimSuffix(dir, string(filepath.Separator))+string(filepath.Separator)+name)
	}
	return paths
}

// search returns the path of a program, which is relative if its name or its entry of PATH is.
func (st *state) search(name string) (string, error) {
	paths, err := []string{name}, exec.ErrNotFound
	if isBareName(name) {
		paths = st.candidates(name)
	}
	for _, path := range paths {
		var found string
		found, err = exec.LookPath(st.path(path))
		if err == nil && runtime.GOOS == "windows" { // it has added the extension
			return found, nil
		}
		if err == nil {
			return path, nil
		}
	}
	return "", err
}
