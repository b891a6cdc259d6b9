package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/trigate/trigate/internal/gotest/testname"
	"github.com/trigate/trigate/internal/result/diff"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/unfit"
	"github.com/trigate/trigate/internal/result/verdict"
	"github.com/trigate/trigate/transcript"
)

// Outcome returns all that there is to say about a case, but for its test blocks.
func Outcome(o *outcome.Outcome) string { return report(o, "") }

// report is Outcome for a run whose pending changes that command reviews, if it is known.
func report(o *outcome.Outcome, review string) string {
	var b strings.Builder
	for _, line := range o.Preface {
		b.WriteString(line + "\n")
	}
	if o.Refusal != nil && o.Refusal.Reason == outcome.SecondRunFailed {
		b.WriteString("not recorded: the second run gave no result\n")
	}
	b.WriteString(o.Log)
	if o.Hold != "" {
		b.WriteString(verdict.HoldLine(o.Hold) + "\n")
	}
	b.WriteString(skipLine(o.Skip) + unmetLines(o.Unmet))
	if o.Err != nil {
		b.WriteString(Excerpt(o.Err.Error()))
	}
	b.WriteString(statusAndOutput(o.Status, o.Output))
	for i := range o.Mismatches {
		b.WriteString(Mismatch(&o.Mismatches[i]))
	}
	if o.Refusal != nil {
		b.WriteString(refusal(o.Refusal) + byReview(o, review))
	}
	for _, note := range o.Notes {
		b.WriteString(Excerpt(note))
	}
	for i := range o.Ran {
		b.WriteString(command(&o.Ran[i]))
	}
	for _, done := range [...]struct{ words, path string }{
		{"recorded in ", o.Recorded}, {"pruned ", o.Pruned}, {"the work directory is kept: ", o.Kept}, {"to rerun it there: sh ", quotedIfSet(o.Rerun)},
	} {
		if done.path != "" {
			b.WriteString(done.words + done.path + "\n")
		}
	}
	return Printable(b.String())
}

func quotedIfSet(path string) string {
	if path == "" {
		return ""
	}
	return testname.Command(path)
}

// shownInput is how many bytes of a run's input a report shows.
const shownInput = 200

func command(c *outcome.Command) string {
	line := fmt.Sprintf("ran:    %s:%d", c.Case.Path, c.Case.Line)
	if c.Step > 0 {
		line += fmt.Sprintf(", step %d", c.Step)
	}
	if len(c.Words) > 0 {
		line += ": " + shorten(OneLine(testname.Command(c.Words...)), excerptWidth)
	}
	switch {
	case len(c.Stdin) > shownInput:
		line += fmt.Sprintf(", with %d bytes of input: %q", len(c.Stdin), shorten(c.Stdin, shownInput))
	case c.Stdin != "":
		line += fmt.Sprintf(", with the input %q", c.Stdin)
	}
	return line + "\n"
}

func stepLabel(step int) string {
	if step == 0 {
		return ""
	}
	return fmt.Sprintf("step %d: ", step)
}

func statusAndOutput(s *outcome.WrongStatus, output *transcript.Run) string {
	var run transcript.Run
	if output != nil {
		run = *output
	}
	switch {
	case s == nil:
		return streams(run)
	case s.Explained:
		return stepLabel(s.Step) + Excerpt(run.Stderr) + streams(transcript.Run{Stdout: run.Stdout})
	case s.Kind == "":
		return fmt.Sprintf("%sexit=%d, but a source test must exit 0\n%s", stepLabel(s.Step), s.Exit, streams(run))
	}
	want := strconv.Itoa(s.Want)
	switch s.Want {
	case outcome.AnyFailure:
		want = "with a status other than 0"
	case outcome.AnyCrash:
		want = "by a signal or a panic"
	}
	return fmt.Sprintf("%v: %sexit=%d, but kind = %q must exit %s\n%s", s.At, stepLabel(s.Step), s.Exit, s.Kind, want, streams(run))
}

// Mismatch returns the place of a mismatch and its diff.
func Mismatch(m *outcome.Mismatch) string {
	switch m.Missing {
	case outcome.NoFile:
		return Printable(fmt.Sprintf("%s: %s is missing; the case gave:\n%s", m.File, m.Noun, Excerpt(m.Got)))
	case outcome.NoPart:
		return Printable(fmt.Sprintf("%s: %s has no block for this case; the case gave:\n%s", m.File, m.Noun, Excerpt(m.Got)))
	}
	var text strings.Builder
	text.WriteString(mismatchHead(m) + diff.Sides + m.Diff.Unified())
	for _, binary := range m.Binary {
		fmt.Fprintf(&text, "%s first differs at byte offset %d\n", cmp.Or(binary.Name, "the file"), binary.Offset)
	}
	return Printable(text.String())
}

