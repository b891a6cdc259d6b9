package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/trigate/trigate/internal/mutate"
	"github.com/trigate/trigate/internal/render"
	"github.com/trigate/trigate/internal/verdict"
)

// printMutant prints a mutant's place and its diff.
func (a *app) printMutant(file string, m mutate.Mutant) {
	fmt.Fprintf(a.stdout, "%s:%d\n", render.Printable(file), m.Line)
	a.printMutantDiff(m)
}

func (a *app) printMutantDiff(m mutate.Mutant) {
	a.printLed("- ", m.Before)
	a.printLed("+ ", m.After)
}

// printLed prints each line of text after lead.
func (a *app) printLed(lead, text string) {
	for line := range strings.SplitSeq(render.Printable(text), "\n") {
		fmt.Fprintln(a.stdout, strings.TrimRight(lead+line, " "))
	}
}

func (a *app) paintFate(f mutate.Fate) string {
	colour := verdict.Fail
	switch f {
	case mutate.Killed:
		colour = verdict.Pass
	case mutate.Hung, mutate.Unviable:
		colour = verdict.Hold
	}
	return paint(a.stdout, colour, strings.ToUpper(string(f)))
}

func (a *app) printPlanted(r *mutate.Report) {
	if len(r.Mutants) == 0 {
		return
	}
	m := r.Mutants[0]
	list := func(names []string) string { return render.Printable(strings.Join(names, ", ")) }
	fmt.Fprintf(a.stdout, "baseline: tests: %d, pass: %[1]d\n", r.Tests)
	switch e := m.Expectation; {
	case r.OriginalChanged: // which overrides the fate
		return
	case e != nil && e.Met:
		fmt.Fprintf(a.stdout, "%s as expected by: %s\n", a.paintFate(m.Fate), list(e.Expected))
	case m.Fate == mutate.Killed:
		fmt.Fprintf(a.stdout, "%s by: %s\n", a.paintFate(m.Fate), list(m.KilledBy))
	default:
		fmt.Fprintln(a.stdout, a.paintFate(m.Fate))
	}
	if m.Detail != "" {
		a.printLed("  ", m.Detail)
	}
	side := func(label string, names []string) {
		if len(names) > 0 {
			fmt.Fprintf(a.stdout, "%s: %s\n", paint(a.stdout, verdict.Fail, label), list(names))
		}
	}
	if e := m.Expectation; e != nil {
		side("expected but passed", e.Passed)
		side("expected but did not run", e.NotRun)
		side("failed unexpectedly", e.Unexpected)
	}
}

func (a *app) printSpec(r *mutate.Report) {
	for _, m := range r.Mutants {
		if m.Fate == mutate.Killed {
			continue
		}
		what := strings.TrimSuffix(m.Operator+" in "+m.Function, " in ")
		fmt.Fprintf(a.stdout, "%s:%d:%d: %s (%s)\n", render.Printable(r.File), m.Line, m.Column, a.paintFate(m.Fate), what)
		a.printMutantDiff(m.Mutant)
		if m.Detail != "" {
			a.printLed("  ", m.Detail)
		}
	}
	if len(r.Mutants) > 0 {
		fmt.Fprintln(a.stdout, paint(a.stdout, r.Verdict, r.Counts.String()))
	}
	if r.Error == "" && r.Counts.Killed == 0 {
		fmt.Fprintln(a.stderr, "tri: mutate: no mutant was killed, so nothing shows that the tests can fail")
	}
}

// printMutationTrouble prints what went wrong apart from any mutant.
func (a *app) printMutationTrouble(r *mutate.Report) {
	if r.Error != "" {
		fmt.Fprintf(a.stderr, "tri: mutate: %s\n", render.Printable(r.Error))
	}
	if r.OriginalChanged {
		fmt.Fprintf(a.stdout, "%s: %s no longer has the SHA-256 %s\n",
			paint(a.stdout, verdict.Fail, "ORIGINAL CHANGED"), render.Printable(r.File), r.SHA256)
	}
}

func (a *app) printMutationJSON(r *mutate.Report) error {
	out := json.NewEncoder(a.stdout)
	out.SetIndent("", "  ")
	out.SetEscapeHTML(false)
	return out.Encode(r)
}

// A mutateProgress is one line on a terminal, rewritten in place.
type mutateProgress struct {
	w     io.Writer
	width int // 0 if w is no terminal
}

func (p mutateProgress) show(done mutate.Counts, total int) {
	line := fmt.Sprintf("%d/%d mutants, %d killed, %d survived, %d unreached", done.Total(), total, done.Killed, done.Survived, done.Unreached)
	if done.Total() == 0 {
		line = fmt.Sprintf("0/%d mutants, running the baseline", total)
	}
	p.write(line)
}

func (p mutateProgress) clear() { p.write("") }

func (p mutateProgress) write(line string) {
	if p.width > 0 {
		fmt.Fprint(p.w, "\r\x1b[K"+line[:min(len(line), p.width-1)])
	}
}
