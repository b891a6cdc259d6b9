package script

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/gotest"
	"github.com/trigate/trigate/internal/gotest/plugin"
	"github.com/trigate/trigate/internal/gotest/testname"
	"github.com/trigate/trigate/internal/keys/host"
	"github.com/trigate/trigate/internal/report"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/render"
	"github.com/trigate/trigate/internal/result/verdict"
)

// A script is one file of a suite.
type script struct {
	suite            *suite
	name             string // of its subtest
	path, transcript string // as the test would open them
	twin             string // another script with the same transcript

	// From load.
	text   []byte
	header *casefile.Case
	record Record
	deep   bool
	err    error
}

var noHeader = new(casefile.Case)

// load reads the script and its header.
func (sc *script) load() (err error) {
	sc.header, sc.record = noHeader, sc.suite.record
	if sc.text, err = os.ReadFile(sc.path); err != nil {
		return err
	}
	if !bytes.Contains(sc.text, []byte("#{")) {
		return nil // so no comment of an existing script is taken for a damaged header
	}
	file, err := casefile.Parse(sc.path, txtar.Parse(sc.text).Comment)
	switch {
	case err != nil:
		return err
	case !file.HasHeader:
		return nil
	case file.Named:
		return file.Case(0).Errorf("cases", "a script is one case, so it cannot have `cases`")
	}
	c := file.Case(0)
	for _, key := range c.Keys() {
		if !slices.Contains(headerKeys, key) {
			err = errors.Join(err, c.Errorf(key, "a script cannot have `%s`; it takes %s", key, strings.Join(headerKeys, ", ")))
		}
	}
	if c.Kind != "" && c.Kind != casefile.Fault {
		err = errors.Join(err, c.Errorf("kind", `the only kind of a script is "fault"; its lines say which commands must fail`))
	}
	if record, set := map[string]Record{"none": 0, "statuses": Statuses, "output": Output}[c.Record]; set {
		sc.record = record
	}
	sc.header, sc.deep = c, c.Class != casefile.Bounded
	return err
}

var headerKeys = []string{"scrub", "timeout", "class", "pool", "requires", "record", "kind"}

// A trial is the judging of a script, which takes more than one run if something is to change.
type trial struct {
	*script
	t      *testing.T
	source *source
	first  *run // nil if the script did not start

	out       outcome.Outcome
	sections  []outcome.Mismatch // of the script's own text; its log has their diffs
	updatable bool
}

// test is the body of a script's subtest.
func (sc *script) test(t *testing.T) { //nolint:thelper // it prints no position
	tr := &trial{script: sc, t: t, source: parseSource(sc.path, sc.text)}
	judged := false
	// Deferred, since the user's own code may end the subtest through Env.T.
	defer func() {
		if !judged && t.Skipped() {
			tr.out.Verdict = verdict.Pass
		}
		tr.report()
		sc.text = nil
	}()
	tr.judge()
	judged = true
}

func (tr *trial) judge() {
	switch {
	case tr.err != nil:
		tr.out = outcome.Failure(tr.err)
		return
	case tr.source.isEmpty():
		tr.out = outcome.Failure(fmt.Errorf("%s: the script has no commands, so it checks nothing", tr.path))
		return
	case tr.record > 0 && tr.twin != "":
		tr.out = outcome.Failure(fmt.Errorf("%s has the same transcript as %s: rename one", tr.path, tr.twin))
		return
	case len(tr.header.Requires) > 0:
		gotest.ForbidCaching() // go test cannot see the host change
		if cause := host.Lacks(tr.header.Requires, filepath.Dir(tr.suite.abs(tr.path))); cause != "" {
			tr.out = outcome.Held(cause)
			return
		}
	}
	tr.first = tr.newRun(tr.source, tr.suite.root)
	tr.first.lenient = tr.rewritesSections()
	tr.first.execute(tr.t)
	tr.sections = tr.source.mismatches(tr.first.comparisons)
	switch {
	case tr.t.Failed():
	case tr.first.ending == skipped && tr.first.hadFailure:
		// testscript lets the skip hide the failure, which must not pass for a transcript or an update.
		if tr.record == 0 && !tr.first.lenient {
			tr.out.Verdict = verdict.Pass
		}
	case tr.first.ending != failed:
		tr.settle(tr.first)
	case len(tr.sections) > 0 && !tr.first.lenient:
		tr.proposeSections()
	}
}

func (tr *trial) rewritesSections() bool {
	return tr.suite.settings.Update || tr.suite.params.UpdateScripts
}

func (tr *trial) newRun(source *source, root *root) *run {
	timeout := cmp.Or(tr.suite.settings.Timeout, tr.header.Timeout)
	return &run{source: source, name: tr.name, params: tr.suite.params, timeout: timeout, faults: tr.header.Kind == casefile.Fault, root: root}
}

// runAgain runs a form of the script in another work directory.
func (tr *trial) runAgain(source *source, lenient bool) (*run, error) {
	endLeftovers(map[string]bool{tr.first.work: true}) // a server would still have its port
	root, err := newRoot(tr.suite.root.dir, "", false)
	if err != nil {
		return nil, err
	}
	defer root.close()
	r := tr.newRun(source, root)
	r.lenient = lenient
	r.execute(tr.t)
	if r.ending == failed || r.hadFailure || tr.t.Failed() {
		return nil, errors.New(r.takeLog())
	}
	return r, nil
}

// report writes what there is to say about the script, and gives the subtest its verdict.
func (tr *trial) report() {
	t, s, out := tr.t, tr.suite, &tr.out
	if t.Failed() {
		out.Verdict = verdict.Fail
	}
	skips := false
	if r := tr.first; r != nil {
		log := r.takeLog()
		if out.Verdict == verdict.Fail {
			log = strings.TrimSuffix(log, "PASS\n") // of the script's own checks
			if s.settings.Keep {
				out.Kept = r.work
			}
		}
		plugin.Write(t, log)
		s.root.release(r.work, out.Kept != "")
		skips = (r.ending == skipped || t.Skipped()) && out.Verdict == verdict.Pass
	}

	// The log has shown the sections' diffs, so they count only for the groups.
	grouped := *out
	if out.Verdict == verdict.Fail {
		grouped.Mismatches = slices.Concat(tr.sections, out.Mismatches)
	}
	text, whole := s.reporter.Case(tr.name, &grouped)
	if out.Verdict == verdict.Fail && len(tr.sections) > 0 {
		text, whole = render.Outcome(out), true
	}
	plugin.Write(t, text)
	if whole && out.Verdict == verdict.Fail {
		rerun := plugin.Rerun{Pattern: testname.Exactly(t.Name()), Deep: tr.deep}
		if tr.updatable {
			rerun.Fix = "-update"
		}
		plugin.Write(t, rerun.String())
	}

	v := out.Verdict
	if skips && len(tr.first.missing) > 0 {
		v = verdict.Hold
		plugin.Write(t, render.Printable(verdict.HoldLine("requires exec:"+strings.Join(tr.first.missing, " or exec:"))+"\n"))
	}
	s.count(v, skips)
	if !skips {
		s.settings.End(t, v)
		return
	}
	t.Attr(report.VerdictAttr, v.String())
	t.SkipNow()
}
