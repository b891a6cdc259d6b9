//go:build unix

package shell

import (
	"context"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"gotest.tools/v3/assert"
)

var (
	commandCount = flag.Int("commands", 1000, "how many commands TestAgreesWithBash compares")
	commandSeed  = flag.Uint64("seed", 1, "the seed of those commands")
)

// needBash skips a test without a bash whose locale is the shell's, C.UTF-8.
func needBash(t *testing.T) {
	t.Helper()
	probe := exec.CommandContext(t.Context(), "bash", "-c", `x=é; ((${#x} == 1 && BASH_VERSINFO[0]*100 + BASH_VERSINFO[1] >= 502))`)
	probe.Env = []string{"LC_ALL=C.UTF-8"}
	if err := probe.Run(); err != nil {
		t.Skip("needs bash 5.2 or later, and the locale C.UTF-8")
	}
}

// A bench is a scratch directory in which both shells run the same commands.
type bench struct {
	t         *testing.T
	dir, logs string
	env       []string
}

func newBench(t *testing.T) *bench {
	t.Helper()
	// Two levels down, so that what a pattern finds above it is the same for both.
	b := &bench{t: t, dir: filepath.Join(must(filepath.EvalSymlinks(t.TempDir())), "up", "up", "work"), logs: t.TempDir()}
	// A generated word may be run, so it must find no program but these.
	bin := t.TempDir()
	for _, name := range []string{"cat", "printenv"} {
		assert.NilError(t, os.Symlink(must(exec.LookPath(name)), filepath.Join(bin, name)))
	}
	b.env = []string{"PATH=" + bin, "HOME=" + b.dir + "/d", "LC_ALL=C.UTF-8", "TMPDIR=" + t.TempDir()}
	assert.NilError(t, os.MkdirAll(b.dir+"/d/e", 0o777))
	assert.NilError(t, os.Symlink("d/e", b.dir+"/link"))
	for name, content := range map[string]string{
		"a.c": "", "b.c": "", "a b": "", "B": "", ".h": "", "[x].c": "", "é": "", "d/c.c": "", "d/e/f.c": "",
		"lines": "one\n two  2\n\nth\\ree\n", "code": "echo \"$# $1\"\ny=sourced\n[ -n \"$e\" ] || return\necho on\n",
	} {
		assert.NilError(t, os.WriteFile(filepath.Join(b.dir, name), []byte(content), 0o666))
	}
	return b
}

// ours returns a command's stdout, status and files, or the reason for which it is refused.
func (b *bench) ours(command string) (string, error) {
	ctx, cancel := context.WithTimeout(b.t.Context(), time.Minute)
	defer cancel()
	f := &fixture{Shell: New(ctx, Config{Dir: b.dir, Env: b.env, OutputLimit: 1 << 20}), mode: Mode{Judge: judge}}
	must(f.try(preamble))
	run, err := f.try(command)
	_ = f.Close() // its error is the command's
	result := fmt.Sprintf("%s[exit %d]", run.Stdout, run.Exit)
	for _, path := range must(filepath.Glob(b.dir + "/o*")) {
		result += fmt.Sprintf("\n%s:%s", filepath.Base(path), must(os.ReadFile(path)))
		assert.NilError(b.t, os.Remove(path))
	}
	return result, err
}

// driver runs each command in a subshell of one bash. It shows and removes the files
// that a command has made, and ends each result with a mark.
const driver = `set -o pipefail
while IFS= read -rd '' __ <&3; do
	(exec 3<&-; ` + preamble + `; eval "$__") 2>/dev/null </dev/null
	printf '[exit %d]' $?
	for __ in o*; do [ -e "$__" ] && { printf '\n%s:' "$__"; cat "$__"; command -p rm "$__"; }; done
	printf '\036\036\036'
done 3<"$1"`

func (b *bench) bash(commands []string) []string {
	list := filepath.Join(b.logs, "commands")
	assert.NilError(b.t, os.WriteFile(list, []byte(strings.Join(commands, "\x00")+"\x00"), 0o666))
	bash := exec.CommandContext(b.t.Context(), "bash", "-s", list)
	bash.Dir, bash.Env, bash.Stdin = b.dir, b.env, strings.NewReader(driver)
	return strings.Split(string(must(bash.Output())), "\x1e\x1e\x1e")
}

var (
	isRefusal = regexp.MustCompile(`does not support|does not parse|not found on PATH|cannot start|larger than the limit`)
	// The shell's own messages have other words than bash's, so a command that redirects one is not compared.
	redirectsStderr = regexp.MustCompile(`2>&1|&>|\|&`)
	bashMessage     = regexp.MustCompile(`(bash|environment|main|\./code): (line \d|illegal option|option requires)`)
)

