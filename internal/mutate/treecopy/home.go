package treecopy

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"runtime"

	"github.com/trigate/trigate/internal/keys/settings"
	"github.com/trigate/trigate/internal/sys/tool"
)

// homeVariables name a place in the user's home. A copy changes those that are set. The
// others stay unset, and so follow the home, also that of a test which sets its own.
var homeVariables = map[string]string{
	"XDG_CONFIG_HOME": ".config", "XDG_CACHE_HOME": ".cache", "XDG_DATA_HOME": ".local/share",
	"XDG_STATE_HOME": ".local/state", "XDG_BIN_HOME": ".local/bin", "XDG_RUNTIME_DIR": ".run",
	"USERPROFILE": ".", "APPDATA": "AppData/Roaming", "LOCALAPPDATA": "AppData/Local",
}

// goSettings are those that the go command would otherwise look for in a copy's home.
type goSettings struct{ GOCACHE, GOMODCACHE, GOPATH, GOENV string }

// goConfigDir returns where the go command keeps its settings in a home.
func goConfigDir(home string) string {
	switch runtime.GOOS {
	case "windows":
		return filepath.Join(home, homeVariables["APPDATA"], "go")
	case "darwin":
		return filepath.Join(home, "Library", "Application Support", "go")
	}
	return filepath.Join(home, homeVariables["XDG_CONFIG_HOME"], "go")
}

// makeHome makes the home that each run starts with. It contains only Go's settings.
func (t *Tree) makeHome(ctx context.Context, home string) error {
	// Go need not be installed where a command judges.
	if out, err := tool.Go(ctx, "", environ(), "env", "-json", "GOCACHE", "GOMODCACHE", "GOPATH", "GOENV"); err == nil {
		if err := json.Unmarshal([]byte(out), &t.goEnv); err != nil {
			return err
		}
	}
	telemetry := filepath.Join(goConfigDir(home), "telemetry")
	err := os.MkdirAll(telemetry, 0o700)
	for name, dir := range homeVariables {
		if os.Getenv(name) != "" {
			err = errors.Join(err, os.MkdirAll(filepath.Join(home, dir), 0o700))
		}
	}
	stored, _ := os.ReadFile(t.goEnv.GOENV) // most users have none
	return errors.Join(err,
		os.WriteFile(filepath.Join(goConfigDir(home), "env"), stored, 0o600),
		// In a new home, each go command would start a process to look after its counters.
		os.WriteFile(filepath.Join(telemetry, "mode"), []byte("off"), 0o600))
}

// BuildEnviron returns the environment for a go command that only compiles, in dir, a
// directory of the copy. It has the user's home, where the keys to private modules are.
func (c *Copy) BuildEnviron(dir string) []string {
	return append(environ(), "PWD="+dir, "TMPDIR="+c.Temp(), "TMP="+c.Temp(), "TEMP="+c.Temp(), "GOTMPDIR="+c.Temp())
}

// Environ returns the environment for tests that run in dir, a directory of the
// copy. A mutant's results are never saved for review.
func (c *Copy) Environ(dir string) []string {
	home, goEnv := filepath.Join(c.own(), homeDir), c.tree.goEnv
	env := append(c.BuildEnviron(dir), "HOME="+home, settings.Pending.Variable+"=off")
	for name, place := range homeVariables {
		if os.Getenv(name) != "" {
			env = append(env, name+"="+filepath.Join(home, place))
		}
	}
	if volume := filepath.VolumeName(home); volume != "" {
		env = append(env, "HOMEDRIVE="+volume, "HOMEPATH="+home[len(volume):])
	}
	if goEnv == (goSettings{}) {
		return env
	}
	return append(env, "GOCACHE="+goEnv.GOCACHE, "GOMODCACHE="+goEnv.GOMODCACHE, "GOPATH="+goEnv.GOPATH,
		"GOENV="+filepath.Join(goConfigDir(home), "env"))
}

// Writable returns where tests may write, and more paths beside: a proc.Spec's Writable.
func (c *Copy) Writable(more ...string) []string {
	paths := append([]string{c.own()}, more...)
	if cache := c.tree.goEnv.GOCACHE; filepath.IsAbs(cache) {
		paths = append(paths, cache)
	}
	return paths
}
