package cli

import (
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/trigate/trigate/internal/gate"
	"github.com/trigate/trigate/internal/gate/plan"
	"github.com/trigate/trigate/internal/render"
	"github.com/trigate/trigate/internal/verdict"
)

// tailLines is how much of a log is shown.
const tailLines = 20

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
	if totals := o.Record.Totals; totals != nil {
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
	return strings.ReplaceAll(render.Printable(colourCode.ReplaceAllString(text, "")), "\n", `\n`)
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
