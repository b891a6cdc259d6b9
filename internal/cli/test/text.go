package test

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/trigate/trigate/internal/cli/terminal"
	"github.com/trigate/trigate/internal/engine"
	"github.com/trigate/trigate/internal/gotest/testname"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/render"
	"github.com/trigate/trigate/internal/result/verdict"
)

// A textReporter prints tri test's outcomes for people. It keeps them until the
// end, so that their order does not depend on the workers.
type textReporter struct {
	*run
	progress *terminal.Progress

	results []caseResult
	names   [verdict.Pass + 1][]string // of the tests, by verdict
	skips   map[outcome.SkipKind]int
	vacuous []string // the tests that passed with no assertion
}

type caseResult struct {
	path string // as shown
	cfg  *engine.Config
	id   outcome.ID
	outcome.Outcome
}

func newTextReporter(run *run) *textReporter {
	r := &textReporter{run: run, skips: map[outcome.SkipKind]int{}}
	r.progress = terminal.StartProgress(r.Stderr, terminal.Columns(r.Stderr), func() string {
		return fmt.Sprint("cases run: ", len(r.results))
	})
	return r
}

func (r *textReporter) add(cfg *engine.Config, id outcome.ID, out outcome.Outcome) {
	result := caseResult{render.Printable(r.shown(cfg, id)), cfg, id, out}
	r.progress.Update(func() { r.results = append(r.results, result) })
}

func (r *textReporter) flush() {
	r.progress.Stop()
	slices.SortFunc(r.results, func(a, b caseResult) int {
		return cmp.Or(strings.Compare(a.path, b.path), strings.Compare(a.id.Case, b.id.Case))
	})
	for rest := r.results; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].path == rest[0].path {
			n++
		}
		r.file(rest[:n])
		rest = rest[n:]
	}
}

var verdictWords = [...]string{verdict.Fail: "FAIL", verdict.Hold: "HOLD", verdict.Pass: "ok  "}

func (r *textReporter) word(v verdict.Verdict) string {
	return terminal.Paint(r.Stdout, v, verdictWords[v])
}

// file prints the failures of one file's cases, and then its line.
func (r *textReporter) file(results []caseResult) {
	v, tests, elapsed, note := verdict.Pass, 0, time.Duration(0), ""
	var verbose strings.Builder
	skips := map[outcome.SkipKind]int{}
	for _, result := range results {
		v, elapsed = verdict.Worse(v, result.Verdict), elapsed+result.Elapsed
		switch {
		case result.Blocked:
			note = ", BLOCKED"
		case note == "" && (result.Recorded != "" || result.Pruned != "" || r.recorded[result.path]):
			note = ", updated"
		}
		name := outcome.ID{Path: result.path, Case: result.id.Case}.String()
		text, whole := r.words.Case(name, &result.Outcome)
		if result.Skip != nil {
			skips[result.Skip.Kind]++
			r.skips[result.Skip.Kind]++
			if r.verbose {
				fmt.Fprintf(&verbose, "      %s  %s: %s", skipWord, render.Printable(name), text)
			}
			continue
		}
		if result.Verdict != verdict.Pass {
			r.failure(result, text, whole)
		}
		r.vacuous = append(r.vacuous, result.VacuousTests(name)...)
		asBlock := outcome.Block{Verdict: result.Verdict, Blocks: result.Blocks}
		eachTest(name, asBlock, func(name string, v verdict.Verdict) {
			tests++
			r.names[v] = append(r.names[v], name)
			if r.verbose {
				fmt.Fprintf(&verbose, "      %s  %s\n", r.word(v), render.Printable(name))
			}
		})
	}
	word := r.word(v)
	if tests == 0 {
		word = skipWord
	}
	fmt.Fprintf(r.Stdout, "%s  %s  (%s%s, %dms%s)\n%s",
		word, results[0].path, render.Count(tests, "test"), skipCounts(skips), elapsed.Milliseconds(), note, &verbose)
}

const skipWord = "skip"

// skipCounts returns the counts that are not zero, as tri verdict's totals have them.
func skipCounts(skips map[outcome.SkipKind]int) (text string) {
	if n := skips[outcome.NotHere]; n > 0 {
		text += fmt.Sprint(", skip: ", n)
	}
	if n := skips[outcome.KnownBug]; n > 0 {
		text += fmt.Sprint(", known: ", n)
	}
	return text
}

