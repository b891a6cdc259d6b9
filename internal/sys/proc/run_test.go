package proc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func TestStatusAndStreams(t *testing.T) {
	for _, want := range []int{0, 1, 65, 255} {
		exit, stdout, stderr, err := run(t, role("exit", fmt.Sprint(want)))
		if exit != want || stdout != "out" || stderr != "err" || err != nil {
			t.Errorf("got %d, %q, %q, %v; want %d, out, err", exit, stdout, stderr, err, want)
		}
	}
	if exit, err := Run(t.Context(), role("exit", "3")); exit != 3 || err != nil {
		t.Errorf("without writers: got %d, %v; want 3", exit, err)
	}
}

func TestArgumentsDirectoryAndEnvironment(t *testing.T) {
	t.Setenv("INHERITED", "yes")
	spec := role("describe", "a b", "", `$X;"*`)
	spec.Dir, _ = filepath.EvalSymlinks(t.TempDir())
	spec.Env = append(spec.Env, "A=1", "AB=x=y", "A=2")
	_, stdout, _, err := run(t, spec)
	want := `["a b" "" "$X;\"*"]` + "\n" + spec.Dir + "\n"
	if err != nil || !strings.HasPrefix(stdout, want) {
		t.Errorf("got %q, %v; want it to start %q", stdout, err, want)
	}
	for entry, want := range map[string]bool{"A=2": true, "AB=x=y": true, "A=1": false, "INHERITED=yes": false} {
		if got := slices.Contains(strings.Split(stdout, "\n"), entry); got != want {
			t.Errorf("the program has %s: %v, want %v", entry, got, want)
		}
	}
	spec.Env, spec.Args = nil, spec.Args[:2]
	if _, stdout, _, err := run(t, spec); err != nil || strings.Contains(stdout, "INHERITED") {
		t.Errorf("with a nil Env: got %q, %v", stdout, err)
	}
}

func TestEnviron(t *testing.T) {
	t.Setenv("GATE_UPDATE", "1")
	t.Setenv("GOLDIE_UPDATE", "1")
	if slices.Contains(Environ(), "GOLDIE_UPDATE=1") {
		t.Error("want no GOLDIE_UPDATE")
	}
	t.Setenv("GATEWAY", "GATE_X=1")
	if env := Environ(); slices.Contains(env, "GATE_UPDATE=1") || !slices.Contains(env, "GATEWAY=GATE_X=1") {
		t.Error("want GATEWAY and no GATE_UPDATE")
	}
}

func TestOneWriterKeepsOrder(t *testing.T) {
	var both bytes.Buffer
	spec := role("alternate", "500")
	spec.Stdout, spec.Stderr = &both, &both
	if _, _, _, err := run(t, spec); err != nil || both.String() != strings.Repeat("oe", 500) {
		t.Errorf("got %q, %v", both.String(), err)
	}
}

func TestInput(t *testing.T) {
	large := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(large)
	path := filepath.Join(t.TempDir(), "in")
	if err := os.WriteFile(path, []byte("file"), 0o600); err != nil {
		t.Fatal(err)
	}
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		stdin io.Reader
		want  string
	}{
		"none":              {nil, ""},
		"text":              {strings.NewReader("text"), "text"},
		"as much as fits":   {bytes.NewReader(large[:pipeRoom]), string(large[:pipeRoom])},
		"more than a pipe":  {bytes.NewReader(large), string(large)},
		"data with its end": {iotest.DataErrReader(strings.NewReader("last")), "last"},
		"file":              {file, "file"},
	} {
		spec := role("cat")
		spec.Stdin = c.stdin
		if _, stdout, _, err := run(t, spec); err != nil || stdout != c.want {
			t.Errorf("%s: got %d bytes, %v; want %d", name, len(stdout), err, len(c.want))
		}
	}
	if err := file.Close(); err != nil {
		t.Errorf("the caller's file was closed: %v", err)
	}
}

func TestUnreadInputHoldsNothingUp(t *testing.T) {
	blocked, unblock := io.Pipe()
	defer func() { _ = unblock.Close() }()
	for _, stdin := range []io.Reader{bytes.NewReader(make([]byte, 1<<20)), blocked} {
		spec := role("exit", "3")
		spec.Stdin = stdin
		if exit, _, _, err := run(t, spec); exit != 3 || err != nil {
			t.Errorf("%T: got %d, %v; want 3", stdin, exit, err)
		}
	}
}

func TestStreamErrorsEndTheRun(t *testing.T) {
	broken := errors.New("broken")
	reads, writes, short := role("cat"), role("flood"), role("flood")
	reads.Stdin = iotest.ErrReader(broken)
	writes.Stdout = writerFunc(func([]byte) (int, error) { return 0, broken })
	writes.Stderr = writes.Stdout
	short.Stdout = writerFunc(func([]byte) (int, error) { return 0, nil })
	for _, c := range []struct {
		spec Spec
		want error
	}{{reads, broken}, {writes, broken}, {short, io.ErrShortWrite}} {
		if exit, _, _, err := run(t, c.spec); exit != -1 || !errors.Is(err, c.want) {
			t.Errorf("%v: got %d, %v; want %v", c.spec.Args, exit, err, c.want)
		}
	}
}

