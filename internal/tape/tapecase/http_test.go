package tapecase_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/result/verdict"
	"github.com/trigate/trigate/internal/runtime/tri"
)

const (
	pass, hold, fail = verdict.Pass, verdict.Hold, verdict.Fail
	keys             = `http = { API = "{env.REAL}" }, tape = "x.tape"`
)

func TestStepsShareOneTape(t *testing.T) {
	p := newProject(t, "x.tri", `#{ `+keys+`, steps = [{ args = ["{env.API}/a", "{env.API}/drop"] }, { args = ["{env.API}/a"] }] }`)
	p.run("", fail, "x.tape is missing: record it with RECORD")
	p.run("record update", pass, "x.tape: 3 requests, SHA-256")
	p.wantRequests(3) // though an update runs the case twice more
	if got := p.read("x.expected"); !strings.Contains(got, "1 <$API>/a\nno answer\n") || !strings.Contains(got, "3 <$API>/a\n") {
		t.Errorf("got the transcript\n%s", got)
	}
	p.env = nil
	p.run("", pass)
	p.wantRequests(3)
}

func TestASwallowedErrorNeitherPassesNorIsRecorded(t *testing.T) {
	const source = `#{ ` + keys + `, args = ["{env.API}/a", "{env.API}/b?n=1#quiet"] }`
	p := newProject(t, "x.tri", source)
	p.run("record update", pass)
	tape, transcript := p.read("x.tape"), p.read("x.expected")
	for to, want := range map[string]string{
		`"{env.API}/b?n=2#quiet"`:                          "  tape:   GET $API/b?n=1\n  replay: GET $API/b?n=2",
		`"{env.API}/b?n=1#quiet", "{env.API}/b?n=1#quiet"`: "more often than it was recorded",
		``:                                "a recorded request was not sent",
		`"{env.API}/other#quiet", "hold"`: "and then: HOLD: no camera",
	} {
		p.write("x.tri", strings.Replace(source, `"{env.API}/b?n=1#quiet"`, to, 1))
		p.write("x.expected", transcript)
		p.run("", fail, "diverged: ", want, "record the tape anew with RECORD")
		p.write("x.expected", "exit=0\n")
		p.run("update", fail, "diverged: ")
		if p.read("x.expected") != "exit=0\n" {
			t.Fatal("an update recorded a replay that diverged")
		}
	}
	p.write("x.tri", source)
	lines := strings.SplitAfter(tape, "\n")
	for lost, want := range map[int]string{1: "prefixReproduced", 2: "captureIncomplete"} {
		p.write("x.tape", strings.Join(lines[:len(lines)-1-lost], ""))
		p.run("update", hold, want)
	}
	p.wantRequests(2)
	if p.read("x.expected") != "exit=0\n" {
		t.Fatal("an update recorded a replay that did not complete")
	}
}

func TestWhatVariesInARequest(t *testing.T) {
	p := newProject(t, "x.tri", `#{ `+keys+`, args = ["{env.API}/?in=WORK&to={env.API}&nonce={env.NONCE}#quiet"] }`)
	runs := 0
	p.setup = func(call runner.Call) (runner.Call, error) {
		runs++
		call.Env = append(call.Env, fmt.Sprint("NONCE=", runs))
		return call, nil
	}
	p.run("record update", fail, "the tape is new, so the requests vary from run to run")
	p.edit("x.tri", "args", "scrub = [{ pattern = `nonce=\\d+`, with = \"nonce=N\" }], args")
	p.run("update", pass)
	p.wantRequests(1)
}

func TestTheOldTapeStaysUnlessTheNewOneIsWhole(t *testing.T) {
	p := newProject(t, "x.tri", `#{ `+keys+`, args = ["{env.API}/a"] }`)
	p.run("record update", pass)
	old := p.read("x.tape")
	p.edit("x.tri", `"]`, `", "hold"]`)
	p.run("record", hold, "no camera", "x.tape is not recorded")
	p.edit("x.tri", `, "hold"]`, fmt.Sprintf(`], tapeDigest = "%x"`, sha256.Sum256([]byte(old))))
	p.run("record", pass, "pinned by tapeDigest")
	p.write("x.tri", `#{ http = { API = "{env.TRIGATE_UNSET}" }, tape = "x.tape" }`)
	p.run("record", hold, "the real server's address, but TRIGATE_UNSET is not set")
	entries, _ := os.ReadDir(p.dir)
	p.wantRequests(2)
	if p.read("x.tape") != old || len(entries) != 3 {
		t.Errorf("got the files %v, and the tape\n%s", entries, p.read("x.tape"))
	}
}

func TestHeadersThatCannotWork(t *testing.T) {
	for header, want := range map[string]string{
		`http = { API = "http://api.invalid" }`:               "`http` needs a `tape`",
		`tape = "x.tape"`:                                     "without `http`, only the embedded runtime",
		`http = { API = "api.invalid" }, tape = "x.tape"`:     `x.tri:1:19: ` + "`http`" + `: found "api.invalid", want an address`,
		`http = { "A B" = "http://a.invalid" }`:               "want that of a variable",
		`http = { A = "http://a.invalid", a = "{env.REAL}" }`: "only in letter case",
		`http = { API = "{env.REAL}" }, tape = "../x.tape"`:   "outside the suite's directory",
		`strict = true`: "`strict` cannot be honoured",
	} {
		newProject(t, "x.tri", "#{ "+header+" }").run("record", fail, want)
	}
}

func TestARecordedErrorIsWhatItWas(t *testing.T) {
	errBusy := errors.New("busy")
	p := newProject(t, "x_test.tri", `#{ tape = "x.tape" }
error err = far.open()
bool main() { return is(err, "busy") && is(err, "missing") && !is(err, "denied") && wraps(err, far.busy()) && !wraps(far.busy(), err) }`)
	p.bind = func(b *tri.Bindings) {
		b.Add("far.open", func() error {
			_, err := os.Stat(p.dir + "/missing")
			return fmt.Errorf("opening: %w, %w", err, errBusy)
		}, true)
		b.Add("is", func(err error, name string) bool {
			return errors.Is(err, map[string]error{"busy": errBusy, "missing": fs.ErrNotExist, "denied": fs.ErrPermission}[name])
		}, false)
		b.Add("far.busy", func() error { return errBusy }, true)
		b.Add("wraps", errors.Is, false)
		b.Add("hasPath", func(err error) bool { return errors.As(err, new(*fs.PathError)) }, false)
	}
	p.run("record", pass)
	p.edit("x_test.tri", `is(err, "busy")`, `assert_fault(fn() { hasPath(err) }, "errors.As cannot make a *fs.PathError of an error from a tape")`)
	p.run("", pass)
}
