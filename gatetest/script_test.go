package gatetest_test

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/trigate/trigate/gatetest"
	"github.com/trigate/trigate/internal/cli"
	"github.com/trigate/trigate/internal/gotest"
)

// The scripts in testdata/script run this test binary under the name gotest. It
// is then a user's test binary, whose TestGate runs the suite in suite.json.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"gotest": func() { os.Exit(goTest(m)) },
		"tri":    func() { os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) },
		"probe":  func() { os.Exit(probe(os.Args[1:])) },
	})
}

func goTest(m *testing.M) int {
	must := func(err error) {
		if err != nil {
			panic(err)
		}
	}
	must(flag.Set("test.run", "^TestGate$"))
	shared := os.Getenv("GOCOVERDIR")
	if shared == "" {
		return m.Run()
	}
	// As it ends, a test binary reads all counters in its directory. Those of the other runs are hundreds.
	own, err := os.MkdirTemp(shared, "")
	must(errors.Join(err, flag.Set("test.gocoverdir", own)))
	exit := m.Run()
	files, err := os.ReadDir(own)
	must(err)
	for _, file := range files {
		must(os.Rename(filepath.Join(own, file.Name()), filepath.Join(shared, file.Name())))
	}
	return exit
}

func TestGate(t *testing.T) {
	if filepath.Base(os.Args[0]) != "gotest" {
		gatetest.Run(t, gatetest.Suite{Dir: "../testdata/shop"})
		return
	}
	var spec struct {
		gatetest.Suite
		Command, Build, ModulePath []string
		Func, Wrap, Sort, Server   bool
	}
	if data, err := os.ReadFile("suite.json"); err == nil {
		if err := json.Unmarshal(data, &spec); err != nil {
			t.Fatal(err)
		}
	}
	switch {
	case spec.Command != nil:
		spec.Runtime = gatetest.Command(spec.Command[0], spec.Command[1:]...)
	case spec.Build != nil:
		spec.Runtime = gatetest.Build(spec.Build[0], spec.Build[1:]...)
	case spec.Func:
		spec.Runtime = gatetest.Func(obey)
	case spec.ModulePath != nil:
		spec.Runtime = gatetest.Tri{ModulePath: spec.ModulePath}
	}
	if spec.Wrap {
		spec.Runtime = announced{spec.Runtime}
	}
	if spec.Sort {
		spec.Runtime = sorted{spec.Runtime}
	}
	if os.Getenv(wrapVariable) != "" {
		spec.Runtime = passThrough{cmp.Or[gatetest.Runtime](spec.Runtime, gatetest.Tri{})}
	}
	if spec.Server {
		spec.Setup = serveCounter
	}
	gatetest.Run(t, spec.Suite)
}

func TestScripts(t *testing.T) { runScripts(t, false) }

// A wrapper that changes nothing must give the same results as its runtime. The
// scripts use every header key, and all four runtimes.
func TestScriptsWithAWrapper(t *testing.T) { runScripts(t, true) }

const wrapVariable = "WRAP_THE_RUNTIME"

type passThrough struct{ inner gatetest.Runtime }

func (p passThrough) Unwrap() gatetest.Runtime { return p.inner }

func (p passThrough) Run(ctx context.Context, inv *gatetest.Invocation) (int, error) {
	return p.inner.Run(ctx, inv)
}

func runScripts(t *testing.T, wrapped bool) {
	t.Helper()
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("the scripts need sh")
	}
	out, err := exec.CommandContext(t.Context(), "go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		Condition: func(name string) (bool, error) {
			switch name {
			case "race":
				return gotest.Race, nil
			case "root":
				return os.Geteuid() == 0, nil
			}
			return false, fmt.Errorf("unknown condition %q", name)
		},
		Setup: func(env *testscript.Env) error {
			env.Setenv("GOCACHE", strings.TrimSpace(string(out)))
			env.Setenv("GOFLAGS", "-buildvcs=false")
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			env.Setenv("HOME", filepath.Join(env.WorkDir, ".home"))
			if wrapped {
				env.Setenv(wrapVariable, "1")
			}
			return nil
		},
	})
}

