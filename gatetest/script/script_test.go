package script

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	scriptruntime "github.com/trigate/trigate/internal/runtime/script"
)

// The tests start this binary again in a scratch directory, where it has one test,
// which runs the scripts in testdata as the variable SUITE says.
func TestMain(m *testing.M) {
	commands := map[string]func(){"tool": tool}
	if os.Getenv("SUITE") != "" {
		testscript.Main(inner{}, commands)
	}
	testscript.Main(m, commands)
}

type inner struct{}

func (inner) Run() int {
	testing.Main(regexp.MatchString, []testing.InternalTest{{Name: "TestSuite", F: innerSuite}}, nil, nil)
	return 0
}

func innerSuite(t *testing.T) { //nolint:thelper // it is a test
	scriptruntime.JobGrace = 50 * time.Millisecond
	has := func(word string) bool { return slices.Contains(strings.Fields(os.Getenv("SUITE")), word) }
	p := testscript.Params{
		Dir: "testdata", UpdateScripts: has("UpdateScripts"), RequireExplicitExec: has("explicit"), ContinueOnError: has("continue"),
		Setup: func(env *testscript.Env) error {
			if _, ok := env.T().(testing.TB); !ok {
				return errors.New("Env.T is no testing.TB")
			}
			env.Setenv("OUTSIDE", os.Getenv("OUTSIDE"))
			env.Setenv("VALUE", os.Getenv("VALUE"))
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			env.Values["t"] = env.T()
			return nil
		},
		Condition: func(name string) (bool, error) { return os.Getenv("ON") == name, nil },
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"say":    func(ts *testscript.TestScript, _ bool, args []string) { fmt.Fprintln(ts.Stdout(), ts.Name(), args) },
			"errorf": func(ts *testscript.TestScript, _ bool, _ []string) { ts.Value("t").(testing.TB).Errorf("own error") },
			"fatalf": func(ts *testscript.TestScript, _ bool, _ []string) { ts.Value("t").(testing.TB).Fatalf("own fatal") },
		},
	}
	if has("WorkdirRoot") {
		p.WorkdirRoot, _ = filepath.Abs("testdata")
	}
	if has("files") {
		p.Dir, p.Files = "", append([]string{}, strings.Fields(os.Getenv("FILES"))...)
	}
	if has("testscript") {
		testscript.Run(t, p)
		return
	}
	options := []Option{Variant(os.Getenv("VARIANT"))}
	if has("statuses") {
		options = append(options, Statuses)
	}
	if has("output") {
		options = append(options, Output)
	}
	if text, err := os.ReadFile("testdata/suite.keys"); err == nil {
		options = append(options, Header{Match: strings.Fields(os.Getenv("MATCH")), Text: string(text)})
	}
	Run(t, p, options...)
}

// tool does what each of its arguments says, in turn.
func tool() {
	for _, arg := range os.Args[1:] {
		switch verb, value, _ := strings.Cut(arg, "="); verb {
		case "out":
			fmt.Println(value)
		case "part":
			fmt.Print(value)
		case "err":
			fmt.Fprintln(os.Stderr, value)
		case "cat":
			_, _ = io.Copy(os.Stdout, os.Stdin)
		case "pid":
			fmt.Println("pid", os.Getpid())
		case "now":
			fmt.Println(time.Now().Format(time.RFC3339))
		case "port":
			fmt.Printf("at 127.0.0.1:%d\n", 2000+os.Getpid()%60000)
		case "env":
			fmt.Println(os.Getenv(value))
		case "get":
			get(value)
		case "touch":
			// By a rename, since a script may kill this process as soon as the file is there.
			draft := value + "." + strconv.Itoa(os.Getpid())
			_ = os.WriteFile(draft, fmt.Append(nil, os.Getpid()), 0o666)
			_ = os.Rename(draft, value)
		case "outlive": // the process that has touched that file
			for !isGone(value) {
				time.Sleep(time.Millisecond)
			}
		case "exit":
			status, _ := strconv.Atoi(value)
			os.Exit(status)
		case "panic":
			panic("boom")
		case "die":
			self, _ := os.FindProcess(os.Getpid())
			_ = self.Kill()
			time.Sleep(time.Hour)
		case "deaf":
			signal.Ignore(syscall.SIGINT, syscall.SIGQUIT)
		case "hang":
			time.Sleep(10 * time.Minute)
		case "alone": // fails if another process is here at the same time
			if os.Mkdir(value, 0o777) != nil {
				os.Exit(1)
			}
			time.Sleep(20 * time.Millisecond)
			_ = os.Remove(value)
		case "spawn", "daemon": // the first shares its output with the child
			child := exec.Command("tool", "deaf", "hang")
			if verb == "spawn" {
				child.Stdout = os.Stdout
			}
			_ = child.Start()
			_ = os.WriteFile(value, fmt.Append(nil, child.Process.Pid), 0o666)
		case "await":
			for _, err := os.Stat(value); err != nil; _, err = os.Stat(value) {
				time.Sleep(time.Millisecond)
			}
		}
	}
}

