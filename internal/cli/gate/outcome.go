package gate

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/trigate/trigate/internal/cli/app"
	"github.com/trigate/trigate/internal/cli/terminal"
	"github.com/trigate/trigate/internal/gate"
	"github.com/trigate/trigate/internal/result/verdict"
	"github.com/trigate/trigate/internal/sys/disk"
)

// tailLines is how much of a log is shown.
const tailLines = 20

// outcomeLine reads like "fail  unit (1.2s): exit status 1".
func outcomeLine(w io.Writer, o gate.Outcome) string {
	line := terminal.Paint(w, o.Verdict, o.Verdict.String()) + "  " + app.PlainLine(o.Leaf.Name)
	if o.Record != nil {
		line += " (" + outcomeTime(o) + ")"
	}
	if note := outcomeNote(o); note != "" {
		line += ": " + app.PlainLine(note)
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
		if o.Flaky != "" && o.Record.Verdict != verdict.Pass {
			return o.Cause + "; flaky: another run passed"
		}
		return o.Cause
	}
	var notes []string
	add := func(applies bool, note string) {
		if applies {
			notes = append(notes, note)
		}
	}
	r := o.Record
	add(o.Flaky != "", "flaky: it failed before on the same sources ("+o.Flaky+")")
	add(o.Stands, "the receipt stands")
	if r.Totals != nil {
		notes = append(notes, r.Totals.String())
	}
	// Nothing in the command shows these.
	flags := gate.NarrowingFlags(r.GOFLAGS)
	add(len(flags) > 0, "GOFLAGS has "+strings.Join(flags, " "))
	target := r.Go["GOOS"] + "/" + r.Go["GOARCH"]
	add(target != r.Go["GOHOSTOS"]+"/"+r.Go["GOHOSTARCH"], "built for "+target)
	if r.Ran != nil {
		add(len(r.Ran.Modified) > 0, "the tree is dirty: "+strings.Join(r.Ran.Modified, ", ")+" changed while it ran")
	}
	add(r.GitError != "", "its commit is unknown: "+r.GitError)
	return strings.Join(notes, "; ")
}

// outcomeTail returns the end and the path of the log of a run that is no pass.
func outcomeTail(o gate.Outcome) string {
	if o.Record == nil || o.Record.Verdict == verdict.Pass {
		return ""
	}
	const widest = 400
	var tail strings.Builder
	for _, line := range o.Tail(tailLines) {
		line = terminal.Truncate(app.PlainLine(line), widest, "...")
		tail.WriteString(strings.TrimRight("    "+line, " ") + "\n")
	}
	return tail.String() + "log: " + app.PlainLine(nearPath(o.RunDir.Log())) + "\n"
}

// nearPath returns file from the working directory, if it lies below that.
func nearPath(file string) string {
	if dir, err := disk.Real("."); err == nil {
		if near, err := filepath.Rel(dir, file); err == nil && filepath.IsLocal(near) {
			return near
		}
	}
	return file
}
