package tool_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/internal/sys/tool"
)

func needs(t *testing.T, program string) {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		t.Skip("needs " + program)
	}
}

func TestGitAnswersInOneLine(t *testing.T) {
	needs(t, "git")
	dir := t.TempDir()
	env := []string{"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=a.b", "GIT_CONFIG_VALUE_0=given"}
	out, err := tool.Git(t.Context(), dir, env, "config", "a.b")
	assert.NilError(t, err)
	assert.Equal(t, out, "given")

	_, err = tool.Git(t.Context(), dir, env, "config", "a.unset")
	assert.DeepEqual(t, tool.FailureOf(err), &tool.StatusError{Program: "git", Status: 1})
	assert.Error(t, err, "git exited with status 1")

	_, err = tool.Git(t.Context(), dir, env, "config", "--no-such-flag") // which prints the whole usage
	assert.ErrorContains(t, err, "git: error: unknown option")
	assert.Assert(t, !strings.Contains(err.Error(), "\n"))
}

func TestGoSpellsItsDirectoryAsItWasGiven(t *testing.T) {
	needs(t, "go")
	if runtime.GOOS == "windows" {
		t.Skip("needs links")
	}
	dir, link := t.TempDir(), filepath.Join(t.TempDir(), "link")
	assert.NilError(t, os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module m\n"), 0o666))
	assert.NilError(t, os.Symlink(dir, link))
	out, err := tool.Go(t.Context(), link, os.Environ(), "env", "GOMOD")
	assert.NilError(t, err)
	assert.Equal(t, out, filepath.Join(link, "go.mod")+"\n")
}

func TestAProgramThatDoesNotStartIsNoFailure(t *testing.T) {
	_, err := tool.Output(t.Context(), filepath.Join(t.TempDir(), "none"), "", nil)
	assert.ErrorContains(t, err, "cannot start")
	assert.Assert(t, tool.FailureOf(err) == nil)
}
