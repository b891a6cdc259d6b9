package engine

import (
	"bytes"
	"context"
	"regexp"
	"slices"
	"time"

	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/format"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/unfit"
	"github.com/trigate/trigate/transcript"
)

// A suite that was written without transcripts has output that varies. So that one such command
// does not cost a case its whole transcript, a format.Lenient may keep only its status.

// dropVarying lets the format take that output from both runs, and reports whether it did.
func (j job) dropVarying(first, second *runner.Attempt, inputs []change.Input) bool {
	lenient, ok := j.file.stored.(format.Lenient)
	isGiven := func(text string) bool {
		return bytes.Contains(j.file.Source, []byte(text)) || anyContains(inputs, text)
	}
	return ok && lenient.DropVarying(j.c, first.Runs, second.Runs, func(run *transcript.Run) *unfit.Time {
		return unfit.PresentTime(run.Stderr+"\n"+run.Stdout, first.Started, time.Now(), isGiven)
	})
}

// rulesFor returns what a refusal adds to the rules that are proposed for such a suite, or nil.
func (j job) rulesFor(refusal *outcome.Refusal) *outcome.Varying {
	if _, ok := j.file.stored.(format.Lenient); !ok {
		return nil
	}
	if refusal.Time != nil && refusal.Time.IsReady {
		return &outcome.Varying{Scrub: []string{"time"}, IsNew: true}
	}
	if refusal.Proposal != nil {
		return &outcome.Varying{Scrub: refusal.Proposal.Scrub, IsNew: true}
	}
	return nil
}

var (
	usesGit  = regexp.MustCompile(`\bgit\b`)
	objectID = regexp.MustCompile(`\b[0-9a-f]{7,40}\b`)
)

// outwaitGit waits for the next second if the result to be recorded may have the id of a commit.
// That depends on the second in which it is made, so two quick runs would agree on it.
func (j job) outwaitGit(ctx context.Context, mismatches []outcome.Mismatch) {
	hasNewID := func(m outcome.Mismatch) bool {
		return !slices.Equal(objectID.FindAllString(m.Want, -1), objectID.FindAllString(m.Got, -1))
	}
	if _, ok := j.file.stored.(format.Lenient); !ok || !usesGit.Match(j.file.Source) {
		return
	}
	if slices.ContainsFunc(mismatches, hasNewID) {
		// git may read a clock that lags by a tick.
		const lag = 20 * time.Millisecond
		select {
		case <-time.After(time.Until(time.Now().Truncate(time.Second).Add(time.Second + lag))):
		case <-ctx.Done():
		}
	}
}
