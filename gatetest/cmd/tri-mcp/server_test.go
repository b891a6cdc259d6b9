package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// bin contains tri and tri-mcp, built from this checkout.
var bin string

func TestMain(m *testing.M) {
	var err error
	bin, err = os.MkdirTemp("", "tri-mcp-")
	for _, dir := range []string{".", "../tri"} {
		build := exec.Command("go", "build", "-C", dir, "-o", bin+string(filepath.Separator))
		build.Stderr = os.Stderr
		if err == nil {
			err = build.Run()
		}
	}
	status := 1
	if err == nil {
		status = m.Run()
	} else {
		fmt.Fprintln(os.Stderr, "cannot build the programs:", err)
	}
	_ = os.RemoveAll(bin)
	os.Exit(status)
}

// inProject returns a command that runs in a new copy of testdata/project.txtar.
func inProject(t *testing.T, program string, args ...string) *exec.Cmd {
	t.Helper()
	archive, err := os.ReadFile("testdata/project.txtar")
	goCache, cacheErr := exec.CommandContext(t.Context(), "go", "env", "GOCACHE").Output()
	if err != nil || cacheErr != nil {
		t.Fatal(err, cacheErr)
	}
	dir := t.TempDir()
	for _, part := range strings.Split("\n"+string(archive), "\n-- ")[1:] {
		name, content, _ := strings.Cut(part, " --\n")
		file := filepath.Join(dir, name)
		if os.MkdirAll(filepath.Dir(file), 0o777) != nil || os.WriteFile(file, []byte(strings.TrimSuffix(content, "\n")+"\n"), 0o666) != nil {
			t.Fatal("cannot write ", file)
		}
	}
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "PATH="+bin+string(filepath.ListSeparator)+os.Getenv("PATH"), "GOFLAGS=-buildvcs=false",
		"GOCACHE="+strings.TrimSpace(string(goCache)), "XDG_CACHE_HOME="+t.TempDir(), "GATE_UPDATE=1")
	return cmd
}

func connect(t *testing.T) (*mcp.ClientSession, *exec.Cmd) {
	t.Helper()
	cmd := inProject(t, filepath.Join(bin, "tri-mcp"))
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: cmd}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return session, cmd
}

// call returns the result of "TOOL ARGUMENTS" as JSON with sorted keys, or the tool's error.
func call(t *testing.T, session *mcp.ClientSession, request string) string {
	t.Helper()
	tool, arguments, _ := strings.Cut(request, " ")
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	if err != nil {
		t.Fatal(err)
	}
	if result.IsError {
		return "error: " + result.Content[0].(*mcp.TextContent).Text
	}
	text, _ := json.Marshal(result.StructuredContent)
	return string(text)
}

