package treecopy_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/internal/keys/host"
	"github.com/trigate/trigate/internal/mutate/treecopy"
	"github.com/trigate/trigate/internal/sys/disk"
	"github.com/trigate/trigate/internal/sys/envvar"
	"github.com/trigate/trigate/internal/sys/tool"
)

// newDir returns a directory with these files, each of which contains its name.
func newDir(t *testing.T, names ...string) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	assert.NilError(t, err)
	for _, name := range names {
		path := filepath.Join(dir, name)
		assert.NilError(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(name), 0o666)))
	}
	return dir
}

func newCopy(t *testing.T, cfg treecopy.Config) *treecopy.Copy {
	t.Helper()
	tree, err := treecopy.New(t.Context(), cfg)
	assert.NilError(t, err)
	t.Cleanup(tree.Remove)
	c, err := tree.Copy(0)
	assert.NilError(t, err)
	return c
}

// listing describes everything below dir.
func listing(t *testing.T, dir string) string {
	t.Helper()
	var b strings.Builder
	assert.NilError(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		content, _ := os.ReadFile(path)
		fmt.Fprintf(&b, "%s %v %q\n", strings.TrimPrefix(path, dir), info.Mode(), content)
		return err
	}))
	return b.String()
}

func TestRestoreUndoesEveryChange(t *testing.T) {
	t.Run("compared", func(t *testing.T) { restoreAfterChanges(t, 0) })
	t.Run("large enough to be watched", func(t *testing.T) { restoreAfterChanges(t, 100) })
}

func restoreAfterChanges(t *testing.T, others int) {
	t.Helper()
	names := []string{"a", "sub/b", "sub/deep/er/c", "testdata/in"}
	for i := range others {
		names = append(names, fmt.Sprint("other/", i))
	}
	dir := newDir(t, names...)
	want := listing(t, dir)
	c := newCopy(t, treecopy.Config{Paths: []string{dir}})
	in := func(name string) string { return c.Path(filepath.Join(dir, name)) }
	for why, change := range map[string]func() error{
		"same size":       func() error { return os.WriteFile(in("a"), []byte("z"), 0o666) },
		"mode":            func() error { return os.Chmod(in("a"), 0o400) },
		"new file":        func() error { return os.WriteFile(in("sub/c"), nil, 0o666) },
		"now a directory": func() error { return errors.Join(os.Remove(in("a")), os.MkdirAll(in("a/b"), 0o777)) },
		"sealed":          func() error { return errors.Join(os.Remove(in("sub/b")), os.Chmod(in("sub"), 0o500)) },
		"all gone":        func() error { return errors.Join(os.RemoveAll(in("")), os.RemoveAll(c.Temp())) },
		"deep":            func() error { return os.WriteFile(in("sub/deep/er/c"), nil, 0o666) },
		"swapped": func() error {
			return errors.Join(os.Rename(in("sub"), in("old")), os.MkdirAll(in("sub/deep/er"), 0o777))
		},
		"now a link to the original": func() error {
			err := errors.Join(os.WriteFile(in("sub/c"), nil, 0o666), os.RemoveAll(in("sub")))
			_ = os.Symlink(dir, in("sub")) // where the host has links
			return err
		},
		"through a hard link": func() error {
			link := filepath.Join(c.Temp(), "link")
			return errors.Join(os.Link(in("testdata/in"), link), os.WriteFile(link, nil, 0o666), os.Remove(link))
		},
		"litter": func() error { return os.Mkdir(filepath.Join(c.Temp(), "x"), 0o500) },
	} {
		assert.NilError(t, change(), why)
		assert.Equal(t, listing(t, dir), want, why)
		assert.NilError(t, c.Restore(), why)
		assert.Equal(t, listing(t, in("")), want, why)
		litter, err := os.ReadDir(c.Temp())
		assert.Assert(t, err == nil && len(litter) == 0, why)
	}

	// The snapshot is what a copy is restored from, whatever the user edits meanwhile.
	assert.NilError(t, errors.Join(os.WriteFile(filepath.Join(dir, "a"), []byte("edited"), 0o666), os.Remove(in("a")), c.Restore()))
	assert.Equal(t, listing(t, in("")), want)
}

