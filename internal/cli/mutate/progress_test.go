package mutate

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/trigate/trigate/internal/cli/app"
	"github.com/trigate/trigate/internal/mutate"
)

func TestMutateProgressTellsTheTimeLeft(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		p := command{&app.App{Stderr: &log}}.startProgress("making mutants")
		defer p.Stop()
		for _, step := range []struct {
			after time.Duration
			done  mutate.Counts
			want  string
		}{
			{0, mutate.Counts{}, "0/9 mutants, running the baseline"},
			{50 * time.Second, mutate.Counts{Killed: 1}, "1/9 mutants, 1 killed, 0 survived, 0 unreached"},
			{12 * time.Second, mutate.Counts{Killed: 2, Survived: 1, Hung: 1}, "4/9 mutants, 2 killed, 1 survived, 0 unreached, 20s left"},
			{4 * time.Second, mutate.Counts{Killed: 5}, "5/9 mutants, 5 killed, 0 survived, 0 unreached, 16s left"},
		} {
			time.Sleep(step.after)
			p.note(step.done, 9)
			if got := p.line(); got != step.want {
				t.Errorf("got %q, want %q", got, step.want)
			}
		}
		if want := "4/9 mutants, 2 killed, 1 survived, 0 unreached, 20s left\n"; log.String() != want {
			t.Errorf("a log has %q, want one line a minute: %q", &log, want)
		}
	})
}

func TestALongBaselineShowsInALog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		p := command{&app.App{Stderr: &log}}.startProgress("making mutants")
		defer p.Stop()
		p.note(mutate.Counts{}, 9)
		for _, stage := range []string{"early", "late", "soon after"} {
			time.Sleep(31 * time.Second)
			p.noteStage(stage)
		}
		if want := "0/9 mutants, late\n"; log.String() != want {
			t.Errorf("got %q, want %q", &log, want)
		}
	})
}
