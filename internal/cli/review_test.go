package cli_test

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/internal/cli"
)

// A reviewed is a project whose cases print a word from one module, which has changed.
type reviewed struct {
	tb  testing.TB
	dir string
	env []string
}

// newReviewed has that many case files, and one more, odd.tri, with an edit of its own.
func newReviewed(tb testing.TB, cases int) *reviewed {
	tb.Helper()
	home := tb.TempDir()
	env := []string{"HOME=" + home, "XDG_CACHE_HOME=" + home, "LOCALAPPDATA=" + home, "GATE_PENDING="}
	r := &reviewed{tb, tb.TempDir(), env}
	r.write("go.mod", "module m\n")
	r.write("a/m.tri", `text word() { return "new" }`)
	for i := range cases {
		r.write(fmt.Sprintf("c%d/%d.tri", i%10, i), fmt.Sprintf(`print("a " + a.m.word() + " word, %d")`, i))
		r.write(fmt.Sprintf("c%d/%d.expected", i%10, i), fmt.Sprintf("exit=0\n-- stdout --\na old word, %d\n", i))
	}
	r.write("odd.tri", `print("変数 " + a.m.word() + " 2 1")`)
	r.write("odd.expected", "exit=0\n-- stdout --\n変数 old 1 2\n")
	return r
}

func (r *reviewed) write(name, content string) {
	r.tb.Helper()
	path := filepath.Join(r.dir, name)
	assert.NilError(r.tb, os.MkdirAll(filepath.Dir(path), 0o777))
	assert.NilError(r.tb, os.WriteFile(path, []byte(content), 0o666))
}

func (r *reviewed) tri(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(r.tb.Context(), "tri", args...)
	cmd.Dir, cmd.Env = r.dir, append(os.Environ(), r.env...)
	return cmd
}

// run checks that tri prints a text.
func (r *reviewed) run(want string, args ...string) {
	r.tb.Helper()
	out, _ := r.tri(args...).CombinedOutput()
	assert.Assert(r.tb, strings.Contains(string(out), want), "tri %s: no %q in:\n%.3000s", args, want, out)
}

func TestRunsThatFailAtOnceLoseNoPendingChange(t *testing.T) {
	t.Parallel()
	r := newReviewed(t, 200)
	var runs []*exec.Cmd
	for shard := range 4 { // each has cases in every directory
		runs = append(runs, r.tri("test", "--shard", fmt.Sprint(shard+1, "/4")))
		assert.NilError(t, runs[shard].Start())
	}
	for _, run := range runs {
		assert.ErrorContains(t, run.Wait(), "exit status 1")
	}
	r.run("201 changes pending", "review")
}

func TestAnAcceptThatIsKilledDamagesNothing(t *testing.T) {
	t.Parallel()
	const cases = 150
	r := newReviewed(t, cases)
	r.run("fail: 151", "test")
	path := func(i int) string { return filepath.Join(r.dir, fmt.Sprintf("c%d/%d.expected", i%10, i)) }
	stored := func(i int) string {
		content, err := os.ReadFile(path(i))
		assert.NilError(t, err)
		return string(content)
	}
	// This goes by the time, since Windows does not replace a file that is being read.
	longAgo := time.Now().Add(-time.Hour)
	for i := range cases {
		assert.NilError(t, os.Chtimes(path(i), longAgo, longAgo))
	}
	written := func(i int) bool {
		info, err := os.Stat(path(i))
		return err == nil && info.ModTime().After(longAgo.Add(time.Minute))
	}
	drafts := func() []string {
		names, _ := filepath.Glob(filepath.Join(r.dir, "*", ".trigate-*"))
		return names
	}
	for dir := range 5 {
		accept := r.tri("review", "--accept", "all")
		assert.NilError(t, accept.Start())
		// The kill comes as soon as the first file of a further directory is written.
		for !written(2 * dir) {
			assert.NilError(t, t.Context().Err())
		}
		_ = accept.Process.Kill() // on a busy machine it may have finished
		_ = accept.Wait()
		if runtime.GOOS == "windows" { // there only its age shows that a draft is abandoned
			for _, draft := range drafts() {
				assert.NilError(t, os.Chtimes(draft, longAgo, longAgo.Add(-time.Hour)))
			}
		}
		for i := range cases {
			whole := fmt.Sprintf("exit=0\n-- stdout --\na old word, %d\n", i)
			assert.Equal(t, strings.Replace(stored(i), "new", "old", 1), whole)
		}
	}
	r.run("nothing is pending", "review", "--accept", "all")
	r.run("pass: 151, fail: 0", "test")
	assert.Equal(t, len(drafts()), 0, "%s", drafts())
}

func BenchmarkReview10000(b *testing.B) {
	r := newReviewed(b, 10_000)
	r.run("fail: 10001", "test")
	b.Chdir(r.dir)
	for _, pair := range r.env {
		name, value, _ := strings.Cut(pair, "=")
		b.Setenv(name, value)
	}
	for b.Loop() {
		var out strings.Builder
		cli.Main([]string{"review"}, strings.NewReader(""), &out, io.Discard)
		assert.Assert(b, strings.Contains(out.String(), "10001 changes pending"), out.String())
	}
}
