package gate

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trigate/trigate/internal/cli/app"
	"github.com/trigate/trigate/internal/cli/terminal"
	"github.com/trigate/trigate/internal/gate"
	"github.com/trigate/trigate/internal/gate/plan"
	"github.com/trigate/trigate/internal/report"
	"github.com/trigate/trigate/internal/result/verdict"
)

// outputFlags is the flags that choose the forms of a closing table.
type outputFlags struct {
	app.CIFlags
	json     bool
	markdown string
}

func (o *outputFlags) declare(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&o.json, "json", false, "print one JSON document")
	cmd.Flags().StringVar(&o.markdown, "markdown", "", "also add the table, in Markdown, to the end of `FILE`")
	o.DeclareCI(cmd)
}

// A summary is the end of a verification, or of a run, which has only Outcomes.
type summary struct {
	gate.Verification
	plan *plan.Plan
}

// conclude reports s, and returns its exit status.
func conclude(a *app.App, output *outputFlags, s summary) (exit int, cases []report.Test, err error) {
	if output.json {
		err = printJSON(a, s)
	} else {
		s.print(a.Stdout)
	}
	if err == nil && output.markdown != "" {
		err = s.appendMarkdown(output.summaryFile())
	}
	if output.WantsCI() {
		cases = s.cases()
	}
	return gate.Worst(s.Outcomes).Exit(), cases, err
}

// note is outcomeNote, and for a verification also says where a pass was reused from.
func (s summary) note(o gate.Outcome) string {
	note := outcomeNote(o)
	if s.Commit != "" && o.Verdict == verdict.Pass && !o.Record.IsFresh() {
		return strings.TrimSuffix(gate.Reuse(o.Record)+"; "+note, "; ")
	}
	return note
}

// remarks returns a line for each thing that a verification left out of its verdict.
func (s summary) remarks() (lines []string) {
	for _, o := range s.Ignored {
		how := " failed: "
		if o.Verdict == verdict.Hold {
			how = " may have failed: "
		}
		lines = append(lines, "outside the target, "+s.title(o)+how+app.PlainLine(o.Cause))
	}
	if len(s.Unasked) > 0 {
		lines = append(lines, "not asked for: "+strings.Join(s.Unasked, ", "))
	}
	return lines
}

// table returns a heading and a row for each outcome, without the columns that are empty.
func (s summary) table() (rows [][]string, verdictColumn int) {
	rows = [][]string{{"leaf", "host", "claim", "verdict", "time", "cause"}}
	for _, o := range s.Outcomes {
		row := []string{o.Leaf.Name, "", o.Leaf.Claim, o.Verdict.String(), outcomeTime(o), s.note(o)}
		if s.Commit != "" {
			row[1] = o.Host
		}
		for i := range row {
			row[i] = app.PlainLine(strings.Join(strings.Fields(row[i]), " "))
		}
		rows = append(rows, row)
	}
	for column := range slices.Backward(rows[0]) {
		if !slices.ContainsFunc(rows[1:], func(row []string) bool { return row[column] != "" }) {
			for i := range rows {
				rows[i] = slices.Delete(rows[i], column, column+1)
			}
		}
	}
	return rows, slices.Index(rows[0], "verdict")
}

func (s summary) print(w io.Writer) {
	for _, o := range s.Outcomes {
		if tail := outcomeTail(o); tail != "" {
			fmt.Fprintf(w, "--- %s: %s\n%s\n", terminal.Paint(w, o.Verdict, o.Verdict.String()), s.title(o), tail)
		}
	}
	rows, verdictColumn := s.table()
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for column, cell := range row {
			widths[column] = max(widths[column], terminal.Width(cell))
		}
	}
	for i, row := range rows {
		var line strings.Builder
		for column, cell := range row {
			padding := strings.Repeat(" ", widths[column]+2-terminal.Width(cell)) // measured without the colour
			if column == verdictColumn && i > 0 {
				cell = terminal.Paint(w, s.Outcomes[i-1].Verdict, cell)
			}
			line.WriteString(cell + padding)
		}
		fmt.Fprintln(w, strings.TrimRight(line.String(), " "))
	}
	for _, remark := range s.remarks() {
		fmt.Fprintln(w, remark)
	}
	fmt.Fprintln(w, terminal.Paint(w, gate.Worst(s.Outcomes), s.lastLine()))
}

func (s summary) title(o gate.Outcome) string {
	if s.Commit != "" && o.Host != "" {
		return app.PlainLine(o.Leaf.Name + " on " + o.Host)
	}
	return app.PlainLine(o.Leaf.Name)
}

// lastLine reads like "gate: hold (2 pass, 1 hold)".
func (s summary) lastLine() string {
	counts, flaky := map[verdict.Verdict]int{}, 0
	for _, o := range s.Outcomes {
		counts[o.Verdict]++
		if o.Flaky != "" {
			flaky++
		}
	}
	var parts []string
	for _, v := range []verdict.Verdict{verdict.Pass, verdict.Fail, verdict.Hold} {
		if counts[v] > 0 {
			parts = append(parts, fmt.Sprint(counts[v], " ", v))
		}
	}
	tally := strings.Join(parts, ", ")
	if flaky > 0 {
		tally += fmt.Sprintf("; %d flaky", flaky)
	}
	what := "gate"
	if s.Commit != "" {
		what = fmt.Sprintf("verify %.12s", s.Commit)
	}
	return fmt.Sprintf("%s: %s (%s)", what, gate.Worst(s.Outcomes), tally)
}
