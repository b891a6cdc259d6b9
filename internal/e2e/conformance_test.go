package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"gotest.tools/v3/assert"
	"gotest.tools/v3/icmd"

	"github.com/trigate/trigate/internal/keys"
)

// A way is a way in: a column of the table in conformance_table_test.go.
type way struct {
	name   string   // of its directory, and of its test in testdata/conformance if it has one
	family string   // ways of one family have the same refusals
	entry  []string // what users call, as entryPoints names it
	write  func(r *row) (extension, source, expected string)
}

var ways = []way{
	{"TestBuild", "process", []string{"gatetest.Run", "gatetest.Build", "gatetest.BuildWith"}, caseFile},
	{"TestCommand", "process", []string{"gatetest.Command"}, caseFile},
	{goldenWay, "process", []string{"gatetest.Run"}, caseFile},
	{"TestFunc", "func", []string{"gatetest.Func"}, caseFile},
	{"TestTri", "tri", []string{"gatetest.Tri"}, triFile},
	{"TestConsole", "console", []string{"console.Shell"}, consoleFile},
	{"TestScript", "script", []string{"script.Run"}, scriptFile},
	{"TriTestTri", "tri", []string{"tri.main"}, triFile},
	{"TriTestConsole", "console", []string{"tri.main"}, consoleFile},
}

// goldenWay has its expectations in the raw files of Suite.Golden.
const goldenWay = "TestGolden"

// notWays are the entry points that judge no case by themselves. Neither is an assertion of package golden
// a way in, be it with a file or Inline: it gets bytes from the user's test, and has no program, status or keys.
var notWays = []string{
	"tri-mcp.main",    // it starts go test and tri
	"tri-screen.main", // it emulates a terminal for console cases
}

func (w way) reason(in reasons) string { return cmp.Or(in[w.name], in[w.family]) }

// TestConformance runs each row by every way in, first as an update and then as CI would.
func TestConformance(t *testing.T) {
	m := newModule(t, nil)
	assert.NilError(t, os.CopyFS(m.dir, os.DirFS("testdata/conformance")))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "pong") // the case fails without it
	}))
	defer server.Close()
	bin := filepath.Join(m.dir, "bin")
	m.env = append(m.env, "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"),
		"TOKEN=tk-4f9a27c1e8b35d60", "OTHER=ot-77b0c3d9e1f24a58", "PIN=pn-5d60e8b34f9a", "GATE_PENDING=off")
	m.sh(0, "go build -o bin/ ./prog "+modulePath+"/gatetest/cmd/tri")

	rows := slices.Concat(endingRows, keyRows)
	expectations := map[string]string{} // the file of each cell
	for _, w := range ways {
		m.write(w.name+"/data.in", "data")
		m.write(w.name+"/pinned.tape", read(t, checkout(t), "internal/tape/testdata/v2.tape"))
		for _, r := range rows {
			if w.reason(r.cannot) == "" {
				r.keys = strings.ReplaceAll(r.keys, "SERVER", server.URL)
				expectations[w.name+"/"+r.name] = m.writeCell(w, &r)
			}
		}
	}
	updated := m.runWays("-update -gate.record", "--update --record")
	server.Close()
	checked := m.runWays("", "")

	for _, r := range rows {
		for _, w := range ways {
			name := w.name + "/" + r.name
			if path := expectations[name]; path != "" {
				if problem := r.problem(w, updated[name], checked[name], m.storedBy(w, path)); problem != "" {
					t.Errorf("%s: %s\n%s", name, problem, updated[name].report)
				}
			}
		}
	}
}

// storedBy returns what a cell has stored, with raw files laid out as a transcript is.
func (m *module) storedBy(w way, path string) string {
	content := func(path string) string {
		data, _ := os.ReadFile(filepath.Join(m.dir, path)) // a red cell has none
		return string(data)
	}
	if w.name != goldenWay {
		return content(path)
	}
	return "exit=" + content(path+".exit") + "\n" + content(path+".err") + "\n" + content(path+".out") + "\n"
}