func TestHomeIsPrivateAndGoKeepsItsSettings(t *testing.T) {
	users := newDir(t, "config/mine", "m/code")
	settings := filepath.Join(users, "goenv")
	assert.NilError(t, os.WriteFile(settings, []byte("GOINSECURE=example.com\n"), 0o666))
	t.Setenv("GOENV", settings)
	t.Setenv("XDG_CONFIG_HOME", filepath.Join(users, "config"))
	t.Setenv("XDG_DATA_HOME", "")
	c := newCopy(t, treecopy.Config{Paths: []string{filepath.Join(users, "m")}})
	env := c.Environ(c.Temp())
	home := envvar.Get(env, "HOME")
	assert.Check(t, disk.Within(home, c.Dir) && disk.Within(envvar.Get(env, "XDG_CONFIG_HOME"), home), env)
	assert.Equal(t, envvar.Get(env, "XDG_DATA_HOME"), "")

	query := []string{"env", "GOINSECURE", "GOCACHE", "GOMODCACHE", "GOPATH"}
	want, err := tool.Go(t.Context(), "", os.Environ(), query...)
	if err == nil { // Go is installed
		got, err := tool.Go(t.Context(), c.Temp(), env, query...)
		assert.NilError(t, err)
		assert.Equal(t, got, want)
	}

	fresh := listing(t, home)
	assert.NilError(t, errors.Join(os.RemoveAll(envvar.Get(env, "XDG_CONFIG_HOME")), os.Mkdir(filepath.Join(home, "new"), 0o777), c.Restore()))
	assert.Equal(t, listing(t, home), fresh)
}

func TestLinksIntoTheTreeStayInTheCopy(t *testing.T) {
	top := newDir(t, "m/data", "m/node_modules/x", "m/cache/x", "outside")
	dir := filepath.Join(top, "m")
	if cause := host.Lacks([]string{"symlink"}, ""); cause != "" {
		t.Skip(cause)
	}
	assert.NilError(t, os.Symlink(dir, filepath.Join(top, "alias")))
	inward := map[string]string{"relative": "data", "absolute": filepath.Join(dir, "data"), "around": "../alias/data"}
	for name, target := range inward {
		assert.NilError(t, os.Symlink(target, filepath.Join(dir, name)))
	}
	assert.NilError(t, errors.Join(os.Symlink("../outside", filepath.Join(dir, "outward")), os.Symlink("loop", filepath.Join(dir, "loop"))))
	c := newCopy(t, treecopy.Config{Paths: []string{dir}, Skip: []string{filepath.Join(dir, "cache")}})
	leadsTo := func(name string) string {
		path, _ := filepath.EvalSymlinks(c.Path(filepath.Join(dir, name)))
		return path
	}
	for name := range inward {
		assert.Equal(t, leadsTo(name), c.Path(filepath.Join(dir, "data")), name)
	}
	assert.Equal(t, leadsTo("outward"), filepath.Join(top, "outside"))
	assert.Equal(t, leadsTo("node_modules"), filepath.Join(dir, "node_modules"))
	assert.Equal(t, leadsTo("cache"), "")
}

func TestCopyHasTheRepositoryButNotItsGit(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	git := func(dir string, env []string, args ...string) string {
		cmd := exec.CommandContext(t.Context(), "git", append([]string{"-c", "user.name=T", "-c", "user.email=t@example.com", "-c", "commit.gpgSign=false"}, args...)...)
		cmd.Dir, cmd.Env = dir, env
		out, err := cmd.CombinedOutput()
		assert.NilError(t, err, string(out))
		return string(out)
	}
	main, linked := newDir(t, "m/code", "fixtures/data"), filepath.Join(newDir(t), "linked")
	git(main, nil, "init")
	git(main, nil, "add", ".")
	git(main, nil, "commit", "-m", "first")
	git(main, nil, "worktree", "add", linked)
	before := git(main, nil, "log", "--all")
	t.Setenv("GIT_DIR", filepath.Join(main, ".git")) // as in a hook

	for _, top := range []string{main, linked} {
		c := newCopy(t, treecopy.Config{Paths: []string{filepath.Join(top, "m")}})
		dir := c.Path(filepath.Join(top, "m"))
		assert.Equal(t, git(dir, c.Environ(dir), "status", "--porcelain"), "")
		git(dir, c.Environ(dir), "rm", "../fixtures/data")
		git(dir, c.Environ(dir), "commit", "-m", "a mutant's")
		assert.Equal(t, git(main, nil, "log", "--all"), before)
		assert.NilError(t, c.Restore())
		assert.Equal(t, git(dir, c.Environ(dir), "log", "--format=%s"), "first\n")
	}
}
