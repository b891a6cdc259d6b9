package workspace_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/internal/engine/workspace"
)

func TestOnlyAKeptDirectoryOutlivesItsPool(t *testing.T) {
	spec, pool := caseIn(t, "x", "", nil), newPool(t, t.TempDir())
	kept, other := pool.New(spec), dirOf(t, pool.New(spec))
	want := dirOf(t, kept)
	dir, rerun, err := kept.Keep(nil)
	assert.NilError(t, err)
	assert.Equal(t, dir, want)
	assert.Equal(t, rerun, "") // it started no process
	assert.NilError(t, pool.Close())
	assert.DeepEqual(t, readTree(t, dir), tree{"x": source})
	_, err = os.Stat(other)
	assert.ErrorIs(t, err, os.ErrNotExist)
}

func TestRerunRepeatsTheProcessesFromTheFirstFiles(t *testing.T) {
	needsUnix(t)
	spec := caseIn(t, "x", `inputs = ["d"]`, tree{"d/f": "first\n", "d/link": "-> f"})
	spec.Keeping = true
	w := open(t, spec)
	dir := dirOf(t, w)
	built := filepath.Join(t.TempDir(), "built")
	program := "#!/bin/sh\ncat - link\nprintf '%s|' \"$@\" \"$GIVEN\" \"$GOCOVERDIR\" \"$TOKEN\"\n"
	assert.NilError(t, os.WriteFile(built, []byte(program), 0o755))
	env := []string{"PATH=" + os.Getenv("PATH"), "GIVEN=<hunter2>", "GOCOVERDIR=gone"}

	assert.NilError(t, w.Starting(workspace.Process{
		Path: "/bin/sh", Dir: dir, Args: []string{"-c", "cat - >>d/f; echo step >>d/f"}, Env: env,
		Stdin: func() string { return "" },
	}))
	tree{"d/f": "as the first step left it\n"}.write(t, dir)
	assert.NilError(t, w.Starting(workspace.Process{
		Path: built, Temporary: true, Dir: filepath.Join(dir, "d"), Env: env,
		Args: []string{"it's $HOME *", "", "hunter2:hunter2"}, Stdin: func() string { return "input\n" },
	}))
	_, rerun, err := w.Keep([]workspace.Secret{{Name: "TOKEN", Value: "hunter2"}})
	assert.NilError(t, err)
	assert.NilError(t, os.Remove(built))

	run := func(args ...string) string {
		cmd := exec.CommandContext(t.Context(), "sh", append([]string{rerun}, args...)...)
		cmd.Env, cmd.Stdin = append(os.Environ(), "TOKEN=new one"), strings.NewReader("typed\n")
		out, err := cmd.CombinedOutput()
		assert.NilError(t, err, string(out))
		return string(out)
	}
	for range 2 {
		assert.Equal(t, run(), "input\nfirst\nstep\nit's $HOME *||new one:new one|<new one>|||")
	}
	assert.Equal(t, run("echo", "debug"), "debug it's $HOME *  new one:new one\n")
	assert.Equal(t, readTree(t, dir)["d/link"], "-> f")
	for name, content := range readTree(t, filepath.Dir(dir)) {
		assert.Check(t, !strings.Contains(content, "hunter2"), "%s contains the secret", name)
	}
}

func TestARerunThatLacksItsProgramIsNotOffered(t *testing.T) {
	w := open(t, caseIn(t, "x", "", nil))
	gone := filepath.Join(t.TempDir(), "gone")
	assert.NilError(t, w.Starting(workspace.Process{Path: gone, Temporary: true, Stdin: func() string { return "" }}))
	want := dirOf(t, w)
	dir, rerun, err := w.Keep(nil)
	assert.ErrorContains(t, err, "rerun.sh is not kept: ")
	assert.Equal(t, dir, want)
	assert.Equal(t, rerun, "")
}

func TestMaskLeavesNoSecretAndChangesNothingOutside(t *testing.T) {
	w := open(t, caseIn(t, "x", "", nil))
	root, outside := filepath.Dir(dirOf(t, w)), tree{"f": "hunter2"}.write(t, t.TempDir())
	tree{
		"home/hunter2/hunter2.txt": "a hunter2 b", "work/named": "-> hunter2", "work/out": "-> " + outside,
		"bin/program": "hunter2", "work/bin/f": "hunter2", "tmp/huge": "",
	}.write(t, root)
	assert.NilError(t, os.Link(filepath.Join(outside, "f"), filepath.Join(root, "work", "hard")))
	assert.NilError(t, os.Chmod(filepath.Join(root, "work", "hard"), 0o500))
	assert.NilError(t, os.Truncate(filepath.Join(root, "tmp", "huge"), 256<<20+1)) // a hole, which takes no room

	assert.NilError(t, w.Mask(strings.NewReplacer("hunter2", "TOKEN").Replace))
	_, err := os.Stat(filepath.Join(root, "tmp", "huge"))
	assert.ErrorIs(t, err, os.ErrNotExist)
	assert.DeepEqual(t, readTree(t, root), tree{
		"home/TOKEN/TOKEN.txt": "a TOKEN b", "work/named": "-> TOKEN", "work/out": "-> " + outside,
		"bin/program": "hunter2", "work/bin/f": "TOKEN", "tmp/": "", "work/hard": "TOKEN", "work/x": source,
	})
	assert.DeepEqual(t, readTree(t, outside), tree{"f": "hunter2"})
	info, err := os.Stat(filepath.Join(root, "work", "hard"))
	assert.NilError(t, err)
	assert.Equal(t, info.Mode(), os.FileMode(0o500))
}