func mismatchHead(m *outcome.Mismatch) string {
	return fmt.Sprintf("%s:%d: the result differs from %s\n", m.File, m.Diff.Line, m.Noun) + Excerpt(m.Title)
}

func refusal(r *outcome.Refusal) string {
	var why string
	switch r.Reason {
	case outcome.SecondRunFailed: // said first, as all else is about that run
		return ""
	case outcome.NoUpdate:
		return "this suite has NoUpdate: another suite records its transcripts\n"
	case outcome.Unstable:
		var diffs strings.Builder
		for _, m := range r.Differences {
			diffs.WriteString(Excerpt(m.Title) + m.Diff.Unified())
		}
		text := "not recorded: two runs differ (- first, + second)\n" + diffs.String()
		if r.Proposal != nil {
			return text + proposal(r.Proposal)
		}
		return text + "a changed case is run twice, so it must not use up state that outlasts it; replace what varies with `scrub`\n"
	case outcome.PresentTime:
		why = presentTime(r.Time)
	case outcome.Commented:
		why = "the file's comments expect something else; fix the program, or the comment"
	case outcome.TestFailed:
		why = "a test in the program fails; to have it judged as a test, name the file *_test.tri or move it under _test/; " +
			`if the failure is the point of the case, add kind = "fault" to its header`
	case outcome.Crashed:
		why = crash(r)
	case outcome.Refused:
		why = `the program is refused; if that is the point of the case, add kind = "refuse" to its header`
	case outcome.Faulted:
		why = `the program faults; if that is the point of the case, add kind = "fault" to its header`
	case outcome.Flipped:
		why = flip(r)
	}
	return "an update does not record this: " + stepLabel(r.Step) + why + "\n"
}

// byReview names the other way on from a refusal of a flip. The summary's `--accept all` is none.
func byReview(o *outcome.Outcome, review string) string {
	if review == "" || !o.Pending || !flips(o) {
		return ""
	}
	// Another suite may have a case of that name. The paths are absolute, since go test runs from anywhere.
	words := []string{"--accept", o.Edits[0].Case}
	for _, edit := range o.Edits {
		path := edit.Path
		if edit.Old == "" && len(edit.Sources) > 0 { // review takes no path that does not exist yet
			path = edit.Sources[0].Path
		}
		if !slices.Contains(words, path) {
			words = append(words, path)
		}
	}
	return fmt.Sprintf("or accept this result: %s %s\n", review, testname.Command(words...))
}

func presentTime(t *unfit.Time) string {
	rule := `"time"`
	if !t.IsReady {
		rule = "{ pattern = `" + t.Pattern + "`, with = \"<TIME>\" }"
	}
	return fmt.Sprintf("%q is the present time, so a later run would fail; add this to the header:\n    scrub = [%s]",
		t.Text, rule)
}

func crash(r *outcome.Refusal) string {
	kind := "fault"
	if r.Now == 0 { // as after a sanitizer that lets the program go on; a fault must not exit 0
		kind = "crash"
	}
	why := fmt.Sprintf("%s; if that is the point of the case, give it kind = %q", r.Crash, kind)
	if r.Command == "" {
		return why
	}
	return shorten(OneLine(r.Command), excerptWidth) + ": " + why
}

func flip(r *outcome.Refusal) string {
	remedy := `add kind = "refuse" or "fault" to the header`
	switch {
	case r.Command != "":
		remedy = "write [exit ?] as the last line under " + shorten(OneLine(r.Command), excerptWidth)
	case r.ByHand:
		remedy = "change it in the transcript by hand first"
	case r.Now == 0:
		remedy = `add kind = "run" to the header`
	}
	return fmt.Sprintf("the status went from %d to %d; if that is meant, %s", r.Was, r.Now, remedy)
}

// NotRun returns a line on what a suite of Markdown files left out, or "" if it left out nothing.
func NotRun(n outcome.NotRun) string {
	var parts []string
	if n.Files > 0 {
		parts = append(parts, Count(n.Files, "file")+" without a command")
	}
	if n.Blocks > 0 {
		parts = append(parts, Count(n.Blocks, "skipped console block"))
	}
	if parts == nil {
		return ""
	}
	return "not run: " + strings.Join(parts, ", ") + "\n"
}

// Block returns a test block's own messages.
func Block(b outcome.Block) string {
	var text strings.Builder
	for _, message := range b.Messages {
		if _, marked := verdict.CutHoldLine(message); b.Verdict == verdict.Hold && !marked {
			message = verdict.HoldLine(message)
		}
		text.WriteString(message + "\n")
	}
	return Printable(Excerpt(text.String()))
}
