package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"gotest.tools/v3/assert"
	"gotest.tools/v3/icmd"
)

// TestWindowsUser does a user's main jobs with the real go and tri, and no Unix tool.
// Each script starts in a module that depends on this checkout.
func TestWindowsUser(t *testing.T) {
	root, bin := checkout(t), t.TempDir()
	icmd.RunCommand("go", "build", "-o", bin, modulePath+"/gatetest/cmd/tri").Assert(t, icmd.Success)
	caches := icmd.RunCommand("go", "env", "GOCACHE", "GOMODCACHE").Assert(t, icmd.Success).Stdout()
	goCache, modCache, _ := strings.Cut(strings.TrimSpace(caches), "\n")
	goMod := strings.Replace(read(t, root, "go.mod"), modulePath, "example.com/m", 1) +
		fmt.Sprintf("\nrequire %s v0.0.0\nreplace %[1]s => %q\n", modulePath, root)
	goSum := read(t, root, "go.sum")

	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/windows",
		RequireExplicitExec: true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"age": age},
		Condition: func(name string) (bool, error) {
			if name != "twodrives" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return filepath.VolumeName(goCache) != filepath.VolumeName(bin), nil
		},
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", bin+";"+env.Getenv("PATH"))
			env.Setenv("GOCACHE", goCache)
			env.Setenv("GOMODCACHE", modCache)
			env.Setenv("GOPROXY", "off")
			env.Setenv("GOFLAGS", "-buildvcs=false -vet=off")
			env.Setenv("USERPROFILE", filepath.Join(env.WorkDir, ".home"))
			env.Setenv("LOCALAPPDATA", filepath.Join(env.WorkDir, ".home", "local"))
			assert.NilError(t, os.WriteFile(filepath.Join(env.WorkDir, "go.mod"), []byte(goMod), 0o666))
			return os.WriteFile(filepath.Join(env.WorkDir, "go.sum"), []byte(goSum), 0o666)
		},
	})
}

// age is the script command that dates every file back, since go test caches no
// result that read a new one.
func age(ts *testscript.TestScript, _ bool, _ []string) {
	then := time.Now().Add(-time.Hour)
	ts.Check(filepath.WalkDir(ts.MkAbs("."), func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return os.Chtimes(path, then, then)
	}))
}