// problem says how a cell departs from its row, or is "".
func (r *row) problem(w way, updated, checked cell, stored string) string {
	want, says := r.want, r.says
	exception := cmp.Or(w.reason(r.refused), w.reason(r.differs))
	if w.name == goldenWay {
		exception = cmp.Or(exception, notInRawFiles[r.name])
	}
	if exception != "" {
		want, says = "fail", exception
	}
	if mark := w.reason(r.marks); mark != "" {
		if !strings.Contains(stored, mark) || !strings.Contains(stored, says) {
			return fmt.Sprintf("%q or %q is not recorded in:\n%s", mark, says, stored)
		}
		want, says = "pass", ""
	}
	first, second := cmp.Or(updated.verdict, "unselected"), cmp.Or(checked.verdict, "unselected")
	status := regexp.MustCompile(fmt.Sprintf(`(?m)^(exit=%d|\[exit %[1]d\])$`, r.status))
	switch {
	case first != want || second != want:
		return fmt.Sprintf("the update is %s and the run after it %s, want %s", first, second, want)
	case !strings.Contains(updated.report, says):
		return fmt.Sprintf("the report lacks %q", says)
	case exception != "":
		return ""
	case strings.Contains(updated.report, "cannot be honoured"):
		return "the table has no reason for this refusal"
	case r.records != "" && !strings.Contains(stored, "\n"+r.records+"\n"):
		return fmt.Sprintf("no %q is recorded in:\n%s", r.records, stored)
	case r.status != 0 && !status.MatchString(stored):
		return fmt.Sprintf("the status %d is not recorded in:\n%s", r.status, stored)
	}
	return ""
}

// A cell is what became of a row by one way in.
type cell struct{ verdict, report string }

// runWays runs all cells, with these flags for go test and for tri test, and returns them by WAY/ROW.
func (m *module) runWays(goFlags, triFlags string) map[string]cell {
	m.t.Helper()
	cells := map[string]cell{}
	// Each command has what its tests' names lack in front.
	commands := map[string]string{
		"":                "go test -json -parallel 4 . " + goFlags,
		"TriTestTri/":     "tri test --json --jobs 4 TriTestTri " + triFlags,
		"TriTestConsole/": "tri test --json --jobs 4 --console TriTestConsole " + triFlags,
	}
	cellName := regexp.MustCompile(`^\w+/[\w-]+`)
	for prefix, command := range commands {
		result := icmd.RunCmd(icmd.Command("sh", "-c", command), icmd.Dir(m.dir), icmd.WithEnv(m.env...))
		result.Assert(m.t, icmd.Expected{ExitCode: 1, Out: "gate.verdict"})
		for line := range strings.Lines(result.Stdout()) {
			var e struct{ Test, Key, Value, Output string }
			assert.NilError(m.t, json.Unmarshal([]byte(line), &e), line)
			name := cellName.FindString(prefix + e.Test)
			c := cells[name]
			c.report += e.Output
			if e.Key == "gate.skip" {
				c.verdict = "skip"
			}
			if e.Key == "gate.verdict" && (c.verdict == "" || e.Value != "pass") {
				c.verdict = e.Value
			}
			cells[name] = c
		}
	}
	return cells
}

// writeCell writes a row's case for one way in, and returns the file of its expectation.
func (m *module) writeCell(w way, r *row) string {
	m.t.Helper()
	extension, source, expected := w.write(r)
	base := w.name + "/" + r.name
	m.write(base+extension, source)
	if extension == ".md" {
		return base + extension
	}
	if w.name == goldenWay {
		exit, stderr, stdout := r.beforehand()
		for suffix, content := range map[string]string{".exit": exit, ".err": stderr, ".out": stdout} {
			if content != "" {
				m.write(base+suffix, content)
			}
		}
		return base
	}
	if expected != "" {
		m.write(base+".expected", expected)
	}
	return base + ".expected"
}

// values returns what the program's words of that name have after their =.
func (r *row) values(name string) (values []string) {
	for word := range strings.FieldsSeq(r.does) {
		if escaped, ok := strings.CutPrefix(word, name+"="); ok {
			value, _ := url.QueryUnescape(escaped) // the program fails on a bad one
			values = append(values, value)
		}
	}
	return values
}

// beforehand returns the result that is stored before any update, with "" for the status if none is.
func (r *row) beforehand() (exit, stderr, stdout string) {
	if r.wantedOut != "" {
		return "0", "", r.wantedOut + "\n"
	}
	if !r.stored {
		return "", "", ""
	}
	for _, text := range r.values("err") {
		stderr += text + "\n"
	}
	return cmp.Or(strings.Join(r.values("exit"), ""), "0"), stderr, ""
}

