package proc

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// patience is far longer than anything in these tests should take.
const patience = time.Minute

// TestMain lets the test binary play the programs that the tests run.
func TestMain(m *testing.M) {
	if len(os.Args) > 2 && os.Args[1] == "play" {
		os.Exit(play(os.Args[2], os.Args[3:]))
	}
	os.Exit(m.Run())
}

// role returns a Spec that runs play.
func role(name string, args ...string) Spec {
	self, err := os.Executable()
	if err != nil {
		panic(err)
	}
	env := []string{"GORACE=atexit_sleep_ms=0", "GOCOVERDIR=" + os.Getenv("GOCOVERDIR")}
	return Spec{Path: self, Args: append([]string{"play", name}, args...), Env: env}
}

// command returns spec as a process that Run knows nothing of.
func command(spec Spec) *exec.Cmd {
	cmd := exec.Command(spec.Path, spec.Args...)
	cmd.Env = spec.Env
	return cmd
}

func play(name string, args []string) int {
	n, _ := strconv.Atoi(strings.Join(args, ""))
	switch name {
	case "exit":
		fmt.Print("out")
		fmt.Fprint(os.Stderr, "err")
		return n
	case "describe":
		dir, _ := os.Getwd()
		fmt.Printf("%q\n%s\n%s\n", args, dir, strings.Join(os.Environ(), "\n"))
	case "cat":
		_, _ = io.Copy(os.Stdout, os.Stdin)
	case "alternate":
		for range n {
			fmt.Print("o")
			fmt.Fprint(os.Stderr, "e")
		}
	case "flood":
		for {
			if _, err := fmt.Print(strings.Repeat("x", 4096)); err != nil {
				return 1
			}
		}
	case "head":
		_, _ = io.CopyN(os.Stdout, os.Stdin, 3)
	case "hang-up":
		fmt.Println("bye")
		_ = os.Stdout.Close()
		time.Sleep(2 * patience)
	case "sleep":
		fmt.Println(os.Getpid())
		time.Sleep(2 * patience)
		fmt.Println("woke up")
	case "grow": // by n MiB, then waits
		touch(n)
		time.Sleep(2 * patience)
	case "spike":
		touch(n)
	case "parent": // of another role, which it waits for
		cmd := command(role(args[0], args[1:]...))
		cmd.Stdout = os.Stdout
		_ = cmd.Run()
	case "abandon": // another role, at the end of its own input
		cmd := command(role(args[0], args[1:]...))
		cmd.Stdout = os.Stdout
		_ = cmd.Start()
		_, _ = io.Copy(io.Discard, os.Stdin)
	case "nest": // runs a command as a user of this package
		_, _ = Run(context.Background(), Spec{Path: args[0], Args: args[1:], Env: os.Environ(), Stdin: io.MultiReader(), Stdout: os.Stdout})
	case "pin": // runs a command pinned, many times at once, and then not pinned
		pinAndNot(args[0], args[1:])
	case "crowd": // runs a command, and reads its output from the descriptor args[0]
		fd, _ := strconv.Atoi(args[0])
		defer runtime.KeepAlive(fillBelow(uintptr(fd)))
		_, err := Run(context.Background(), Spec{Path: args[1], Args: args[2:], Env: os.Environ(), Stdin: os.Stdin, Stdout: os.Stdout})
		fmt.Println(err)
	case "interrupt":
		runUntilInterrupt(n > 0)
	}
	return 0
}

func runUntilInterrupt(linger bool) {
	ctx, stop := OnInterrupt(context.Background())
	spec := role("sleep")
	spec.Stdout = os.Stdout
	_, err := Run(ctx, spec)
	fmt.Println(err)
	if linger {
		time.Sleep(2 * patience)
	}
	stop()
	Reraise(ctx)
}

func pinAndNot(path string, args []string) {
	outputs := make([]strings.Builder, 9)
	once := func(i int, pinned bool) {
		_, _ = Run(context.Background(), Spec{Path: path, Args: args, Env: os.Environ(), Stdout: &outputs[i], Pinned: pinned})
	}
	var all sync.WaitGroup
	for i := range 8 {
		all.Go(func() { once(i, true) })
	}
	all.Wait()
	once(8, false)
	for i := range outputs {
		fmt.Println(strings.Join(strings.Fields(outputs[i].String()), " "))
	}
}

// fillBelow makes fd the lowest free descriptor.
func fillBelow(fd uintptr) (kept []*os.File) {
	_ = os.NewFile(fd, "inherited").Close()
	for {
		file, err := os.Open(os.DevNull)
		if err != nil || file.Fd() >= fd {
			_ = file.Close()
			return kept
		}
		kept = append(kept, file)
	}
}

// touch makes mib MiB resident.
func touch(mib int) {
	var kept [][]byte
	for range mib {
		kept = append(kept, bytes.Repeat([]byte{1}, 1<<20))
	}
	runtime.KeepAlive(kept)
}

// run runs spec with two buffers, and fails the test if that takes too long.
func run(t *testing.T, spec Spec) (exit int, stdout, stderr string, err error) {
	t.Helper()
	var out, errOut bytes.Buffer
	if spec.Stdout == nil {
		spec.Stdout, spec.Stderr = &out, &errOut
	}
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	exit, err = Run(ctx, spec)
	if ctx.Err() != nil {
		t.Fatalf("Run took more than %v", patience)
	}
	return exit, out.String(), errOut.String(), err
}

// A writerFunc is a writer that cannot be compared.
type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(data []byte) (int, error) { return f(data) }