func TestTools(t *testing.T) {
	t.Parallel()
	session, cmd := connect(t)
	if err := os.Symlink(t.TempDir(), filepath.Join(cmd.Dir, "link")); err != nil {
		t.Skip("needs symbolic links: ", err)
	}
	absolute, _ := json.Marshal(filepath.Join(cmd.Dir, "testdata", "good"))
	for _, c := range []struct{ request, want string }{
		{`test {}`, `"pass":1.*"verdict":"pass"}$`},
		{`test {"paths":["testdata/good/..."],"run":"Abs"}`, `"pass":1.*"verdict":"pass"}$`},
		{`test {"paths":[` + string(absolute) + `]}`, `no camera.*"verdict":"hold"}$`},
		{`test {"paths":["testdata/good"],"run":"Nothing"}`, `"cause":"no test ran".*"verdict":"fail"}$`},
		{`test {"paths":["testdata/broken"]}`, `"cause":"build failed.*"file":"testdata/broken/a_test.go","line":3.*undefined: missing.*"verdict":"fail"}$`},
		{`test {"paths":["cases"]}`, `no Go files.*"verdict":"fail"}$`},
		{`test {"kind":"tri","paths":["cases/sum_test.tri"]}`, `"pass":1.*"verdict":"pass"}$`},
		{`test {"kind":"tri","paths":["testdata/good"]}`, `"verdict":"fail"}$`},
		{`test {"kind":"console","paths":["guide"]}`, `"pass":1.*"verdict":"pass"}$`},

		// The server runs under GATE_UPDATE=1, and still records nothing.
		{`pending_changes {}`, `^{"verdict":"pass"}$`},
		{`test {"kind":"tri","paths":["cases"]}`, `"file":"cases/hello.expected".*"verdict":"fail"}$`},
		{`pending_changes {}`, `"count":1,.*\+hello.*"verdict":"fail"}$`},
		{`pending_changes {"paths":["testdata/good"]}`, `^{"verdict":"pass"}$`},
		{`test {"kind":"tri","paths":["cases"]}`, `"verdict":"fail"}$`},

		{`mutate {"paths":["abs"]}`, `"missed":\[.*"fate":"survived","file":"abs/abs.go","line":4.*"score":.*"verdict":"fail"}$`},
		{`mutate {"paths":["abs"],"minScore":1}`, `"verdict":"pass"}$`},
		{`mutate {"paths":["abs"],"since":"nothing"}`, `"verdict":"fail"}$`},
		{`mutate {"revert":true}`, `^error: revert needs since`},
		{`mutate {"revert":true,"since":"nothing"}`, `^{"cause":"--since nothing: .*"verdict":"fail"}$`},

		{`gate {}`, `"verdict":"pass"}$`},
		{`gate {"targets":["good","camera"]}`, `"stands":true.*"verdict":"hold"}$`},
		{`gate {"targets":["deep"],"force":true}`, `^{"cause":"bad: exit status 1","leaves":\[[^}]*"tail":\["it broke"\].*"verdict":"fail"}$`},
		{`gate {"plan":"go.mod"}`, `gave no result.*starts a plan.*"verdict":"fail"}$`},

		// Nothing from the client is a flag, a subcommand or a path that leads outside.
		{`test {"paths":["-update"]}`, `no Go files in [^"]*-update.*"verdict":"fail"}$`},
		{`test {"paths":["testdata/good"],"run":"-exec=true"}`, `"cause":"no test ran"`},
		{`gate {"targets":["--list"]}`, `reaches no leaf.*"verdict":"fail"}$`},
		{`gate {"targets":["verify"]}`, `reaches no leaf.*"verdict":"fail"}$`},
		{`pending_changes {"paths":["--accept=all"]}`, `^error: the path "--accept=all" cannot be used`},
		{`mutate {"since":"--output=x"}`, `^error: since is`},
		{`test {"paths":["net/http"]}`, `^error: the path "net/http" cannot be used`},
		{`test {"paths":["good/../../..."]}`, `^error: .* is not inside`},
		{`test {"paths":["/..."]}`, `^error: .* is not inside`},
		{`gate {"plan":"/gate.plan"}`, `^error: .* is not inside`},
		{`mutate {"paths":["link"]}`, `^error: .* escapes`},
		{`test {"kind":"rust"}`, `^error: the kind is "rust"`},
		{`test {"update":true}`, `^error: .*update`},
	} {
		if got := call(t, session, c.request); !regexp.MustCompile(c.want).MatchString(got) {
			t.Errorf("%s\n got %.1500s\nwant %s", c.request, got, c.want)
		}
	}
}

func TestResultsAreBounded(t *testing.T) {
	t.Parallel()
	session, _ := connect(t)
	got := call(t, session, `test {"paths":["testdata/noisy"]}`)
	if len(got) > 48<<10 || !strings.Contains(got, `"omitted":30`) || !strings.Contains(got, `"fail":50`) {
		t.Errorf("got %d bytes: %.500s", len(got), got)
	}
}

func TestStatusAndDocumentMustAgree(t *testing.T) {
	for _, said := range []string{"", fail, hold} {
		o := Outcome{Verdict: pass}
		o.confirm(said, "")
		if o.Verdict != fail {
			t.Errorf("exit 0 with the verdict %q is a %s", said, o.Verdict)
		}
	}
}

func TestTypeScriptClient(t *testing.T) {
	t.Parallel()
	modules := os.Getenv("MCP_SDK_DIR")
	if modules == "" {
		t.Skip("needs npm's @modelcontextprotocol/sdk, installed in the directory MCP_SDK_DIR")
	}
	script, err := filepath.Abs("testdata/client.mjs")
	if err != nil {
		t.Fatal(err)
	}
	if out, err := inProject(t, "node", script, modules, "tri-mcp").CombinedOutput(); err != nil || string(out) != "ok\n" {
		t.Errorf("%v\n%s", err, out)
	}
}
