package golang

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/trigate/trigate/internal/sys/disk"
)

// A witness notes the builds that fail among a test's own go commands. A test need not
// show their output, and one that only lacks its program would seem to prove a change.
type witness struct {
	dir string // comes first on the tests' PATH
	log string
	env []string // which leads the tests' go commands to it
}

// witnessToolchain is the witness's second name. A go command that is started by its path looks on
// PATH for the toolchain that GOTOOLCHAIN names, and hands over to it.
const witnessToolchain = "go1.999.0-tri-mutate"

// witnessCode stands in for the go command, which it runs with its own streams. As go run
// and go test also fail when the program does, it repeats a failure without the program.
// It is written for the oldest Go that a go.mod may name.
const witnessCode = `package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

func main() {
	if strings.HasPrefix(filepath.Base(os.Args[0]), "tri-no-op") {
		return
	}
	if strings.HasPrefix(os.Getenv("GOTOOLCHAIN"), OUR_CHOICE) {
		os.Setenv("GOTOOLCHAIN", USER_CHOICE)
		os.Unsetenv("GOTOOLCHAIN_INTERNAL_SWITCH_VERSION")
	}
	args := os.Args[1:]
	cmd := exec.Command(REAL, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if cmd.Run() == nil {
		return
	}
	if builds(args) {
		again := exec.Command(REAL, args...)
		again.Env = append(os.Environ(), "GOFLAGS="+os.Getenv("GOFLAGS")+" -exec=tri-no-op",
			"PATH="+DIR+string(os.PathListSeparator)+os.Getenv("PATH"))
		if output, err := again.CombinedOutput(); err != nil {
			if log, err := os.OpenFile(LOG, os.O_WRONLY|os.O_APPEND, 0); err == nil {
				log.Write(output)
			}
		}
	}
	os.Exit(cmd.ProcessState.ExitCode())
}

func builds(args []string) bool {
	if len(args) > 2 && strings.TrimLeft(args[0], "-") == "C" {
		args = args[2:]
	} else if len(args) > 1 && strings.HasPrefix(args[0], "-") {
		args = args[1:]
	}
	return len(args) > 0 && strings.Contains(" build install run test ", " "+args[0]+" ")
}
`

// newWitness builds one in w's directory.
func (w *worker) newWitness(ctx context.Context) (*witness, error) {
	b, err := w.newBuild("witness", nil)
	if err != nil {
		return nil, err
	}
	env := w.judge.env
	// No survey runs beside it, so it can have the one log that tests may write to.
	spy := &witness{dir: filepath.Join(b.dir, "bin"), log: filepath.Join(w.Dir, reachFile)}
	spy.env = []string{w.judge.pathWith(spy.dir), "GOTOOLCHAIN=" + witnessToolchain + "+path"} // and never a download
	code := strings.NewReplacer("REAL", strconv.Quote(filepath.Join(env.GOROOT, "bin", "go"+env.GOEXE)),
		"OUR_CHOICE", strconv.Quote(witnessToolchain), "USER_CHOICE", strconv.Quote(os.Getenv("GOTOOLCHAIN")),
		"DIR", strconv.Quote(spy.dir), "LOG", strconv.Quote(spy.log)).Replace(witnessCode)
	source, program := filepath.Join(b.dir, "main.go"), filepath.Join(spy.dir, "go"+env.GOEXE)
	if err := errors.Join(b.restore(), os.WriteFile(source, []byte(code), 0o600)); err != nil {
		return nil, err
	}
	if err := b.goCommand(ctx, "build", "-ldflags=-s -w", "-o", program, source); err != nil {
		return nil, err
	}
	data, err := os.ReadFile(program)
	if err != nil {
		return nil, err
	}
	copyAs := func(name string) error {
		return disk.Write(filepath.Join(spy.dir, name+env.GOEXE), bytes.NewReader(data), 0o700)
	}
	return spy, errors.Join(copyAs("tri-no-op"), copyAs(witnessToolchain))
}

// watch runs r, and also returns what the go command has said of each build that failed in it.
func (spy *witness) watch(ctx context.Context, w *worker, r run) (*result, []string, error) {
	if err := os.WriteFile(spy.log, nil, 0o600); err != nil {
		return nil, nil, err
	}
	r.env = spy.env
	res, err := w.run(ctx, r)
	if err != nil {
		return nil, nil, err
	}
	noted, err := os.ReadFile(spy.log)
	var refusals []string
	for line := range strings.Lines(string(noted)) {
		refusals = append(refusals, bareError(line))
	}
	// A go command that is started by its path, and without our GOTOOLCHAIN, passes the witness by.
	for _, match := range printedRefusal.FindAllStringSubmatch(unmark.Replace(string(res.output.text)), -1) {
		refusals = append(refusals, bareError(match[1]+match[2]))
	}
	return res, slices.DeleteFunc(refusals, func(line string) bool { return line == "" }), err
}

var (
	printedRefusal = regexp.MustCompile(`# \S+.*\n\s*(\S+\.go:\d+:\d+: .*)|` +
		`(stat .*: directory not found|no Go files in .*|no required module provides package .*)`)
	varyingPart = regexp.MustCompile(`^(# |FAIL\b|ok\s).*|^.*?\.go:\d+(:\d+)?: `)
)

// bareError returns a line of a failed build without what differs from run to run.
func bareError(line string) string {
	return strings.TrimSpace(varyingPart.ReplaceAllString(strings.TrimSpace(line), ""))
}
