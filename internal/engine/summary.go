package engine

import (
	"fmt"
	"path"

	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/verdict"
)

// A Summary is how a run went.
type Summary struct {
	Verdict  verdict.Verdict // the worst of all; a Pass only if a case ran
	Ran      int             // cases that were judged
	Skipped  int             // those of them that are counted skips
	Faults   int             // faults in the suite itself
	Pruned   int             // orphans that were removed
	Declined int             // selected, but not run
	Filtered bool            // the selection by name left something out
	Deferred int             // cases left to another shard or to the deep profile

	NotRun outcome.NotRun

	// Recorded has the files of named cases that were written, which is only after
	// their last case has been reported.
	Recorded []Recorded
	Modules  []string // the files that were taken for modules, by absolute path

	Untracked bool // a verdict rests on something about the host that no file or variable shows
}

// Recorded names a case file and the file that its results were written to.
type Recorded struct {
	Path string // as in its ID
	In   string // as the user would open it
}

// Empty says why a run has no verdict from its cases, or "" if it has one. Such a run
// is never a pass. If it is excused it is no failure either: go test skips it, and among
// several suites the others decide.
func (s *Summary) Empty(cfg *Config) (why string, excused bool) {
	// 1. Skips are no evidence, however many there are.
	if s.OnlySkips() {
		return "no case passed: each is a known bug, or does not apply to this host", true
	}
	// 2. A case that was declined, as under -failfast, follows a failure that is reported.
	if s.Ran+s.Declined > 0 {
		return "", false
	}
	// 3. Another run has the cases.
	if s.Deferred > 0 {
		const elsewhere = "no case runs here: all %d belong to another shard or to the deep profile"
		return fmt.Sprintf(elsewhere, s.Deferred), s.Faults == 0
	}
	// 4. The selection may well have matched what is at fault, and that is reported.
	if s.Faults > 0 {
		return "", false
	}
	// 5. Pruning was all that the selection asked for.
	if s.Filtered && s.Pruned > 0 {
		return "no case ran: the selection has only orphans, which were pruned", true
	}
	// 6. A selection that finds nothing is a mistake, unless it is meant for other suites too.
	if s.Unselected() {
		return "no case ran: none in " + cfg.Dir + " matches the selection", cfg.Broad
	}
	// 7. The suite has no case at all.
	if cfg.Files != nil {
		return "no case ran: the list of files is empty", false
	}
	if len(cfg.Match) == 0 {
		return "no case ran: " + cfg.Dir + " contains no " + path.Ext(cfg.Format.Glob()) + " case", false
	}
	return fmt.Sprintf("no case ran: %s contains no case that matches %q", cfg.Dir, cfg.Match), false
}

// OnlySkips reports whether nothing failed or held, but nothing passed either.
func (s *Summary) OnlySkips() bool {
	return s.Verdict == verdict.Pass && s.Skipped > 0 && s.Skipped == s.Ran
}

// Unselected reports whether the selection by name left out all that the suite has.
func (s *Summary) Unselected() bool {
	return s.Filtered && s.Ran+s.Declined+s.Deferred+s.Faults+s.Pruned == 0
}

// A Total is the verdict of several suites together. The zero Total has none.
type Total struct {
	verdicts []verdict.Verdict // of the suites that are not excused
	problems []string
	excuses  []string
}

// Add enters what Run or List returned for a suite.
func (t *Total) Add(cfg *Config, s *Summary, err error) {
	why, excused := s.Empty(cfg)
	if err != nil {
		why, excused = err.Error(), false
	}
	switch {
	case excused:
		t.excuses = append(t.excuses, why)
	case why != "":
		t.verdicts, t.problems = append(t.verdicts, verdict.Fail), append(t.problems, why)
	default:
		t.verdicts = append(t.verdicts, s.Verdict)
	}
}

// Verdict returns the worst verdict, and what is wrong with any suite as a whole. Some
// suites may be excused, but not all.
func (t *Total) Verdict() (worst verdict.Verdict, problems []string) {
	if len(t.verdicts) == 0 {
		return verdict.Fail, t.excuses
	}
	worst = verdict.Pass
	for _, v := range t.verdicts {
		worst = verdict.Worse(worst, v)
	}
	return worst, t.problems
}
