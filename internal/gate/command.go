package gate

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/trigate/trigate/internal/change/safefile"
	"github.com/trigate/trigate/internal/gate/record"
	"github.com/trigate/trigate/internal/report"
	"github.com/trigate/trigate/internal/result/verdict"
	"github.com/trigate/trigate/internal/sys/proc"
)

// An ending is how a leaf's command ended.
type ending struct {
	status int
	err    error          // it did not exit by itself
	report *report.Result // nil if the leaf has none
}

// execute runs the command of r's leaf, and reads its stdout as a report if it may be one.
func (g *Gate) execute(ctx context.Context, r *record.Record, log *os.File, hidden secrets) (end ending) {
	leaf := r.Leaf
	unlock, err := g.local.LockRunning()
	if err != nil {
		return ending{err: err}
	}
	defer unlock()
	defer func(start time.Time) { r.Seconds = float64(time.Since(start).Milliseconds()) / 1000 }(time.Now())
	if leaf.Timeout > 0 {
		var cancel func()
		ctx, cancel = context.WithTimeoutCause(ctx, leaf.Timeout, fmt.Errorf("timed out after %v", leaf.Timeout))
		defer cancel()
	}
	output, flush := hidden.writer(log)
	defer func() { end.err = cmp.Or(end.err, flush()) }()
	spec := proc.Spec{
		Path: r.Program.Path, Args: leaf.Command[1:], Dir: g.tree.Abs(leaf.Dir),
		Env:    append(g.environ(leaf), uncached(r.GOFLAGS)),
		Stdout: output, Stderr: output, MemoryCeiling: leaf.MemoryCeiling,
	}
	if leaf.Report == "" || len(leaf.ReportFiles) > 0 {
		end.status, end.err = proc.Run(ctx, spec)
		return end
	}
	end.report, end.err = report.ReadFrom(leaf.Report, func(w io.Writer) (err error) {
		// The two streams are now copied side by side. In one mask, a line of one could split a secret in the other.
		stdout, flushStdout := hidden.writer(log)
		spec.Stdout = io.MultiWriter(stdout, w)
		end.status, err = proc.Run(ctx, spec)
		return cmp.Or(err, flushStdout())
	})
	return end
}

// reportExtensions tell the report among the evidence of a leaf that has no reportFiles.
var reportExtensions = map[report.Format]string{report.JUnit: ".xml", report.TAP: ".tap"}

// readReportFiles replaces the report from stdout, if it is in r's evidence.
func (g *Gate) readReportFiles(r *record.Record, end *ending) {
	leaf := r.Leaf
	named, extension := g.tree.Matcher(leaf.ReportFiles), reportExtensions[leaf.Report]
	var files []string
	for _, file := range r.Evidence {
		byDefault := len(named) == 0 && extension != "" && path.Ext(file.Path) == extension
		if byDefault || named.Match(g.tree.Abs(file.Path)) {
			files = append(files, file.Path)
		}
	}
	if len(files) > 0 || len(named) > 0 {
		end.report = report.ReadFiles(leaf.Report, g.plan.Dir, files)
	}
}

// judge gives r the verdict of its command's status, report and output.
func judge(r *record.Record, end ending, log string) {
	leaf, result := r.Leaf, end.report
	explained := result != nil && result.Verdict == verdict.Hold // by a test that held
	if result != nil {
		result.HoldSkips(leaf.Skips)
		r.Totals = &result.Totals
	}
	switch byStatus := verdict.FromExit(end.status); {
	case end.err != nil:
		r.Verdict, r.Cause = verdict.Fail, end.err.Error()
	case result == nil, result.Verdict == verdict.Pass && byStatus == verdict.Hold:
		r.Verdict, r.Cause = byStatus, causeOf(end.status, log)
	default:
		r.Verdict, r.Cause = result.WithExit(end.status)
	}

	// The rest can only make it worse. An empty cause is no objection.
	lower := func(v verdict.Verdict, cause string) {
		if cause != "" && v < r.Verdict {
			r.Verdict, r.Cause = v, cause
		}
	}
	lower(verdict.Fail, killedTool(log, goCommand.MatchString(filepath.Base(leaf.Command[0]))))
	if info, err := os.Stat(log); leaf.Quiet && end.status == 0 && (err != nil || info.Size() > 0) {
		lower(verdict.Fail, "it is to be quiet, but printed something")
	}
	if result != nil && result.Cached {
		lower(verdict.Fail, "go test answered from its cache: give it -count=1")
	}
	lower(verdict.Hold, narrowed(leaf, NarrowingFlags(r.GOFLAGS)))
	if r.Verdict == verdict.Hold && !explained && causeOf(end.status, log) == bareExit {
		r.Suspect = bareExit
	}
}

// bareExit is the cause of a hold that nobody asked for. make, a Go panic, a wrong flag
// and a syntax error in sh all exit 2.
const bareExit = "exit status 2 with no HOLD line: it may have crashed"

func causeOf(status int, log string) string {
	switch verdict.FromExit(status) {
	case verdict.Pass:
		return ""
	case verdict.Hold:
		return cmp.Or(verdict.HoldCause(logEnd(log)), bareExit)
	default:
		return fmt.Sprintf("exit status %d", status)
	}
}

// keepTests saves the tests of a report, with their places while the tree still has them.
func (g *Gate) keepTests(r *record.Record, result *report.Result, dir record.RunDir) error {
	cases := result.Cases("report")
	report.Locate(cases, g.tree.Abs(r.Leaf.Dir))
	var text bytes.Buffer
	if err := report.WriteJUnit(&text, cases); err != nil {
		return err
	}
	return safefile.Write(dir.Tests(), &text)
}
