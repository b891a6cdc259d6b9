package mutate

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/cli/terminal"
	"github.com/trigate/trigate/internal/mutate"
	"github.com/trigate/trigate/internal/result/render"
	"github.com/trigate/trigate/internal/result/verdict"
)

// printMutant prints a mutant's place and its diff.
func (a command) printMutant(m *mutate.Mutant) {
	fmt.Fprintf(a.Stdout, "%s:%d\n", render.OneLine(m.Source.Path), m.Line)
	a.printDiff(m)
}

func (a command) printDiff(m *mutate.Mutant) {
	a.printLed("- ", m.Before)
	a.printLed("+ ", m.After)
}

// printLed prints each line of text after lead.
func (a command) printLed(lead, text string) {
	for line := range strings.SplitSeq(render.Printable(text), "\n") {
		fmt.Fprintln(a.Stdout, strings.TrimRight(lead+line, " \t"))
	}
}

func (a command) paintFate(f mutate.Fate) string {
	colour := verdict.Fail
	switch f {
	case mutate.Killed:
		colour = verdict.Pass
	case mutate.Hung, mutate.Unviable:
		colour = verdict.Hold
	}
	return terminal.Paint(a.Stdout, colour, strings.ToUpper(string(f)))
}

func (a command) printPlanted(r *mutate.Report) {
	if len(r.Mutants) == 0 {
		return
	}
	m := r.Mutants[0]
	list := func(names []string) string { return render.Printable(strings.Join(names, ", ")) }
	fmt.Fprintf(a.Stdout, "baseline: tests: %d, pass: %[1]d\n", r.Tests)
	switch e := m.Expectation; {
	case r.OriginalChanged: // which overrides the fate
		return
	case e != nil && e.Met:
		fmt.Fprintf(a.Stdout, "%s as expected by: %s\n", a.paintFate(m.Fate), list(e.Expected))
	case m.Fate == mutate.Killed:
		fmt.Fprintf(a.Stdout, "%s by: %s\n", a.paintFate(m.Fate), list(m.KilledBy))
	default:
		fmt.Fprintln(a.Stdout, a.paintFate(m.Fate))
	}
	if m.Detail != "" {
		a.printLed("  ", m.Detail)
	}
	side := func(label string, names []string) {
		if len(names) > 0 {
			fmt.Fprintf(a.Stdout, "%s: %s\n", terminal.Paint(a.Stdout, verdict.Fail, label), list(names))
		}
	}
	if e := m.Expectation; e != nil {
		side("expected but passed", e.Passed)
		side("expected but did not run", e.NotRun)
		side("failed unexpectedly", e.Unexpected)
	}
}

// printResult prints a mutant's place, its fate, its diff and what more is known.
func (a command) printResult(m mutate.Result) {
	fmt.Fprintf(a.Stdout, "%s:%d:%d: %s (%s)\n",
		render.OneLine(m.Source.Name()), m.Line, m.Column, a.paintFate(m.Fate), m.What())
	a.printDiff(m.Mutant)
	if m.Detail != "" {
		a.printLed("  ", m.Detail)
	}
}

// printFindings prints what the tests have missed, and the mutants of some other fates.
func (a command) printFindings(r *mutate.Report, others ...mutate.Fate) {
	more := map[*mutate.Mutant]string{}
	for _, f := range r.Findings() {
		more[f.Mutant] = f.More()
	}
	for _, m := range r.Mutants {
		text, isFinding := more[m.Mutant]
		if isFinding || slices.Contains(others, m.Fate) {
			a.printResult(m)
		}
		if text != "" {
			a.printLed("  ", text)
		}
	}
}

func (a command) printSpec(r *mutate.Report) {
	a.printFindings(r, mutate.Hung, mutate.Unviable)
	if len(r.Mutants) > 0 {
		fmt.Fprintln(a.Stdout, terminal.Paint(a.Stdout, r.Verdict, r.Counts.String()))
	}
	if r.Error == "" && r.Counts.Killed == 0 {
		fmt.Fprintln(a.Stderr, "tri: mutate: no mutant was killed, so nothing shows that the tests can fail")
	}
}

func (a command) printList(r *mutate.Report) {
	for _, m := range r.Mutants {
		fmt.Fprintf(a.Stdout, "%s:%d:%d: %s\n", render.OneLine(m.File), m.Line, m.Column, m.What())
		a.printDiff(m.Mutant)
	}
	if len(r.Mutants) > 0 {
		fmt.Fprintf(a.Stdout, "mutants: %d%s\n", len(r.Mutants), r.Counts.LeftOutText())
	}
	a.printTrouble(r)
}

// printRun ends with the table, which a long list would push off the screen.
func (a command) printRun(r *mutate.Report, minScore float64) {
	a.printFindings(r)
	if r.Counts.Missed() > 0 {
		fmt.Fprintln(a.Stdout)
	}
	if len(r.Mutants) > 0 {
		a.printTable(r.Subtotals(path.Dir))
		summary := r.Counts.String()
		if len(r.Untried) > 0 {
			summary += fmt.Sprintf(", not tried: %d", len(r.Untried))
		}
		summary += "\nscore: " + r.Counts.ScoreText()
		if minScore > 0 {
			summary += fmt.Sprintf(", want at least %v%%", minScore)
		}
		fmt.Fprintln(a.Stdout, terminal.Paint(a.Stdout, r.Verdict, summary+": "+r.Verdict.String()))
	}
	a.printTrouble(r)
	if r.Error == "" && r.Score == nil && len(r.Mutants) > 0 {
		fmt.Fprintln(a.Stderr, "tri: mutate: no mutant compiles, so nothing shows that the tests can fail")
	}
}

func (a command) printTable(packages []mutate.Subtotal) {
	const heading = "package"
	width := len(heading)
	for _, p := range packages {
		width = max(width, terminal.Width(render.OneLine(p.Name)))
	}
	fmt.Fprintln(a.Stdout, terminal.Pad(heading, width)+"  mutants  killed  hung  survived  unreached  unviable   score")
	for _, p := range packages {
		fmt.Fprintf(a.Stdout, "%s  %7d  %6d  %4d  %8d  %9d  %8d  %6s\n", terminal.Pad(render.OneLine(p.Name), width),
			p.Total(), p.Killed, p.Hung, p.Survived, p.Unreached, p.Unviable, p.ScoreText())
	}
}

// printTrouble prints what there is to say apart from any mutant.
func (a command) printTrouble(r *mutate.Report) {
	for _, note := range r.Notes {
		fmt.Fprintln(a.Stdout, render.Printable(note))
	}
	if r.Error != "" {
		fmt.Fprintf(a.Stderr, "tri: mutate: %s\n", render.Printable(r.Error))
	}
	for _, original := range r.Changed {
		fmt.Fprintf(a.Stdout, "%s: %s no longer has the SHA-256 %s\n",
			terminal.Paint(a.Stdout, verdict.Fail, "ORIGINAL CHANGED"), render.OneLine(original.File), original.SHA256)
	}
}
