package script

import (
	"os"
	"slices"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/trigate/trigate/internal/format/script"
)

// A section that a command reads is an input, so rewriting it would put the program's damage in
// place of what tests for it. The words of a line show most reads. For a program that finds its
// files by itself, the run that checks a rewrite also watches when they were last read.

// prepares are the commands that only make an expectation ready for its cmp.
var prepares = []string{"chmod", "exists", "rm", "unix2dos", "unquote"}

// longAgo is older than any file, so the next read moves an access time on from it even under relatime.
var longAgo = time.Unix(1e6, 0)

// noteInputs enters the sections that a line names, other than as what a cmp expects.
func (r *run) noteInputs(ts *testscript.TestScript, l *script.Line, command string, args []string) {
	r.line, r.readsExpectation = l.Number, command == "cmp" || slices.Contains(prepares, command)
	switch {
	case command == "cmp":
		args = args[:min(len(args), 1)]
	case r.readsExpectation, command == "stdout", command == "stderr", command == "skip", command == "stop":
		return
	}
	separates := func(r rune) bool { return strings.ContainsRune(" =<|;&()'\"@,", r) } // as in -f=in, and for sh -c
	for _, arg := range args {
		for _, word := range append(strings.FieldsFunc(arg, separates), arg) {
			if section := r.source.SectionAt(r.work, ts.MkAbs(word)); section != "" && r.readAt[section] == 0 {
				r.readAt[section] = l.Number
			}
		}
	}
}

// watchReads enters the rewritten sections that the last line has read, and waits for the next read.
func (r *run) watchReads() {
	for section, path := range r.rewritten {
		when, known := accessTime(path)
		if known && when.After(longAgo) && r.line > 0 && !r.readsExpectation && r.readAt[section] == 0 {
			r.readAt[section] = r.line
		}
		_ = os.Chtimes(path, longAgo, time.Time{}) // the script may have removed it
	}
}

// rewrittenInput returns an error if this run, which checks a rewrite, has read what was rewritten.
func (r *run) rewrittenInput() error {
	for section := range r.rewritten {
		if line := r.readAt[section]; line > 0 {
			return r.source.InputError(section, line)
		}
	}
	return nil
}
