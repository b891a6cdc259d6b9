// Package script runs an existing testscript suite as it is, and adds trigate's
// guards, transcripts, updates and review. One line changes:
//
//	script.Run(t, params)                  // was testscript.Run(t, params)
//	script.Run(t, params, script.Statuses) // also record each command's exact status
//	script.Run(t, params, script.Output)   // and its stderr and stdout
//
// Whatever passed under testscript still passes, except a "! exec" that is satisfied
// by a panic, a signal or a program that does not exist, a script with no commands,
// and a run of no script.
//
// The flags and variables of package gatetest apply. -update records the transcripts,
// and rewrites the sections that a failing cmp names, as Params.UpdateScripts does.
//
// A script may have a header in its leading comments, with the keys scrub, timeout,
// class, pool, requires, record and kind:
//
//	# #{ record = "statuses", timeout = 30s, requires = ["exec:git"] }
package script

import (
	"errors"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/trigate/trigate/internal/gotest/plugin"
	"github.com/trigate/trigate/internal/result/render"
	"github.com/trigate/trigate/internal/result/verdict"
)

// A Record says what a script's transcript has of each command. The zero Record
// is no transcript.
type Record uint8

// What can be recorded, in NAME.expected beside the script.
const (
	Statuses Record = iota + 1 // the exact exit status
	Output                     // the status, stderr and stdout
)

// Run runs the scripts that p names as parallel subtests of t. Like testscript.Run,
// it returns before they do. Of several values of record, the one that records most counts.
func Run(t *testing.T, p testscript.Params, record ...Record) {
	t.Helper()
	if deadline, ok := t.Deadline(); ok && p.Deadline.IsZero() {
		p.Deadline = deadline
	}
	s := &suite{t: t, params: p, verdict: verdict.Pass}
	for _, r := range record {
		s.record = max(s.record, r)
	}
	err := errors.New("script.Run takes script.Statuses or script.Output")
	if s.record <= Output {
		err = s.start()
	}
	if err != nil {
		new(plugin.Settings).End(t, verdict.Fail)
		t.Fatal(render.Printable(err.Error()))
	}
}
