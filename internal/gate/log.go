package gate

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"
	"regexp"
	"strings"

	"github.com/trigate/trigate/internal/report"
	"github.com/trigate/trigate/internal/result/verdict"
)

// Tail returns about that many lines on why the outcome is no pass: what the tests
// that failed printed, if its report names any, and else the end of its log.
func (o Outcome) Tail(lines int) []string {
	if o.Record == nil || o.Record.Verdict == verdict.Pass { // of a pass that verify refuses, the log tells nothing
		return nil
	}
	if totals := o.Record.Totals; totals != nil && totals.Fail+totals.Hold > 0 {
		if brief := (&report.Result{Tests: o.Tests()}).Brief(lines); len(brief) > 0 {
			return brief
		}
	}
	var details string
	if o.Leaf.Report == report.GoTestJSON {
		// The log also has what the go command wrote to stderr.
		details = report.ReadFiles(report.GoTestJSON, "", []string{o.RunDir.Log()}).Details()
	}
	text := strings.TrimRight(cmp.Or(details, logEnd(o.RunDir.Log())), "\r\n")
	if text == "" {
		return nil
	}
	all := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	return all[max(0, len(all)-lines):]
}

// Tests returns the tests that the outcome's report named, as far as they were kept.
func (o Outcome) Tests() []report.Test {
	if o.Record == nil {
		return nil
	}
	return report.ReadFiles(report.JUnit, "", []string{o.RunDir.Tests()}).Tests
}

// logEnd returns the end of a log of any size, or as much of it as can be read.
func logEnd(log string) string {
	const size = 64 << 10
	f, err := os.Open(log)
	if err != nil {
		return ""
	}
	defer f.Close()                  //nolint:errcheck // only read
	_, _ = f.Seek(-size, io.SeekEnd) // a shorter log is read from its start
	end, _ := io.ReadAll(f)
	return string(end)
}

// toolDeath is all that go tool says when its program dies of a signal. It then exits 0.
var toolDeath = regexp.MustCompile(`go tool \S+: signal: [\w /()-]+`)

// killedTool returns that line from a log, or "". A test may quote it, so it must
// start a line, unless the command is go itself and the line is its last.
func killedTool(log string, isGo bool) string {
	f, err := os.Open(log)
	if err != nil {
		return ""
	}
	defer f.Close() //nolint:errcheck // only read
	lines := bufio.NewReader(f)
	for startsLine := true; ; {
		part, err := lines.ReadSlice('\n')
		if startsLine && bytes.HasPrefix(part, []byte("go tool ")) && toolDeath.Match(part) {
			return string(toolDeath.Find(part))
		}
		startsLine = err == nil
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			break
		}
	}
	end := strings.TrimSpace(logEnd(log))
	if death := toolDeath.FindString(end[strings.LastIndexByte(end, '\n')+1:]); isGo && strings.HasSuffix(end, death) {
		return death
	}
	return ""
}
