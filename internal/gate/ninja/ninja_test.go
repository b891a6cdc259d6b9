package ninja

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/trigate/trigate/internal/gate/plan"
)

// What real Ninja makes of an export is tested with the tri command.

func TestQuote(t *testing.T) {
	for arg, windows := range map[string]string{
		"plain": "plain", "": `""`, "a b": `"a b"`, `it's "$(x)"; *`: `"it's \"$(x)\"; *"`, `c:\a b\`: `"c:\a b\\"`, `a\"`: `"a\\\""`,
	} {
		if got := quote(arg, "windows"); got != windows {
			t.Errorf("%s is %s on Windows, want %s", arg, got, windows)
		}
		if runtime.GOOS == "windows" {
			continue
		}
		if got, err := exec.CommandContext(t.Context(), "sh", "-c", "printf '<%s>' "+quote(arg, "linux")).Output(); string(got) != "<"+arg+">" {
			t.Errorf("sh reads %q as %s: %v", arg, got, err)
		}
	}
}

func TestWhatNinjaCannotSpellIsRefused(t *testing.T) {
	for _, c := range []struct{ leaf, file, want string }{
		{"a//b", "x", "for another path"},
		{"build.ninja", "x", "for another path"},
		{"a", "x\nbuild y: phony", "has a line break"},
	} {
		dir := t.TempDir()
		src := fmt.Sprintf(`#{ leaves = [{ name = %q, command = ["go"], inputs = ["*"], memoryCeiling = 1 }] }`, c.leaf)
		if err := os.WriteFile(filepath.Join(dir, c.file), []byte(src), 0o666); err != nil {
			t.Skip("needs such a file name: ", err)
		}
		p, err := plan.Load(filepath.Join(dir, c.file))
		if err != nil {
			t.Fatal(err)
		}
		if _, err := Export(p, Options{Tri: "tri", Host: "h"}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}
