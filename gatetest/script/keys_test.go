package script

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestKnownAndOnly(t *testing.T) {
	const known = "# #{ known = \"bug 7\" }\n"
	s := newSandbox(t, "fine.txt", "tool",
		"fails.txt", known+"tool exit=1", "differs.txt", known+"tool out=bug\ncmp stdout want\n-- want --\nright\n",
		"elsewhere.txt", "# #{ only = [\"os:plan9\"] }\ntool exit=1")
	s.run(0, "-test.v -update", "SKIP: TestSuite/fails", "SKIP: TestSuite/differs", "SKIP: TestSuite/elsewhere", "!recorded")

	s.write("fixed.txt", known+"tool")
	s.write("typo.txt", known+"exce tool")
	s.write("absent.txt", known+"exec no-such-program")
	s.run(1, "", "fixed.txt:1:6: the known bug is fixed", "FAIL: TestSuite/typo", "FAIL: TestSuite/absent")
}

func TestAMistakeIsNoKnownBug(t *testing.T) {
	s := newSandbox(t, "suite.keys", `known = "why"`,
		"job.txt", "exec no-such-program &\nwait", "wrapped.txt", "tool exit=127 &\nwait",
		"pattern.txt", "tool\nstdout (", "count.txt", "tool\nstdout -count=x a")
	s.run(1, "-test.v", "!SKIP")
	s.run(1, "-test.v continue", "!SKIP")
}

func TestNormalize(t *testing.T) {
	s := newSandbox(t, "x.txt", "# #{ normalize = [\"sort\"] }\ntool out=b out=a\nstdout 'b\\na'")
	s.run(0, "output -update")
	s.has("x.expected", "-- case tool out=b out=a --\nexit=0\n-- stdout --\na\nb\n")
}

func TestKeysForTheWholeSuite(t *testing.T) {
	s := newSandbox(t, "suite.keys", `scrub = ["port"]`, "a.txt", "tool port", "b.txt", "tool port")
	s.run(0, "output -update MATCH=a.*", "recorded of 1 command in 1 script")
	s.run(0, "output -update", "!only the status")
	s.run(0, "output files FILES=testdata/a.txt MATCH=a.txt")
	s.run(1, "output MATCH=c.txt", `"c.txt" matches no case file`)
}

func TestVariant(t *testing.T) {
	const block = "-- case tool env=VALUE --\nexit=0\n-- stdout --\n"
	s := newSandbox(t, "x.txt", "tool env=VALUE")
	s.run(0, "output -update VALUE=one")
	s.run(0, "output -update VALUE=two VARIANT=other")
	s.has("x.expected", block+"one\n")
	s.has("x@other.expected", block+"two\n")
	s.run(0, "output VALUE=one")
	s.run(1, "output VALUE=one VARIANT=other", "x@other.expected:4: ")
	s.run(1, "output VARIANT=a/b", "cannot be part of a file name")
}

const token = "tk-4f9a27c1e8b35d60"

func TestSecrets(t *testing.T) {
	const header = "# #{ secrets = [\"VALUE\", \"HANDED\", \"OWN\"] }\n"
	const withSection = header + "tool env=VALUE\ncmp stdout want\n-- want --\nold\n"
	s := newSandbox(t,
		"printed.txt", header+"env OWN=own${VALUE@R}x\ntool env=VALUE env=HANDED env=OWN",
		"fails.txt", header+"mkdir bin\ntool env=VALUE\ncp stdout bin/leak\ntool exit=1",
		"section.txt", withSection)
	s.run(1, "output -update -gate.keep VALUE="+token+" HANDED=other"+token[3:], "<VALUE>", "!"+token[3:])
	s.has("printed.expected", "-- case tool env=VALUE env=HANDED env=OWN --\nexit=0\n-- stdout --\n<VALUE>\n<HANDED>\n<OWN>\n")
	s.has("section.txt", withSection)

	kept, _ := filepath.Glob(filepath.Join(s.temp, "*", "script-fails", "bin", "leak"))
	if len(kept) != 1 {
		t.Fatalf("kept %q", kept)
	}
	if text, _ := os.ReadFile(kept[0]); string(text) != "<VALUE>\n" {
		t.Errorf("the kept file has %q", text)
	}
}

func TestWhatTestscriptKeepsIsMasked(t *testing.T) {
	s := newSandbox(t, "x.txtar", "# #{ secrets = [\"VALUE\"] }\ntool env=VALUE\ncp stdout leak\n")
	s.run(0, "WorkdirRoot statuses -update VALUE="+token)
	s.has("script-x/leak", "<VALUE>\n")
}

func TestASecretOfSeveralLines(t *testing.T) {
	const header = "# #{ secrets = [\"KEY\"], env = { KEY = \"first-4f9a\\nsecond-27c1\" } }\n"
	const quoted = header + "unquote want\ntool env=KEY\ncmp stdout want\n-- want --\n>old\n"
	s := newSandbox(t, "quoted.txt", quoted, "diff.txt", header+"tool env=KEY\ncmpenv stdout want\n-- want --\nold\n")
	s.run(1, "-update", "would contain a secret", "+<KEY>", "!+first-4f9a", "!+second-27c1")
	s.has("quoted.txt", quoted)
}

func TestHTTPTape(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintln(w, r.URL.Path, r.URL.Query().Get("key") == token)
	}))
	defer server.Close()
	const header = "# #{ http = { API = \"{env.REAL}\" }, tape = \"x.tape\", secrets = [\"VALUE\"] }\n"
	s := newSandbox(t, "x.txt", header+"tool get=$API/a\nstdout '^/a true$'")
	s.run(1, "", "x.tape is missing")
	s.run(0, "-gate.record VALUE="+token+" REAL="+server.URL)
	server.Close()
	if tape := s.read("x.tape"); tape == absent || strings.Contains(tape, token) {
		t.Errorf("the tape is:\n%s", tape)
	}
	s.run(0, "")
	s.write("x.txt", header+"tool get=$API/b")
	s.run(1, "", "/b")
}
