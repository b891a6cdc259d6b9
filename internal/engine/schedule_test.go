package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/format"
	"github.com/trigate/trigate/internal/keys/header"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/verdict"
)

// In a bubble, time moves only once every worker is blocked, so the time that the
// cases take shows exactly how many ran at once.
func TestPoolsBoundHowManyCasesRunAtOnce(t *testing.T) {
	drivers := map[string]func(*fixture) Summary{
		"workers": func(f *fixture) Summary { summary, _ := f.run(); return summary },
		"batch":   runAsBatch,
	}
	for name, drive := range drivers {
		for depth, want := range map[int]time.Duration{0: 12 * time.Second, 2: 6 * time.Second, 3: 4 * time.Second} {
			synctest.Test(t, func(t *testing.T) {
				const outside = `{ name = "y", pool = "" }, { name = "z", pool = "" }] }`
				f := newFixture(t, "x_test.tri", strings.TrimSuffix(manyCases(12, `pool = "p", args = ["sleep"]`), "] }")+outside)
				f.Parallel = 4
				if depth > 0 {
					f.Pools = map[string]int{"p": depth}
				}
				start := time.Now()
				assert.DeepEqual(t, drive(f), Summary{Verdict: verdict.Pass, Ran: 14})
				assert.Equal(t, time.Since(start), want, "%s: the cases outside the pool run beside it", name)
			})
		}
	}
}

func runAsBatch(f *fixture) Summary {
	f.t.Helper()
	batch, err := Open(f.Config, judgeAll)
	assert.NilError(f.t, err)
	var jobs sync.WaitGroup
	batch.HandOut(func(j Job) { jobs.Go(func() { j.Run(f.t.Context()) }) })
	jobs.Wait()
	summary, err := batch.Close()
	assert.NilError(f.t, err)
	return summary
}

func TestAPlaceInAPoolIsGivenBack(t *testing.T) {
	f := newFixture(t, "x_test.tri", manyCases(3, `pool = "p"`))
	f.Pools = map[string]int{"p": 1}
	f.reports("x_test.tri/c00=pass x_test.tri/c01=pass x_test.tri/c02=pass")
}

// A slowFormat takes a second to read a file.
type slowFormat struct{ fakeFormat }

func (s slowFormat) Read(suite *format.Suite, f *runner.File) (header.Header, format.Opener, error) {
	time.Sleep(time.Second)
	return s.fakeFormat.Read(suite, f)
}

func TestWorkersWaitForTheCasesOfAFileThatIsBeingRead(t *testing.T) {
	for _, drive := range []func(*fixture){func(f *fixture) { f.run() }, func(f *fixture) { runAsBatch(f) }} {
		synctest.Test(t, func(t *testing.T) {
			f := newFixture(t, "x_test.tri", manyCases(3, `args = ["sleep"]`))
			f.Format, f.Parallel = slowFormat{}, 3
			start := time.Now()
			drive(f)
			assert.Equal(t, time.Since(start), 2*time.Second)
		})
	}
}

func TestSuitesRunSideBySideAndFailApart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var cfgs []*Config
		for _, args := range []string{`"sleep"`, `"sleep", "exit:1"`, ``} {
			f := newFixture(t, "x_test.tri", "#{ args = ["+args+"] }")
			f.Parallel = 2
			cfgs = append(cfgs, &f.Config)
		}
		cfgs[2].Headers = []Header{{Text: "nonsense = 1"}}
		slices.Reverse(cfgs)
		start := time.Now()
		summaries, errs := RunAll(t.Context(), cfgs, func(*Config) Reporter { return judgeAll })
		assert.Equal(t, time.Since(start), time.Second)
		assert.DeepEqual(t, summaries, []Summary{{}, {Ran: 1}, {Verdict: verdict.Pass, Ran: 1}})
		assert.ErrorContains(t, errs[0], "unknown key")
		assert.NilError(t, errors.Join(errs[1:]...))
	})
}

func TestAJobThatIsNeverRunIsDeclined(t *testing.T) {
	batch, err := Open(newFixture(t, "x_test.tri", manyCases(3, "")).Config, judgeAll)
	assert.NilError(t, err)
	batch.HandOut(func(j Job) {
		if j.ID().Case == "c01" {
			j.Run(t.Context())
		}
	})
	summary, err := batch.Close()
	assert.NilError(t, err)
	assert.Equal(t, fmt.Sprint(summary.Ran, summary.Declined), "1 2")
}

func TestACancelledRunIsNoPassAndReadsNoFurther(t *testing.T) {
	f := newFixture(t, "x_test.tri", manyCases(5, ""), "y_test.tri", "#{ broken")
	f.Parallel = 1
	ctx, cancel := context.WithCancelCause(t.Context())
	summary, err := Run(ctx, f.Config, func(_ outcome.ID, judge func() outcome.Outcome) {
		judge()
		cancel(errors.New("enough"))
	})
	assert.ErrorContains(t, err, "enough, so the suite was stopped after 1 case")
	assert.DeepEqual(t, summary, Summary{Ran: 1})
}
