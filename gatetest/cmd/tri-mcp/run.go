package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// The verdicts.
const (
	pass = "pass"
	hold = "hold"
	fail = "fail"
)

// maxDocument bounds what is read of tri's output.
const maxDocument = 256 << 20

// An Outcome starts every result. The SDK derives the schemas from these types.
type Outcome struct {
	Verdict string `json:"verdict" jsonschema:"pass, fail or hold; only pass is a success"`
	Cause   string `json:"cause,omitempty" jsonschema:"why it is no pass"`
	Stderr  string `json:"stderr,omitempty" jsonschema:"the end of the command's standard error, unless it passed"`
	Omitted int    `json:"omitted,omitempty" jsonschema:"how many more entries the list would have; narrow the call to see them"`
}

// runTri runs tri and decodes the JSON document that it prints. The verdict is
// that of its exit status, and a fail if there is no document. An error means
// that the call was cancelled, and that tri has ended with all that it started.
func runTri[D any](ctx context.Context, s *server, args ...string) (outcome Outcome, document D, err error) {
	cmd := exec.CommandContext(ctx, s.tri, args...)
	// Variables such as GATE_UPDATE must not make a call accept a change. Every setting has that prefix, or
	// goldie's; this module imports nothing of trigate, and so not their table.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		entry = strings.ToUpper(entry)
		return strings.HasPrefix(entry, "GATE_") || strings.HasPrefix(entry, "GOLDIE_")
	})
	askToEnd(cmd)
	cmd.WaitDelay = 10 * time.Second // then it is killed
	var stderr tail
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return Outcome{Verdict: fail, Cause: err.Error()}, document, ctx.Err()
	}
	decodeErr := json.NewDecoder(io.LimitReader(stdout, maxDocument)).Decode(&document)
	_, _ = io.Copy(io.Discard, stdout) // so that tri never waits for a reader
	waitErr := cmd.Wait()

	outcome = Outcome{Verdict: fail, Stderr: clipEnd(string(stderr))}
	switch {
	case decodeErr != nil:
		outcome.Cause = fmt.Sprintf("tri %s gave no result (%v)", args[0], cmp.Or(waitErr, decodeErr))
	case waitErr == nil:
		outcome = Outcome{Verdict: pass}
	case cmd.ProcessState.ExitCode() == 2:
		outcome.Verdict = hold
	}
	return outcome, document, ctx.Err()
}

// confirm adds what a document says. If that is not what the status said, neither is believed.
func (o *Outcome) confirm(verdict, cause string) {
	if o.Cause != "" { // there was no document
		return
	}
	if verdict != o.Verdict {
		o.Verdict, o.Cause = fail, fmt.Sprintf("the result is %.20q, but the exit status means %s", verdict, o.Verdict)
		return
	}
	o.Cause = clip(cause, shortText)
}

// A tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(data []byte) (int, error) {
	*t = append(*t, data...)
	if len(*t) > 4*longText {
		*t = slices.Clone((*t)[len(*t)-2*longText:])
	}
	return len(data), nil
}
