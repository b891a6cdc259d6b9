package tapecase_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/trigate/trigate/internal/engine"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/format/beside"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/render"
	"github.com/trigate/trigate/internal/result/verdict"
	"github.com/trigate/trigate/internal/runtime/function"
	"github.com/trigate/trigate/internal/runtime/tri"
	"github.com/trigate/trigate/internal/tape/tapecase"
)

// A project is a suite of one case, and the server that its tape is recorded from.
type project struct {
	*testing.T
	dir, file string
	server    *httptest.Server
	requests  atomic.Int64

	env   []string
	setup func(runner.Call) (runner.Call, error)
	wrap  func(runner.Runtime) runner.Runtime
	bind  func(*tri.Bindings) // if set, the case runs in the embedded runtime, and else in fetchAll
}

func newProject(t *testing.T, file, source string) *project {
	t.Helper()
	p := &project{T: t, dir: t.TempDir(), file: file}
	p.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		n := p.requests.Add(1)
		if r.URL.Path == "/drop" {
			panic(http.ErrAbortHandler)
		}
		fmt.Fprintf(w, "%d http://%s%s", n, r.Host, r.URL.RequestURI())
	}))
	t.Cleanup(p.server.Close)
	p.env = []string{"REAL=" + p.server.URL}
	p.write(file, source)
	return p
}

func (p *project) write(name, content string) {
	if err := os.WriteFile(filepath.Join(p.dir, name), []byte(content), 0o666); err != nil {
		p.Fatal(err)
	}
}

func (p *project) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(p.dir, name)) // a missing file is empty
	return string(data)
}

func (p *project) edit(name, from, to string) {
	p.Helper()
	if !strings.Contains(p.read(name), from) {
		p.Fatalf("%s has no %q:\n%s", name, from, p.read(name))
	}
	p.write(name, strings.Replace(p.read(name), from, to, 1))
}

func fetch(url string) string {
	response, err := http.Get(url)
	if err != nil {
		return "no answer"
	}
	defer response.Body.Close() //nolint:errcheck // only read
	body, _ := io.ReadAll(response.Body)
	return string(body)
}

// fetchAll gets each argument, and ignores whatever goes wrong. It prints all but those
// that end in #quiet.
func fetchAll(_ context.Context, call runner.Call) (runner.Result, error) {
	dir, err := call.Work.Dir()
	for _, url := range call.Args {
		if url == "hold" {
			return runner.Result{}, &verdict.HoldError{Cause: "no camera"}
		}
		if answer := fetch(strings.ReplaceAll(url, "WORK", dir)); !strings.HasSuffix(url, "#quiet") {
			fmt.Fprintln(call.Stdout, answer)
		}
	}
	return runner.Result{}, err
}

// run runs the case with flags such as "record update", and checks its verdict and report.
func (p *project) run(flags string, want verdict.Verdict, parts ...string) {
	p.Helper()
	mode := tapecase.Mode{Record: strings.Contains(flags, "record"), Command: "RECORD"}
	cfg := engine.Config{Dir: p.dir, Format: beside.Format{}, Update: strings.Contains(flags, "update"), Run: runner.Options{
		Runtime: function.New(fetchAll), Tapes: &tapecase.Suite{Mode: mode}, Env: p.env, Setup: p.setup,
	}}
	if p.bind != nil {
		cfg.Run.Runtime = &tri.Runtime{Bind: p.bind}
	}
	if p.wrap != nil {
		cfg.Run.Runtime = p.wrap(cfg.Run.Runtime)
	}
	var report string
	summary, err := engine.Run(p.Context(), cfg, func(_ outcome.ID, judge func() outcome.Outcome) {
		out := judge()
		report += render.Outcome(&out)
		for _, b := range out.Blocks {
			report += render.Block(b)
		}
	})
	if err != nil || summary.Verdict != want {
		p.Fatalf("%q: got %v, %v, want %v:\n%s", flags, summary.Verdict, err, want, report)
	}
	for _, part := range parts {
		if !strings.Contains(report, part) {
			p.Fatalf("%q: want %q in:\n%s", flags, part, report)
		}
	}
}

func (p *project) wantRequests(n int64) {
	p.Helper()
	if got := p.requests.Load(); got != n {
		p.Fatalf("the real server got %d requests, want %d", got, n)
	}
}

func (p *project) wantNowhere(text string) {
	p.Helper()
	entries, _ := os.ReadDir(p.dir)
	for _, entry := range entries {
		if strings.Contains(p.read(entry.Name()), text) {
			p.Fatalf("%s contains %s:\n%s", entry.Name(), text, p.read(entry.Name()))
		}
	}
}