// eachTest visits the tests that count: those without subtests, and those that
// went wrong by themselves.
func eachTest(name string, b outcome.Block, visit func(name string, v verdict.Verdict)) {
	inherited := verdict.Pass
	for _, sub := range b.Blocks {
		inherited = verdict.Worse(inherited, sub.Verdict)
		eachTest(name+"/"+sub.Name, sub, visit)
	}
	if len(b.Blocks) == 0 || b.Verdict < inherited {
		visit(name, b.Verdict)
	}
}

func (r *textReporter) failure(result caseResult, text string, whole bool) {
	w := bufio.NewWriter(r.Stderr)
	defer w.Flush() //nolint:errcheck // there is nowhere to report it
	word, name := "failed", result.path
	if result.Verdict == verdict.Hold {
		word = "held"
	}
	if !result.id.Fault || result.id.Case != "" {
		name += " " + render.Printable(result.id.CaseName())
	}
	fmt.Fprintf(w, "tri: test: %s: %s\n%s", name, terminal.Paint(r.Stderr, result.Verdict, word), text)
	r.printBlocks(w, result, "", result.Blocks)
	if whole && result.Updatable() {
		fix := "--update"
		if result.id.Fault {
			fix = "--prune"
		}
		fmt.Fprintf(w, "rerun:  %s\nupdate: %s\n", r.command(result), r.command(result, fix))
	}
}

func (r *textReporter) printBlocks(w io.Writer, result caseResult, parent string, blocks []outcome.Block) {
	for _, b := range blocks {
		if b.Verdict == verdict.Pass {
			continue
		}
		name := parent + b.Name
		fmt.Fprintf(w, "--- %s  %s\n", verdictWords[b.Verdict], render.Printable(name))
		for line := range strings.Lines(render.Block(b)) {
			fmt.Fprint(w, "    ", line)
		}
		if b.FailedItself() {
			fmt.Fprintln(w, "    rerun: ", r.command(result, "--run", testname.Exactly(result.id.String()+"/"+name)))
		}
		r.printBlocks(w, result, name+"/", b.Blocks)
	}
}

// command returns the command that runs one case again.
func (r *textReporter) command(result caseResult, flags ...string) string {
	words := append([]string{"tri", "test"}, flags...)
	if result.id.Deep {
		words = append(words, "--profile", "deep")
	}
	if timeout := r.settings.Timeout; timeout != 0 {
		words = append(words, "--timeout", max(timeout, 0).String())
	}
	if r.strict {
		words = append(words, "--strict")
	}
	for _, glob := range r.ignore {
		words = append(words, "--ignore", glob)
	}
	for _, dir := range r.modulePath {
		words = append(words, "--module-path", dir)
	}
	words = append(words, result.cfg.Dir, "--", result.id.Path)
	if !result.id.Fault { // an orphan is no case, and a run without one would fail
		words = append(words, result.id.CaseName())
	}
	return render.Printable(testname.Command(words...))
}

func (r *textReporter) end(verdict.Verdict) error {
	pass, fail, hold := r.names[verdict.Pass], r.names[verdict.Fail], r.names[verdict.Hold]
	line := fmt.Sprintf("tests: %d, pass: %d, fail: %s", len(pass)+len(fail)+len(hold), len(pass), counted(fail))
	if len(hold) > 0 {
		line += ", hold: " + counted(hold)
	}
	line += skipCounts(r.skips)
	if len(r.vacuous) > 0 {
		line += ", vacuous: " + counted(r.vacuous)
	}
	_, err := fmt.Fprintln(r.Stdout, render.NotRun(r.notRun)+render.Printable(line))
	return err
}

// counted returns the number of names, and then the first of them in brackets.
func counted(names []string) string {
	const most = 20
	switch {
	case len(names) == 0:
		return "0"
	case len(names) > most:
		return fmt.Sprintf("%d (%s, and %d more)", len(names), strings.Join(names[:most], ", "), len(names)-most)
	default:
		return fmt.Sprintf("%d (%s)", len(names), strings.Join(names, ", "))
	}
}