func (r *row) transcript() string {
	exit, stderr, stdout := r.beforehand()
	if exit == "" {
		return ""
	}
	if stdout != "" {
		stdout = "-- stdout --\n" + stdout
	}
	return "exit=" + exit + "\n" + stderr + stdout
}

// header also has the comment for the row of the key expect.
func (r *row) header() string {
	text := r.keys
	if r.caseKeys != "" {
		text += `, cases = [{ name = "named", ` + r.caseKeys + " }]"
	}
	if text == "" {
		return ""
	}
	return "#{ " + text + " }\n# expect: hello\n"
}

func caseFile(r *row) (extension, source, expected string) {
	return ".case", r.header() + r.does + "\n", r.transcript()
}

func triFile(r *row) (extension, source, expected string) {
	if r.tri != "" {
		return ".tri", r.header() + r.tri + "\n", r.transcript()
	}
	statements := map[string]string{"out": "print(%q)", "err": "eprint(%q)", "env": "print(env.get(%q))"}
	body := ""
	for word := range strings.FieldsSeq(r.does) {
		name, escaped, _ := strings.Cut(word, "=")
		value, _ := url.QueryUnescape(escaped) // the other ways fail on a bad one
		if name == "stdin" {
			body += "print(must(stdin.read()))\n"
		} else if format := statements[name]; format != "" {
			body += fmt.Sprintf(format, value) + "\n"
		}
	}
	exit := cmp.Or(strings.Join(r.values("exit"), ""), "0")
	return ".tri", r.header() + "i64 main(text[] argv) {\n" + body + "return " + exit + "\n}\n", r.transcript()
}

func consoleFile(r *row) (extension, source, expected string) {
	fileKeys, caseHeader := r.keys, ""
	if r.caseKeys != "" {
		fileKeys, caseHeader = fileKeys+", split = 2", "<!-- #{ "+r.caseKeys+" } -->\n"
	}
	exit, stderr, output := r.beforehand()
	for line := range strings.Lines(stderr) {
		output += "! " + line
	}
	if exit != "0" {
		output += "[exit " + cmp.Or(exit, "?") + "]\n"
	}
	const layout = "<!-- #{ %s } -->\n\n# expect: hello\n\n## heading\n%s\nText.\n\n```console\n$ prog %s\n%s```\n"
	return ".md", fmt.Sprintf(layout, cmp.Or(fileKeys, "schemaVersion = 1"), caseHeader, r.does, output), ""
}

func scriptFile(r *row) (extension, source, expected string) {
	line := strings.TrimSpace("exec prog " + r.does)
	if fails := r.values("exit") != nil || r.values("signal") != nil || r.does == "panic"; fails {
		line = "! " + line
	}
	if expected = r.transcript(); expected != "" {
		expected = "-- case " + line + " --\n" + expected
	}
	return ".txtar", r.header() + line + "\n", expected
}

func TestConformanceHasEveryKey(t *testing.T) {
	for _, name := range keys.Names(keys.InFile) {
		setsIt := func(r row) bool { return strings.HasPrefix(r.keys, name+" =") }
		assert.Check(t, slices.ContainsFunc(keyRows, setsIt) || slices.ContainsFunc(endingRows, setsIt), "the key `%s` starts no row's keys", name)
	}
}

func TestConformanceHasEveryWayIn(t *testing.T) {
	known := slices.Clone(notWays)
	for _, w := range ways {
		known = append(known, w.entry...)
	}
	slices.Sort(known)
	assert.DeepEqual(t, entryPoints(t), slices.Compact(known))
}

// entryPoints returns each public runtime, each function that runs a suite, and each command.
func entryPoints(t *testing.T) (names []string) {
	t.Helper()
	entry := regexp.MustCompile(`(?m)^func (?:([A-Z]\w*)\(.*\) (?:gatetest\.)?Runtime |\((?:\w+ )?\*?([A-Z]\w*)\) Run\(|(Run\w*|main)\()`)
	files, err := doublestar.Glob(os.DirFS(checkout(t)), "gatetest/**/*.go")
	assert.NilError(t, err)
	for _, file := range files {
		if strings.HasSuffix(file, "_test.go") || strings.Contains(file, "testdata/") {
			continue
		}
		for _, m := range entry.FindAllStringSubmatch(read(t, checkout(t), file), -1) {
			names = append(names, filepath.Base(filepath.Dir(file))+"."+m[1]+m[2]+m[3])
		}
	}
	slices.Sort(names)
	return names
}