var calls, inPool atomic.Int64

// released is closed by the order release.
var released = make(chan struct{})

// obey is a Func that does what each of its arguments says.
func obey(ctx context.Context, inv *gatetest.Invocation) (exit int, err error) {
	for _, order := range inv.Args {
		switch verb, text, _ := strings.Cut(order, ":"); verb {
		case "out":
			fmt.Fprint(inv.Stdout, text)
		case "err":
			fmt.Fprint(inv.Stderr, text)
		case "exit":
			_, err = fmt.Sscan(text, &exit)
		case "cat":
			_, err = io.Copy(inv.Stdout, inv.Stdin)
		case "self":
			fmt.Fprintf(inv.Stdout, "%s %s %d %q %q\n", inv.Path, inv.Case, len(inv.Source), inv.Env, inv.Arguments.Keys())
		case "dir":
			text, err = inv.Dir()
			fmt.Fprintln(inv.Stdout, text)
		case "count":
			fmt.Fprintln(inv.Stdout, calls.Add(1))
		case "alone": // stays in its pool until a case outside it has run, and fails if it has company
			inPool.Add(1)
			<-released
			exit = int(inPool.Add(-1))
		case "release":
			close(released)
		case "meet": // returns only if two cases run at once
			for calls.Add(1); calls.Load() < 2 && ctx.Err() == nil; {
				time.Sleep(time.Millisecond)
			}
		case "flood":
			for chunk := make([]byte, 1<<20); ctx.Err() == nil; {
				_, _ = inv.Stdout.Write(chunk) // the case must end although this ignores the error
			}
		case "cleanup":
			inv.Cleanup(func() { panic(text) })
		default:
			return 0, misbehave(verb, text)
		}
	}
	return exit, err
}

func misbehave(how, text string) error {
	switch how {
	case "hold":
		return fmt.Errorf("wrapped: %w", gatetest.Hold(text))
	case "panic":
		panic(text)
	case "goexit":
		runtime.Goexit()
	case "race":
		done := make(chan struct{})
		go func() { text += "1"; close(done) }()
		text += "2"
		<-done
		return nil
	case "hang":
		select {}
	}
	return errors.New(text)
}

// announced is a user's runtime around one of ours.
type announced struct{ gatetest.Runtime }

func (r announced) Run(ctx context.Context, inv *gatetest.Invocation) (int, error) {
	fmt.Fprintln(inv.Stderr, "running", inv.Case)
	inv.Args = append(inv.Args, "added")
	return r.Runtime.Run(ctx, inv)
}

// serveCounter is a Setup that starts a server with a state of its own for each case.
func serveCounter(inv *gatetest.Invocation) error {
	if inv.Case == "no-port" {
		return gatetest.Hold("no port is free")
	}
	var hits atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "request %d: http://%s%s\n", hits.Add(1), r.Host, r.URL)
	}))
	inv.Cleanup(server.Close)
	inv.Scrub(server.URL, "$URL")
	inv.Env = append(inv.Env, "URL="+server.URL)
	inv.Stdin = strings.NewReader("from Setup\n")
	inv.Args = append([]string{"get"}, inv.Args...)
	return nil
}

// probe is a Go program for the scripts' suites to run.
func probe(args []string) int {
	switch args[0] {
	case "get":
		response, err := http.Get(args[1])
		if err == nil {
			_, err = io.Copy(os.Stdout, response.Body)
			err = errors.Join(err, response.Body.Close())
		}
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
			return 1
		}
	case "panic":
		panic("on purpose")
	case "spell":
		dir, _ := os.Getwd() // the transcript would show a failure
		inJSON, _ := json.Marshal(dir)
		fmt.Printf("%q %s %v ?dir=%s\n", dir, inJSON, &url.URL{Scheme: "file", Path: dir}, url.QueryEscape(dir))
	case "grow":
		for used := [][]byte{}; len(used) < 2000; {
			used = append(used, []byte(strings.Repeat("x", 1<<20)))
		}
	default:
		fmt.Printf("%q\n", args)
	}
	return 0
}