// get prints the answer to a request, which has the variable VALUE as its credentials.
func get(url string) {
	request, _ := http.NewRequest(http.MethodGet, url+"?key="+os.Getenv("VALUE"), nil)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		os.Exit(1)
	}
	_, _ = io.Copy(os.Stdout, response.Body)
	_ = response.Body.Close()
}

// isGone reports whether the process whose number is in a file has been waited for.
func isGone(file string) bool {
	text, _ := os.ReadFile(file)
	pid, err := strconv.Atoi(string(text))
	if err != nil {
		return false
	}
	process, err := os.FindProcess(pid)
	return err != nil || process.Signal(syscall.Signal(0)) != nil
}

// A sandbox is a directory with scripts.
type sandbox struct {
	t         *testing.T
	dir, temp string
	pending   string
}

// newSandbox takes the names and the texts of files in testdata.
func newSandbox(t *testing.T, files ...string) *sandbox {
	t.Helper()
	t.Parallel()
	s := &sandbox{t, t.TempDir(), t.TempDir(), t.TempDir()}
	for pair := range slices.Chunk(files, 2) {
		s.write(pair[0], pair[1])
	}
	return s
}

func (s *sandbox) path(name string) string { return filepath.Join(s.dir, "testdata", name) }

func (s *sandbox) write(name, text string) {
	s.t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(s.path(name)), 0o777), os.WriteFile(s.path(name), []byte(text), 0o666)); err != nil {
		s.t.Fatal(err)
	}
}

const absent = "<absent>"

func (s *sandbox) read(name string) string {
	data, err := os.ReadFile(s.path(name))
	if err != nil {
		return absent
	}
	return string(data)
}

func (s *sandbox) has(name, want string) {
	s.t.Helper()
	if got := s.read(name); got != want {
		s.t.Errorf("%s has:\n%s\nwant:\n%s", name, got, want)
	}
}

// run runs the suite. The words of line are flags, variables, and the words of SUITE.
// The output must have each of the texts, but none of those that start with a !.
func (s *sandbox) run(exit int, line string, texts ...string) string {
	s.t.Helper()
	self, err := os.Executable()
	if err != nil {
		s.t.Fatal(err)
	}
	cmd := exec.Command(self, "-test.parallel=2")
	cmd.Dir = s.dir
	cmd.Env = slices.DeleteFunc(os.Environ(), func(pair string) bool { return strings.HasPrefix(pair, "GATE_") })
	cmd.Env = append(cmd.Env, "SUITE=- "+line, "OUTSIDE="+s.dir, "GATE_PENDING="+s.pending,
		"TMPDIR="+s.temp, "TMP="+s.temp, "GOTMPDIR=", "GORACE=atexit_sleep_ms=0")
	for word := range strings.FieldsSeq(line) {
		if word[0] == '-' {
			cmd.Args = append(cmd.Args, word)
		} else if strings.Contains(word, "=") {
			cmd.Env = append(cmd.Env, strings.ReplaceAll(word, ",", " "))
		}
	}
	data, _ := cmd.CombinedOutput()
	out := strings.ReplaceAll(string(data), `testdata\`, "testdata/")
	if got := cmd.ProcessState.ExitCode(); got != exit {
		s.t.Fatalf("%s: exit %d, want %d:\n%s", line, got, exit, out)
	}
	for _, text := range append(texts, "!trigate:") {
		if sought, unwanted := strings.CutPrefix(text, "!"); strings.Contains(out, sought) == unwanted {
			s.t.Errorf("%s: the output does not meet %q:\n%s", line, text, out)
		}
	}
	// testing.Main exits before testscript.Main can remove its own directory.
	if left, _ := filepath.Glob(filepath.Join(s.temp, "go-test-script*")); len(left) > 0 && !strings.Contains(line, "-testwork") && !strings.Contains(line, "keep") {
		s.t.Errorf("%s left %s", line, left)
	}
	return out
}