func TestOutputLimit(t *testing.T) {
	for _, c := range []struct {
		spec    Spec
		limit   int64
		refused bool
	}{
		{role("alternate", "50"), 100, false},
		{role("alternate", "50"), 99, true},
		{role("flood"), 1 << 20, true},
	} {
		c.spec.OutputLimit = c.limit
		_, stdout, stderr, err := run(t, c.spec)
		var past *OutputError
		if errors.As(err, &past) != c.refused || int64(len(stdout+stderr)) != c.limit {
			t.Errorf("%v within %d: got %d bytes, %v", c.spec.Args, c.limit, len(stdout+stderr), err)
		}
	}
}

func TestContextEndsTheRun(t *testing.T) {
	cause := errors.New("enough")
	ctx, cancel := context.WithCancelCause(t.Context())
	spec := role("sleep")
	calls := 0
	spec.Stdout = writerFunc(func(data []byte) (int, error) {
		calls++
		cancel(cause)
		return len(data), nil
	})
	spec.Linger = func(func()) { t.Error("a run that failed lingers") }
	for range 2 { // the second run must not even start
		if exit, err := Run(ctx, spec); exit != -1 || !errors.Is(err, cause) || calls != 1 {
			t.Errorf("got %d, %v after %d writes; want %v after 1", exit, err, calls, cause)
		}
	}
}

func TestMemoryCeiling(t *testing.T) {
	const ceiling = 128 << 20
	for _, spec := range []Spec{role("grow", "1024"), role("parent", "grow", "1024")} {
		spec.MemoryCeiling = ceiling
		_, _, _, err := run(t, spec)
		var past *CeilingError
		if !errors.As(err, &past) {
			t.Fatalf("%v: got %v, want a CeilingError", spec.Args, err)
		}
		if past.Size <= ceiling || past.Size >= 1<<30 || past.Ceiling != ceiling || past.PID == 0 || !strings.HasPrefix(past.Name, "proc.test") {
			t.Errorf("%v: got %+v", spec.Args, *past)
		}
	}
}

func TestSmallProgramsRunUnderACeiling(t *testing.T) {
	for name, spec := range map[string]Spec{
		"go":   role("spike", "8"),
		"node": {Path: "node", Args: []string{"-e", "setTimeout(() => {}, 50)"}, Env: os.Environ()},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := exec.LookPath(spec.Path); err != nil {
				t.Skip("needs " + name)
			}
			spec.MemoryCeiling = 256 << 20
			if exit, _, stderr, err := run(t, spec); exit != 0 || err != nil {
				t.Errorf("got %d, %v: %s", exit, err, stderr)
			}
		})
	}
}

func TestStartErrors(t *testing.T) {
	dir := t.TempDir()
	self := role("exit").Path
	for want, spec := range map[string]Spec{
		"cannot start no-such-program: executable file not found": {Path: "no-such-program", Stdin: iotest.HalfReader(nil)},
		"cannot start " + filepath.Join(dir, "gone"):              {Path: filepath.Join(dir, "gone"), Stdin: iotest.HalfReader(nil)},
		"its working directory: ":                                 {Path: self, Dir: filepath.Join(dir, "gone")},
		"is not a directory":                                      {Path: self, Dir: self},
		"contains a NUL byte":                                     {Path: self, Args: []string{"a\x00"}},
	} {
		exit, _, _, err := run(t, spec)
		var start *StartError
		if exit != -1 || !errors.As(err, &start) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %d, %v; want %q", exit, err, want)
		}
	}
	if _, err := Run(t.Context(), Spec{Path: "no-such-program"}); !errors.Is(err, exec.ErrNotFound) {
		t.Errorf("got %v, want it to wrap exec.ErrNotFound", err)
	}
}

func TestMessages(t *testing.T) {
	for want, err := range map[string]error{
		"cc1 (pid 7) used 260.5 MiB of memory, past the memory ceiling of 256 MiB":                &CeilingError{"cc1", 7, 521 << 19, 256 << 20},
		"cc or a process that it started used 10 GiB of memory, past the memory ceiling of 4 GiB": &CeilingError{"cc", 0, 10 << 30, 4 << 30},
		"the program wrote more than the output limit of 1000 bytes":                              &OutputError{1000},
	} {
		if err.Error() != want {
			t.Errorf("got %q, want %q", err, want)
		}
	}
}

// BenchmarkRun compares Run, with every bound set, to os/exec with none.
func BenchmarkRun(b *testing.B) {
	path, err := exec.LookPath("sh")
	if err != nil {
		b.Skip("needs sh")
	}
	args, env := []string{"-c", "read x; echo $x; echo bad >&2; exit 1"}, []string{"TZ=UTC"}
	for name, once := range map[string]func(stdin io.Reader, stdout, stderr io.Writer) int{
		"proc": func(stdin io.Reader, stdout, stderr io.Writer) int {
			exit, _ := Run(b.Context(), Spec{
				Path: path, Args: args, Env: env, Stdin: stdin, Stdout: stdout, Stderr: stderr,
				MemoryCeiling: 4 << 30, OutputLimit: 64 << 20, Pinned: true,
			})
			return exit
		},
		"exec": func(stdin io.Reader, stdout, stderr io.Writer) int {
			cmd := exec.Command(path, args...)
			cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = env, stdin, stdout, stderr
			_ = cmd.Run()
			return cmd.ProcessState.ExitCode()
		},
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			b.RunParallel(func(pb *testing.PB) {
				for pb.Next() {
					var stdout, stderr bytes.Buffer
					if exit := once(strings.NewReader("x\n"), &stdout, &stderr); exit != 1 || stdout.String() != "x\n" {
						b.Errorf("got %d, %q", exit, stdout.String())
					}
				}
			})
		})
	}
}
