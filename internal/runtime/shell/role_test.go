//go:build unix

package shell

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/signal"
	"strings"
	"testing"
	"time"

	"golang.org/x/term"
	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/internal/engine/ending"
	"github.com/trigate/trigate/transcript"
)

// roles are the programs that the test binary can play.
var roles = map[string]func(args []string){
	"serve": func([]string) {
		interrupt := make(chan os.Signal, 1)
		signal.Notify(interrupt, os.Interrupt)
		listener := must(net.Listen("tcp", "127.0.0.1:0"))
		// In two writes, as await must not take the first part for the address.
		fmt.Print("listening on ", listener.Addr().String()[:4])
		fmt.Println(listener.Addr().String()[4:])
		go func() {
			for {
				conn := must(listener.Accept())
				word := must(bufio.NewReader(conn).ReadString('\n'))
				if word == "crash\n" {
					panic("asked to")
				}
				fmt.Fprint(os.Stderr, "asked for ", word)
				fmt.Fprint(conn, strings.ToUpper(word))
				_ = conn.Close()
			}
		}()
		<-interrupt
		fmt.Println("bye")
		os.Exit(3)
	},
	"ask": func(args []string) {
		conn := must(net.Dial("tcp", args[0]))
		fmt.Fprintln(conn, args[1])
		_, _ = io.Copy(os.Stdout, conn)
	},
	"login": func([]string) {
		old := must(term.MakeRaw(0)) // before the prompt, or a quick answer would be echoed
		fmt.Print("Password: ")
		password := must(bufio.NewReader(os.Stdin).ReadString('\n'))
		_ = term.Restore(0, old)
		fmt.Printf("\n%d characters\n", len(password)-1)
	},
	"boom": func([]string) { panic("boom") },
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestMain(m *testing.M) {
	if role := roles[os.Args[0]]; role != nil {
		role(os.Args[1:])
		return
	}
	os.Exit(m.Run())
}

// judge allows what a block without a kind does.
func judge(end ending.Ending, check ending.Check) error {
	if end.Under("", check) == ending.Forbidden {
		return end.Err()
	}
	return nil
}

type fixture struct {
	*Shell
	t    *testing.T
	mode Mode
}

func start(ctx context.Context, t *testing.T, funcs map[string]func(context.Context, *FuncCall) (int, error)) *fixture {
	t.Helper()
	programs := map[string]Program{}
	for name := range roles {
		programs[name] = Program{Path: must(os.Executable()), Name: name, Env: []string{"GORACE=atexit_sleep_ms=0", "GOCOVERDIR=" + os.TempDir()}}
	}
	for name, f := range funcs {
		programs[name] = Program{Func: func(ctx context.Context, call *FuncCall) (ending.Ending, error) {
			exit, err := f(ctx, call)
			return ending.Ending{Status: exit}, err
		}}
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	t.Cleanup(cancel)
	dir := t.TempDir()
	s := New(ctx, Config{
		Dir: dir, Env: []string{"PATH=" + os.Getenv("PATH"), "TMPDIR=" + t.TempDir(), "HOME=" + dir}, Programs: programs, OutputLimit: 1 << 20,
	})
	t.Cleanup(func() { _ = s.Close() })
	return &fixture{Shell: s, t: t, mode: Mode{Judge: judge}}
}

func (f *fixture) try(command string) (transcript.Run, error) {
	cmd, err := Parse(command)
	if err != nil {
		return transcript.Run{}, err
	}
	return f.Run(cmd, f.mode)
}

// want runs a command and compares its result, given as stdout, then "!" and stderr, then "[N]".
func (f *fixture) want(command, want string) {
	f.t.Helper()
	run, err := f.try(command)
	assert.NilError(f.t, err, command)
	assert.Equal(f.t, spell(run), want, command)
}

func spell(run transcript.Run) string {
	text := run.Stdout
	if run.Stderr != "" {
		text += "!" + run.Stderr
	}
	if run.Exit != 0 {
		text += fmt.Sprintf("[%d]", run.Exit)
	}
	return text
}