// compare runs the commands in both shells, and returns how many it has compared.
func (b *bench) compare(commands []string) (compared int) {
	var accepted, results []string
	for _, command := range commands {
		result, err := b.ours(command)
		if err != nil && !isRefusal.MatchString(err.Error()) {
			b.t.Errorf("%s\nfails with: %v", command, err)
		}
		if err == nil {
			accepted, results = append(accepted, command), append(results, result)
		}
	}
	for i, want := range b.bash(accepted)[:len(accepted)] {
		command := accepted[i]
		if redirectsStderr.MatchString(command) && bashMessage.MatchString(want) {
			continue
		}
		compared++
		if results[i] != want {
			short := strings.NewReplacer(b.dir, "$WORK")
			b.t.Errorf("%s\n gives %.300q\n bash: %.300q", command, short.Replace(results[i]), short.Replace(want))
		}
	}
	return compared
}

// batchSize is how many generated commands one start of bash runs.
const batchSize = 250

// TestAgreesWithBash: a generated command is refused, or has bash's status, stdout and files.
func TestAgreesWithBash(t *testing.T) {
	t.Parallel()
	needBash(t)
	b, random := newBench(t), rand.New(rand.NewPCG(*commandSeed, 0))
	generated, compared := 0, 0
	for compared < *commandCount && generated <= 2*compared+1000 {
		batch := make([]string, batchSize)
		for i := range batch {
			batch[i] = generate(random, "line", 0)
		}
		generated, compared = generated+len(batch), compared+b.compare(batch)
	}
	t.Logf("compared %d of %d commands", compared, generated)
	assert.Assert(t, compared >= *commandCount, "the shell has refused half of the commands")
}

// TestCorners has what the grammar does not: places where the parser or bash has a rule of its own.
func TestCorners(t *testing.T) {
	t.Parallel()
	needBash(t)
	commands := commandsIn("testdata/corners.txt")
	compared := newBench(t).compare(commands)
	t.Logf("compared %d of %d commands", compared, len(commands))
	assert.Assert(t, 2*compared > len(commands))
}

// commandsIn reads a command from each line, in which ⏎ is a newline.
func commandsIn(path string) (commands []string) {
	for line := range strings.Lines(string(must(os.ReadFile(path)))) {
		commands = append(commands, strings.ReplaceAll(strings.TrimSpace(line), "⏎", "\n"))
	}
	return commands
}

// TestEverydayCommands: what people write in READMEs runs, and agrees with bash.
func TestEverydayCommands(t *testing.T) {
	t.Parallel()
	needBash(t)
	b := newBench(t)
	b.env = append(b.env, "PATH=/usr/bin:/bin")
	lines := commandsIn("testdata/everyday.txt")
	var dirs, commands, results []string
	for i, line := range lines {
		dir := filepath.Join(b.logs, strconv.Itoa(i))
		command := "cd " + dir + "; HOME=$PWD; set --; " + line
		assert.NilError(t, os.CopyFS(dir, project))
		result, err := b.ours(command)
		if err != nil {
			assert.Check(t, strings.Contains(err.Error(), "does not support"), "%s: %v", line, err)
			t.Logf("%s: %v", line, err)
			continue
		}
		dirs, commands, results = append(dirs, dir), append(commands, command), append(results, result+tree(dir))
		assert.NilError(t, os.RemoveAll(dir))
		assert.NilError(t, os.CopyFS(dir, project))
	}
	for i, want := range b.bash(commands)[:len(commands)] {
		assert.Check(t, results[i] == want+tree(dirs[i]), "%s\n gives %q\n bash: %q", commands[i], results[i], want+tree(dirs[i]))
	}
	t.Logf("compared %d of %d commands", len(commands), len(lines))
	assert.Assert(t, len(commands)*100 >= len(lines)*95)
}

// project is what each everyday command finds.
var project = fstest.MapFS{
	"a.txt": {Data: []byte("pear\napple\npear\n")}, "b.txt": {Data: []byte("apple\nfig\n")}, "my notes.md": {},
	"data.csv": {Data: []byte("name,age\nAda,36\n")}, ".env": {Data: []byte("# settings\nHOST=here\nPORT=80\n")},
	"src/main.go": {Data: []byte("package main\nfunc main() {}\n")}, "src/util/x.go": {Data: []byte("package util\n")},
}

func tree(dir string) (text string) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, _ fs.DirEntry, _ error) error {
		content, _ := os.ReadFile(filepath.Join(dir, path)) // a directory has none
		text += fmt.Sprintf("\n%s:%s", path, content)
		return nil
	})
	return text
}
