package cli

import (
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/trigate/trigate/internal/gate"
	"github.com/trigate/trigate/internal/gate/plan"
	"github.com/trigate/trigate/internal/suite"
	"github.com/trigate/trigate/internal/verdict"
)

// tailLines is how much of a log is shown.
const tailLines = 20

// gateOutput is the flags that choose the forms of a closing table.
type gateOutput struct {
	json     bool
	markdown string
}

func (o *gateOutput) declare(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&o.json, "json", false, "print one JSON document")
	cmd.Flags().StringVar(&o.markdown, "markdown", "", "also add the table, in Markdown, to the end of `FILE`")
}

// A gateSummary is the end of a run, or of a verification, which has a commit.
type gateSummary struct {
	outcomes []gate.Outcome
	commit   string
}

// closeGate reports s, and returns its exit status.
func (a *app) closeGate(output *gateOutput, s gateSummary) (exit int, err error) {
	if output.json {
		err = a.printGateJSON(s)
	} else {
		s.print(a.stdout)
	}
	if err == nil && output.markdown != "" {
		err = s.appendMarkdown(output.markdown)
	}
	return gate.Worst(s.outcomes).Exit(), err
}

// table returns a heading and a row for each outcome, without the columns that are empty.
func (s gateSummary) table() (rows [][]string, verdictColumn int) {
	rows = [][]string{{"leaf", "host", "claim", "verdict", "time", "cause"}}
	for _, o := range s.outcomes {
		row := []string{o.Leaf.Name, "", o.Leaf.Claim, o.Verdict.String(), outcomeTime(o), outcomeNote(o)}
		if s.commit != "" {
			row[1] = o.Host
		}
		for i := range row {
			row[i] = plainLine(strings.Join(strings.Fields(row[i]), " "))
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

func (s gateSummary) print(w io.Writer) {
	for _, o := range s.outcomes {
		if tail := outcomeTail(o); tail != "" {
			fmt.Fprintf(w, "--- %s: %s\n%s\n", paint(w, o.Verdict, o.Verdict.String()), s.title(o), tail)
		}
	}
	rows, verdictColumn := s.table()
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for column, cell := range row {
			widths[column] = max(widths[column], utf8.RuneCountInString(cell))
		}
	}
	for i, row := range rows {
		var line strings.Builder
		for column, cell := range row {
			padding := strings.Repeat(" ", widths[column]+2-utf8.RuneCountInString(cell))
			if column == verdictColumn && i > 0 {
				cell = paint(w, s.outcomes[i-1].Verdict, cell)
			}
			line.WriteString(cell + padding)
		}
		fmt.Fprintln(w, strings.TrimRight(line.String(), " "))
	}
	fmt.Fprintln(w, paint(w, gate.Worst(s.outcomes), s.lastLine()))
}

func (s gateSummary) title(o gate.Outcome) string {
	if s.commit != "" {
		return plainLine(o.Leaf.Name + " on " + o.Host)
	}
	return o.Leaf.Name
}

// lastLine reads like "gate: hold (2 pass, 1 hold)".
func (s gateSummary) lastLine() string {
	counts := map[verdict.Verdict]int{}
	for _, o := range s.outcomes {
		counts[o.Verdict]++
	}
	var parts []string
	for _, v := range []verdict.Verdict{verdict.Pass, verdict.Fail, verdict.Hold} {
		if counts[v] > 0 {
			parts = append(parts, fmt.Sprint(counts[v], " ", v))
		}
	}
	what := "gate"
	if s.commit != "" {
		what = fmt.Sprintf("verify %.12s", s.commit)
	}
	return fmt.Sprintf("%s: %s (%s)", what, gate.Worst(s.outcomes), strings.Join(parts, ", "))
}

// outcomeLine reads like "fail  unit (1.2s): exit status 1".
func outcomeLine(w io.Writer, o gate.Outcome) string {
	line := paint(w, o.Verdict, o.Verdict.String()) + "  " + plainLine(o.Leaf.Name)
	if o.Record != nil {
		line += " (" + outcomeTime(o) + ")"
	}
	if note := outcomeNote(o); note != "" {
		line += ": " + plainLine(note)
	}
	return line + "\n"
}

func outcomeTime(o gate.Outcome) string {
	switch elapsed := o.Elapsed(); {
	case o.Record == nil:
		return "-"
	case elapsed < time.Minute:
		return fmt.Sprintf("%.2fs", elapsed.Seconds())
	default:
		return elapsed.Round(time.Second).String()
	}
}

// outcomeNote returns the cause, or what a pass rests on.
func outcomeNote(o gate.Outcome) string {
	if o.Verdict != verdict.Pass {
		return o.Cause
	}
	var notes []string
	if o.Stands {
		notes = append(notes, "the receipt stands")
	}
	if totals := o.Totals(); totals != nil {
		notes = append(notes, totals.String())
	}
	// These flags narrow a run of go test, and nothing in its command shows it.
	for flag := range strings.FieldsSeq(o.Record.GOFLAGS) {
		if name, _, _ := strings.Cut(strings.TrimLeft(flag, "-"), "="); slices.Contains([]string{"run", "skip", "short"}, strings.TrimPrefix(name, "test.")) {
			notes = append(notes, "GOFLAGS has "+flag)
		}
	}
	return strings.Join(notes, "; ")
}

// outcomeTail returns the end and the path of the log of a run that is no pass.
func outcomeTail(o gate.Outcome) string {
	if o.Verdict == verdict.Pass || o.Record == nil {
		return ""
	}
	const widest = 400
	var tail strings.Builder
	for _, line := range o.Tail(tailLines) {
		if len(line) > widest {
			line = strings.ToValidUTF8(line[:widest], "") + "..."
		}
		tail.WriteString(strings.TrimRight("    "+plainLine(line), " ") + "\n")
	}
	return tail.String() + "log: " + plainLine(nearPath(o.Folder.Log())) + "\n"
}

// plainLine returns others' text as one line that cannot drive a terminal.
func plainLine(text string) string {
	return strings.ReplaceAll(suite.Printable(colourCode.ReplaceAllString(text, "")), "\n", `\n`)
}

var colourCode = regexp.MustCompile("\x1b\\[[0-9;]*m")

// nearPath returns file from the working folder, if it lies below that.
func nearPath(file string) string {
	if dir, err := plan.RealDir("."); err == nil {
		if near, err := filepath.Rel(dir, file); err == nil && filepath.IsLocal(near) {
			return near
		}
	}
	return file
}
